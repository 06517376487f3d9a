//! Making key pairs, and shared secrets with `CKM_ML_KEM`.

use cryptoki_sys::*;

use super::guard;
use super::pointers::{self, Out, Room, list, plain_mechanism};
use crate::failure::{Failure, Result, require};
use crate::mechanism::Scheme;
use crate::module::Module;
use crate::objects::{KeyPairRequest, SecretRequest};

pub unsafe extern "C" fn C_GenerateKeyPair(
    session: CK_SESSION_HANDLE,
    mechanism: *mut CK_MECHANISM,
    public_template: *mut CK_ATTRIBUTE,
    public_count: CK_ULONG,
    private_template: *mut CK_ATTRIBUTE,
    private_count: CK_ULONG,
    public_key: *mut CK_OBJECT_HANDLE,
    private_key: *mut CK_OBJECT_HANDLE,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        let (public_key, private_key) = (Out::new(public_key)?, Out::new(private_key)?);
        let request = KeyPairRequest::new(
            plain_mechanism(mechanism, Scheme::generated_by)?,
            pointers::template(public_template, public_count)?,
            pointers::template(private_template, private_count)?,
        )?;
        let [public, private] = session.generate(&request)?;
        public_key.set(public)?;
        private_key.set(private)
    })
}

fn ml_kem(mechanism: CK_MECHANISM_TYPE) -> Result {
    require(mechanism == CKM_ML_KEM, CKR_MECHANISM_INVALID)
}

/// The host reference does this, with no token.
pub unsafe extern "C" fn C_EncapsulateKey(
    session: CK_SESSION_HANDLE,
    mechanism: *mut CK_MECHANISM,
    public_key: CK_OBJECT_HANDLE,
    template: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
    ciphertext: *mut CK_BYTE,
    ciphertext_length: *mut CK_ULONG,
    secret_key: *mut CK_OBJECT_HANDLE,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        plain_mechanism(mechanism, ml_kem)?;
        let key = session.key_for(CKA_ENCAPSULATE, public_key)?.public_key;
        let request = SecretRequest::new(&pointers::template(template, count)?)?;
        let made = key
            .encapsulate()
            .map_err(Failure::with(CKR_FUNCTION_FAILED))?;
        match Room::new(ciphertext, ciphertext_length, made.ciphertext.len())? {
            Room::Lacking(result) => result,
            Room::Enough(out) => {
                out.set_all(&made.ciphertext);
                Out::new(secret_key)?.set(session.keep(request.holding(&made.secret))?)
            }
        }
    })
}

pub unsafe extern "C" fn C_DecapsulateKey(
    session: CK_SESSION_HANDLE,
    mechanism: *mut CK_MECHANISM,
    private_key: CK_OBJECT_HANDLE,
    template: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
    ciphertext: *mut CK_BYTE,
    ciphertext_length: CK_ULONG,
    secret_key: *mut CK_OBJECT_HANDLE,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        let secret_key = Out::new(secret_key)?;
        plain_mechanism(mechanism, ml_kem)?;
        let key = session.key_for(CKA_DECAPSULATE, private_key)?;
        let request = SecretRequest::new(&pointers::template(template, count)?)?;
        let secret = session.decapsulate(&key, list(ciphertext, ciphertext_length)?)?;
        secret_key.set(session.keep(request.holding(&secret))?)
    })
}
