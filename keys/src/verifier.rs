//! Judging a file's signature, raw or CMS, against a key or against trusted certificates.

use crate::cms::{self, ContentHasher};
use crate::x509::{Certificate, FILE_SIGNING, Time, check_chain};
use crate::{Algorithm, Mu, PublicKey, Rejection};

pub enum Trust {
    /// Only this key counts, whatever any certificate says.
    Key(PublicKey),
    /// Any signer counts whose certificate leads to one of these.
    Authorities(Vec<Certificate>),
}

/// The steps are [`Self::read`], [`Claim::hasher`] over the file, [`Claim::mu`] and [`Self::judge`].
pub struct Verifier {
    pub trust: Trust,
    /// The signer's certificate and then intermediates, for signatures that do not carry them.
    pub certificates: Vec<Certificate>,
    pub context: Vec<u8>,
    /// When the certificates must be valid.
    pub time: Time,
}

/// A signature and the key that it points to, neither of them checked yet.
pub struct Claim {
    key: PublicKey,
    signer: Option<Certificate>,
    form: Form,
}

enum Form {
    Raw { value: Vec<u8>, context: Vec<u8> },
    Cms(Box<cms::Signature>),
}

impl Verifier {
    pub fn new(trust: Trust) -> Self {
        Self {
            trust,
            certificates: Vec::new(),
            context: Vec::new(),
            time: Time::now(),
        }
    }

    pub fn read(&self, signature: &[u8]) -> Result<Claim, Rejection> {
        let form = self.recognize(signature)?;
        let (key, signer) = match &self.trust {
            Trust::Key(key) => (key.clone(), None),
            Trust::Authorities(trusted) => {
                let signer = match &form {
                    Form::Raw { .. } => self.certificates.first(),
                    Form::Cms(cms) => {
                        let mut known = cms
                            .certificates()
                            .iter()
                            .chain(&self.certificates)
                            .chain(trusted);
                        known.find(|certificate| cms.names(certificate))
                    }
                };
                let signer = signer.ok_or(Rejection::NoCertificate)?;
                let key = signer
                    .public_key()
                    .map_err(|cause| Rejection::unusable(signer, cause))?;
                (key, Some(signer.clone()))
            }
        };
        Ok(Claim { key, signer, form })
    }

    fn recognize(&self, signature: &[u8]) -> Result<Form, Rejection> {
        let size = signature.len();
        let is_raw_size = Algorithm::ML_DSA
            .iter()
            .any(|a| a.signature_size() == Some(size));
        match cms::Signature::decode(signature) {
            Ok(_) if !self.context.is_empty() => Err(Rejection::malformed("CMS has no context")),
            Ok(cms) => Ok(Form::Cms(Box::new(cms))),
            Err(_) if is_raw_size => Ok(Form::Raw {
                value: signature.to_vec(),
                context: self.context.clone(),
            }),
            Err(cause) => Err(Rejection::Unrecognized {
                size,
                not_cms: cause.to_string(),
            }),
        }
    }

    /// On success, the signer's chain up to the trusted certificate, or nothing for a trusted key.
    pub fn judge(&self, claim: &Claim, mu: &Mu) -> Result<Vec<Certificate>, Rejection> {
        let (carried, mismatch) = match &claim.form {
            Form::Raw { .. } => (&[][..], Rejection::Mismatch),
            Form::Cms(cms) => (cms.certificates(), cms.mismatch()),
        };
        if !claim.key.verify(mu, claim.value()) {
            return Err(mismatch);
        }
        let trusted = match &self.trust {
            Trust::Key(key) if *key == claim.key => return Ok(Vec::new()),
            Trust::Key(_) => return Err(mismatch),
            Trust::Authorities(trusted) => trusted,
        };
        let signer = claim.signer.as_ref().ok_or(Rejection::NoCertificate)?;
        let intermediates = [carried, &self.certificates].concat();
        let chain = check_chain(signer, &intermediates, trusted, FILE_SIGNING, self.time)?;
        Ok(chain.into_iter().cloned().collect())
    }
}

impl Claim {
    pub fn key(&self) -> &PublicKey {
        &self.key
    }

    /// Present when the trust is in authorities.
    pub fn signer(&self) -> Option<&Certificate> {
        self.signer.as_ref()
    }

    /// The bare ML-DSA signature.
    pub fn value(&self) -> &[u8] {
        match &self.form {
            Form::Raw { value, .. } => value,
            Form::Cms(cms) => cms.value(),
        }
    }

    pub fn hasher(&self) -> Result<ContentHasher, Rejection> {
        let algorithm = self.key.algorithm();
        if algorithm.signature_size() != Some(self.value().len()) {
            return Err(Rejection::OtherAlgorithm(algorithm));
        }
        match &self.form {
            Form::Raw { context, .. } => Ok(self
                .key
                .mu_hasher(context)
                .map_err(Rejection::malformed)?
                .into()),
            Form::Cms(cms) => cms.hasher(&self.key),
        }
    }

    /// The μ that the signature must sign, given what [`Self::hasher`] made of the file.
    pub fn mu(&self, digest: &[u8]) -> Result<Mu, Rejection> {
        match &self.form {
            Form::Raw { .. } => digest.try_into().map_err(Rejection::malformed),
            Form::Cms(cms) => cms.mu(&self.key, digest),
        }
    }
}
