//! Signed structures, before and after the signature.

use der::asn1::{AnyRef, BitStringRef};
use der::{Decode, Encode, Sequence};
use spki::AlgorithmIdentifierOwned;

use crate::{Algorithm, Error, Mu, PublicKey};

type Assemble<T> = Box<dyn FnOnce(&[u8]) -> Result<T, Error> + Send>;

/// Something that lacks only its signature: have [`Self::mu`] signed, then [`Self::finish`] it.
pub struct Draft<T> {
    signer: PublicKey,
    mu: Mu,
    assemble: Assemble<T>,
}

impl<T: 'static> Draft<T> {
    /// X.509 and CMS both sign with the empty context.
    pub(crate) fn new(
        signer: &PublicKey,
        message: &[u8],
        assemble: Assemble<T>,
    ) -> Result<Self, Error> {
        Ok(Self {
            signer: signer.clone(),
            mu: signer.mu(b"", message)?,
            assemble,
        })
    }

    /// A draft of `body` in an [`Envelope`], which `parse` reads back.
    pub(super) fn enveloped(
        signer: &PublicKey,
        body: &impl Encode,
        parse: fn(&[u8]) -> Result<T, Error>,
    ) -> Result<Self, Error> {
        let (body, algorithm) = (body.to_der()?, signer.algorithm().identifier()?);
        let message = body.clone();
        let assemble = move |signature: &[u8]| {
            let envelope = Envelope {
                body: AnyRef::from_der(&body)?,
                algorithm,
                signature: BitStringRef::from_bytes(signature)?,
            };
            parse(&envelope.to_der()?)
        };
        Self::new(signer, &message, Box::new(assemble))
    }

    pub fn mu(&self) -> &Mu {
        &self.mu
    }

    /// Refuses a signature that is not by the key that the draft names.
    pub fn finish(self, signature: &[u8]) -> Result<T, Error> {
        if !self.signer.verify(&self.mu, signature) {
            return Err(Error::CertificateForOtherKey);
        }
        (self.assemble)(signature)
    }
}

/// The outside of a certificate or a request. It keeps the signed bytes exactly as they came.
#[derive(Sequence)]
struct Envelope<'a> {
    body: AnyRef<'a>,
    algorithm: AlgorithmIdentifierOwned,
    signature: BitStringRef<'a>,
}

/// Whether `key` signed this certificate or request.
pub(super) fn is_signed_by(der: &[u8], key: &PublicKey) -> bool {
    let check = || {
        let envelope = Envelope::from_der(der).ok()?;
        let algorithm = Algorithm::from_identifier(&envelope.algorithm).ok()?;
        let mu = key.mu(b"", &envelope.body.to_der().ok()?).ok()?;
        Some(algorithm == key.algorithm() && key.verify(&mu, envelope.signature.as_bytes()?))
    };
    check() == Some(true)
}
