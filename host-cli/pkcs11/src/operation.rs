//! The operations that span several calls. A message is hashed into μ as it arrives.

use cryptoki_sys::*;
use token_client::{Hedging, Key};
use token_keys::{Mu, MuHasher};

use crate::failure::{Failure, Result, require};
use crate::mechanism::SignatureParameters;

/// A session has at most one of each kind.
#[derive(Default)]
pub struct Operations {
    /// The handles that have not been returned yet.
    pub search: Option<std::vec::IntoIter<CK_OBJECT_HANDLE>>,
    pub signing: Option<Message>,
    pub verifying: Option<Message>,
    /// From `C_VerifySignatureInit`, where the signature comes before the message.
    pub verifying_signature: Option<(Message, Vec<u8>)>,
}

/// A message on its way to being signed or verified.
pub struct Message {
    pub key: Key,
    pub hedging: Hedging,
    hasher: MuHasher,
    is_in_parts: bool,
}

impl Message {
    pub fn begin(key: Key, parameters: &SignatureParameters) -> Result<Self> {
        let hasher = key.public_key.mu_hasher(parameters.context);
        Ok(Self {
            hasher: hasher.map_err(Failure::with(CKR_MECHANISM_PARAM_INVALID))?,
            key,
            hedging: parameters.hedging,
            is_in_parts: false,
        })
    }

    pub fn with_part(mut self, part: &[u8]) -> Self {
        self.hasher.update(part);
        self.is_in_parts = true;
        self
    }

    /// A single-part call cannot end an operation that has taken parts.
    pub fn with_whole(self, whole: &[u8]) -> Result<Self> {
        require(!self.is_in_parts, CKR_OPERATION_ACTIVE)?;
        Ok(self.with_part(whole))
    }

    pub fn mu(&self) -> Mu {
        self.hasher.clone().finish()
    }

    pub fn signature_size(&self) -> usize {
        let size = self.key.public_key.algorithm().signature_size();
        size.expect("only a signing key has a hasher")
    }

    pub fn check_size(&self, signature: &[u8]) -> Result {
        let fits = signature.len() == self.signature_size();
        require(fits, CKR_SIGNATURE_LEN_RANGE)
    }

    /// The host reference needs no token for this.
    pub fn verify(&self, signature: &[u8]) -> Result {
        self.check_size(signature)?;
        let is_valid = self.key.public_key.verify(&self.mu(), signature);
        require(is_valid, CKR_SIGNATURE_INVALID)
    }
}
