//! What a host knows a token by.

use std::fmt;
use std::str::FromStr;

use token_keys::PublicKey;

use crate::{Error, Result, sha3_256};

/// What the token proved in a handshake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// Made at first boot. It survives a reset.
    pub key: PublicKey,
    /// Drawn anew for each initialisation.
    pub salt: [u8; 32],
    pub initialised: bool,
}

impl Identity {
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint(sha3_256(&[&self.salt, self.key.as_bytes()]))
    }
}

/// Names one token between one `init` and the next reset: SHA3-256 of its salt and identity key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint([u8; 32]);

impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        hex::FromHex::from_hex(text.trim())
            .map(Self)
            .map_err(|_| Error::Input("a fingerprint is 64 hexadecimal digits".into()))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&hex::encode(self.0))
    }
}
