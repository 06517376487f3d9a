//! Preparing boards and looking after them: flashing, updates, attestation and backups.

pub mod attest;
mod authority;
pub mod backup;
mod chip;
mod error;
mod flash;
mod fleet;
mod image;
mod manifest;
mod openocd;
mod plan;
mod probe;
mod records;
mod update;

pub use authority::Authority;
pub use chip::Chip;
pub use error::{Error, Result};
pub use flash::{Debugger, Flashing};
pub use fleet::{Fleet, Outcome, Progress, Target};
pub use image::{Firmware, Image, Version};
pub use manifest::Manifest;
pub use plan::Step;
pub use probe::Probe;
pub use update::Endorsement;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use zeroize::Zeroizing;

fn read_file(path: &Path, limit: usize) -> io::Result<Zeroizing<Vec<u8>>> {
    let file = File::open(path)?;
    // A vector that never grows leaves no copy of a secret behind.
    let size = file.metadata()?.len().min(limit as u64);
    let mut bytes = Zeroizing::new(Vec::with_capacity(size as usize + 1));
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(io::Error::other(format!("it is over {limit} bytes long")));
    }
    Ok(bytes)
}
