//! Work that waits for a signature.

use crate::{Error, Mu, PublicKey};

type Assemble<T> = Box<dyn FnOnce(&[u8]) -> Result<T, Error> + Send>;

/// Something that lacks only its signature: have [`Self::mu`] signed, then [`Self::finish`] it.
pub struct Draft<T> {
    mu: Mu,
    assemble: Assemble<T>,
}

impl<T> Draft<T> {
    /// X.509 and CMS both sign with the empty context.
    pub(crate) fn new(
        signer: &PublicKey,
        message: &[u8],
        assemble: impl FnOnce(&[u8]) -> Result<T, Error> + Send + 'static,
    ) -> Result<Self, Error> {
        let (mu, signer) = (signer.mu(b"", message)?, signer.clone());
        let assemble = Box::new(move |signature: &[u8]| {
            if !signer.verify(&mu, signature) {
                return Err(Error::CertificateForOtherKey);
            }
            assemble(signature)
        });
        Ok(Self { mu, assemble })
    }

    pub fn mu(&self) -> &Mu {
        &self.mu
    }

    /// Where the result names its signer, a signature by another key is refused.
    pub fn finish(self, signature: &[u8]) -> Result<T, Error> {
        (self.assemble)(signature)
    }
}

impl Draft<Vec<u8>> {
    /// A draft whose result is the signature itself.
    pub fn bare(mu: Mu) -> Self {
        let assemble = Box::new(|signature: &[u8]| Ok(signature.to_vec()));
        Self { mu, assemble }
    }
}
