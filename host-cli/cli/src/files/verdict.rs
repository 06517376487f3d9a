//! Checking one file, for `verify` and for git.

use std::path::Path;

use indicatif::ProgressBar;
use token_keys::x509::Certificate;
use token_keys::{Claim, MAX_FILE_SIZE, Mu, Rejection, Verifier};
use zeroize::Zeroizing;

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

/// One that is over the limit is invalid, like any other of the wrong size.
fn read_signature(path: &Path) -> Result<Zeroizing<Vec<u8>>, Error> {
    input::read(path, MAX_FILE_SIZE, "a signature").map_err(|error| match &error.code[..] {
        "too_large" => Error::new(Status::Invalid, "invalid_signature", error.message),
        _ => error,
    })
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
