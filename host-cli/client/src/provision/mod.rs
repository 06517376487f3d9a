//! Preparing boards and looking after them: flashing, updates, attestation and backups.

pub mod attest;
pub mod backup;
