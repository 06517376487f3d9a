//! What every token of a team is to hold. `docs/provisioning.md` lists the fields.

mod reader;
mod syntax;

use std::io;
use std::path::{Path, PathBuf};

use token_keys::x509::Certificate;
use token_keys::{Algorithm, PrivateKey, PublicKey};

use super::{Error, Result};
use crate::{Device, Policy, file};

const SIZE_LIMIT: usize = 256 << 10;
const SERIAL_PLACEHOLDER: &str = "{serial}";

/// It has no mistake, and every file that it names has been read.
pub struct Manifest {
    label: String,
    pub(super) backup_recipient: Option<PublicKey>,
    pub(super) update_key: Option<PublicKey>,
    pub(super) keys: Vec<WantedKey>,
    pub(super) ca: Option<Ca>,
    pub inventory: PathBuf,
    pub pins: PathBuf,
}

pub struct WantedKey {
    pub name: String,
    pub algorithm: Algorithm,
    pub policy: Policy,
    /// With none, the token generates the key.
    pub import: Option<PrivateKey>,
}

pub struct Ca {
    pub certificate: Certificate,
    pub key: CaKey,
    /// How long the certificates that it issues last.
    pub days: u32,
}

pub enum CaKey {
    File(PrivateKey),
    Token { device: Device, name: String },
}

impl Manifest {
    /// Paths in the manifest are relative to its folder, or for a pipe to the working folder. `-` is
    /// standard input.
    pub fn load(path: &Path) -> Result<Self> {
        let (bytes, is_file) = match path.as_os_str() == "-" {
            true => (file::read_from(io::stdin(), SIZE_LIMIT), false),
            false => (file::read(path, SIZE_LIMIT), path.is_file()),
        };
        let bytes = bytes.map_err(Error::file(path))?;
        let folder = path.parent().filter(|_| is_file).unwrap_or(Path::new(""));
        let text = token_keys::text::decode(&bytes);
        reader::Reader {
            path,
            folder,
            text: &text,
        }
        .manifest()
    }

    pub(super) fn label(&self, serial: &str) -> String {
        self.label.replace(SERIAL_PLACEHOLDER, serial)
    }
}
