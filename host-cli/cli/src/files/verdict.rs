//! Checking one file, for `verify` and for git.

use std::io::Read;
use std::path::Path;

use indicatif::ProgressBar;
use token_keys::x509::Certificate;
use token_keys::{Claim, MAX_FILE_SIZE, Mu, Rejection, Verifier};

use super::parallel;
use crate::error::{Error, Status};
use crate::input;

/// How far the check of a signature came, and its result.
pub struct Verdict {
    pub claim: Option<Claim>,
    pub mu: Option<Mu>,
    /// The signer's chain, if the trust is in certificates.
    pub result: Result<Vec<Certificate>, Rejection>,
}

impl Verdict {
    /// Fails only if a file cannot be read.
    pub fn reach(
        verifier: &Verifier,
        file: &Path,
        signature: &Path,
        progress: &ProgressBar,
    ) -> Result<Self, Error> {
        let claim = match verifier.read(&read_signature(signature)?) {
            Ok(claim) => claim,
            Err(rejection) => {
                return Ok(Self {
                    claim: None,
                    mu: None,
                    result: Err(rejection),
                });
            }
        };
        let mu = match claim.hasher() {
            Ok(hasher) => claim.mu(&parallel::digest(file, hasher, progress)?),
            Err(rejection) => Err(rejection),
        };
        Ok(Self {
            mu: mu.as_ref().ok().copied(),
            result: mu.and_then(|mu| verifier.judge(&claim, &mu)),
            claim: Some(claim),
        })
    }
}

/// Not `input::read`, whose wiping of a buffer as large as the limit takes longer than verifying.
/// The verifier refuses what is over the limit.
fn read_signature(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut reader = input::open(path)?.take(MAX_FILE_SIZE as u64 + 1);
    reader
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::read(path, cause))?;
    Ok(bytes)
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        let (code, hint) = match rejection {
            Rejection::Mismatch | Rejection::OtherAlgorithm(_) | Rejection::AttributesChanged => (
                "invalid_signature",
                "do not trust the file, unless you gave the wrong key or --context",
            ),
            Rejection::ContentChanged
            | Rejection::Unrecognized { .. }
            | Rejection::Malformed(_) => (
                "invalid_signature",
                "get the file and its signature again from their source",
            ),
            Rejection::NoCertificate => ("untrusted", "name it with --cert, or use --pubkey"),
            Rejection::Expired { .. } | Rejection::NotYetValid { .. } => (
                "certificate_dates",
                "check this computer's clock, or ask for a new signature",
            ),
            Rejection::Untrusted { .. }
            | Rejection::NotAuthority(_)
            | Rejection::Unusable { .. }
            | Rejection::ChainTooLong => (
                "untrusted",
                "do not trust the file, unless you gave the wrong CA or an intermediate is missing",
            ),
        };
        Self::new(Status::Invalid, code, rejection).with_hint(hint)
    }
}
