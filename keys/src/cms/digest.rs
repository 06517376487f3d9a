//! Hashing the signed content, in whichever way a signature asks.

use der::asn1::ObjectIdentifier;
use der::oid::db::{fips202, rfc5912};
use sha2::digest::DynDigest;
use shake::{ExtendableOutput, Shake256, Update};

use crate::formats::spki::oid_name;
use crate::{MuHasher, Rejection};

/// Reduces content of any length to the digest that its signature covers.
pub struct ContentHasher(State);

enum State {
    Fixed(Box<dyn DynDigest + Send>),
    Shake256(Shake256),
    /// For a signature made directly over the content.
    Mu(MuHasher),
}

impl ContentHasher {
    pub(super) fn for_algorithm(algorithm: ObjectIdentifier) -> Result<Self, Rejection> {
        Ok(Self(match algorithm {
            rfc5912::ID_SHA_256 => State::Fixed(Box::new(sha2::Sha256::default())),
            rfc5912::ID_SHA_384 => State::Fixed(Box::new(sha2::Sha384::default())),
            rfc5912::ID_SHA_512 => State::Fixed(Box::new(sha2::Sha512::default())),
            fips202::ID_SHA_3_256 => State::Fixed(Box::new(sha3::Sha3_256::default())),
            fips202::ID_SHA_3_384 => State::Fixed(Box::new(sha3::Sha3_384::default())),
            fips202::ID_SHA_3_512 => State::Fixed(Box::new(sha3::Sha3_512::default())),
            fips202::ID_SHAKE_256 => State::Shake256(Shake256::default()),
            other => {
                let name = oid_name(&other);
                return Err(Rejection::Malformed(format!(
                    "its digest {name} is weak or unknown"
                )));
            }
        }))
    }

    pub fn update(&mut self, part: &[u8]) {
        match &mut self.0 {
            State::Fixed(hasher) => hasher.update(part),
            State::Shake256(hasher) => hasher.update(part),
            State::Mu(hasher) => hasher.update(part),
        }
    }

    pub fn finish(self) -> Vec<u8> {
        match self.0 {
            State::Fixed(hasher) => hasher.finalize().into(),
            // RFC 8702 fixes the length at 512 bits.
            State::Shake256(hasher) => hasher.finalize_boxed(64).into(),
            State::Mu(hasher) => hasher.finish().into(),
        }
    }
}

impl From<MuHasher> for ContentHasher {
    fn from(hasher: MuHasher) -> Self {
        Self(State::Mu(hasher))
    }
}
