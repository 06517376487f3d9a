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
pub use records::looks_like_pins;
pub use update::Endorsement;
