//! `CKM_ML_DSA`. Each call takes its operation out of the session, so that any error ends it.

use cryptoki_sys::*;

use super::guard;
use super::pointers::{Room, list, signature_mechanism};
use crate::failure::{Result, require};
use crate::module::Module;
use crate::operation::Message;
use crate::session::Session;

/// A null mechanism cancels the operation, instead of starting it.
fn start<T>(
    operation: &mut Option<T>,
    mechanism: *mut CK_MECHANISM,
    begin: impl FnOnce() -> Result<T>,
) -> Result {
    let cancels = mechanism.is_null();
    require(cancels || operation.is_none(), CKR_OPERATION_ACTIVE)?;
    *operation = (!cancels).then(begin).transpose()?;
    Ok(())
}

fn take<T>(operation: &mut Option<T>) -> Result<T> {
    Ok(operation.take().ok_or(CKR_OPERATION_NOT_INITIALIZED)?)
}

unsafe fn begin_message(
    session: &Session,
    mechanism: *mut CK_MECHANISM,
    usage: CK_ATTRIBUTE_TYPE,
    key: CK_OBJECT_HANDLE,
) -> Result<Message> {
    let parameters = signature_mechanism(mechanism)?;
    Message::begin(session.key_for(usage, key)?, &parameters)
}

pub unsafe extern "C" fn C_SignInit(
    session: CK_SESSION_HANDLE,
    mechanism: *mut CK_MECHANISM,
    key: CK_OBJECT_HANDLE,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        start(&mut session.operations().signing, mechanism, || {
            begin_message(&session, mechanism, CKA_SIGN, key)
        })
    })
}

pub unsafe extern "C" fn C_Sign(
    session: CK_SESSION_HANDLE,
    data: *mut CK_BYTE,
    data_length: CK_ULONG,
    signature: *mut CK_BYTE,
    signature_length: *mut CK_ULONG,
) -> CK_RV {
    guard(|| {
        finish_signing(session, signature, signature_length, |message| {
            message.with_whole(list(data, data_length)?)
        })
    })
}

pub unsafe extern "C" fn C_SignUpdate(
    session: CK_SESSION_HANDLE,
    part: *mut CK_BYTE,
    length: CK_ULONG,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        let signing = &mut session.operations().signing;
        *signing = Some(take(signing)?.with_part(list(part, length)?));
        Ok(())
    })
}

pub unsafe extern "C" fn C_SignFinal(
    session: CK_SESSION_HANDLE,
    signature: *mut CK_BYTE,
    signature_length: *mut CK_ULONG,
) -> CK_RV {
    guard(|| finish_signing(session, signature, signature_length, Ok))
}

/// Asking for the length costs no signature and no touch.
unsafe fn finish_signing(
    session: CK_SESSION_HANDLE,
    signature: *mut CK_BYTE,
    length: *mut CK_ULONG,
    complete: impl FnOnce(Message) -> Result<Message>,
) -> Result {
    let session = Module::session(session)?;
    let signing = &mut session.operations().signing;
    let message = take(signing)?;
    match Room::new(signature, length, message.signature_size())? {
        Room::Lacking(result) => {
            *signing = Some(message);
            result
        }
        Room::Enough(out) => {
            let message = complete(message)?;
            // It has been verified, so it has the size that there is room for.
            out.set_all(&session.sign(&message.key, &message.mu(), message.hedging)?);
            Ok(())
        }
    }
}

pub unsafe extern "C" fn C_VerifyInit(
    session: CK_SESSION_HANDLE,
    mechanism: *mut CK_MECHANISM,
    key: CK_OBJECT_HANDLE,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        start(&mut session.operations().verifying, mechanism, || {
            begin_message(&session, mechanism, CKA_VERIFY, key)
        })
    })
}

pub unsafe extern "C" fn C_Verify(
    session: CK_SESSION_HANDLE,
    data: *mut CK_BYTE,
    data_length: CK_ULONG,
    signature: *mut CK_BYTE,
    signature_length: CK_ULONG,
) -> CK_RV {
    guard(|| {
        let message = take(&mut Module::session(session)?.operations().verifying)?;
        let message = message.with_whole(list(data, data_length)?)?;
        message.verify(list(signature, signature_length)?)
    })
}

pub unsafe extern "C" fn C_VerifyUpdate(
    session: CK_SESSION_HANDLE,
    part: *mut CK_BYTE,
    length: CK_ULONG,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        let verifying = &mut session.operations().verifying;
        *verifying = Some(take(verifying)?.with_part(list(part, length)?));
        Ok(())
    })
}

pub unsafe extern "C" fn C_VerifyFinal(
    session: CK_SESSION_HANDLE,
    signature: *mut CK_BYTE,
    length: CK_ULONG,
) -> CK_RV {
    guard(|| {
        let message = take(&mut Module::session(session)?.operations().verifying)?;
        message.verify(list(signature, length)?)
    })
}

pub unsafe extern "C" fn C_VerifySignatureInit(
    session: CK_SESSION_HANDLE,
    mechanism: *mut CK_MECHANISM,
    key: CK_OBJECT_HANDLE,
    signature: *mut CK_BYTE,
    length: CK_ULONG,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        let verifying = &mut session.operations().verifying_signature;
        start(verifying, mechanism, || {
            let message = begin_message(&session, mechanism, CKA_VERIFY, key)?;
            let signature = list(signature, length)?;
            message.check_size(signature)?;
            Ok((message, signature.to_vec()))
        })
    })
}

pub unsafe extern "C" fn C_VerifySignature(
    session: CK_SESSION_HANDLE,
    data: *mut CK_BYTE,
    length: CK_ULONG,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        let (message, signature) = take(&mut session.operations().verifying_signature)?;
        message.with_whole(list(data, length)?)?.verify(&signature)
    })
}

pub unsafe extern "C" fn C_VerifySignatureUpdate(
    session: CK_SESSION_HANDLE,
    part: *mut CK_BYTE,
    length: CK_ULONG,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        let verifying = &mut session.operations().verifying_signature;
        let (message, signature) = take(verifying)?;
        *verifying = Some((message.with_part(list(part, length)?), signature));
        Ok(())
    })
}

pub unsafe extern "C" fn C_VerifySignatureFinal(session: CK_SESSION_HANDLE) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        let (message, signature) = take(&mut session.operations().verifying_signature)?;
        message.verify(&signature)
    })
}
