//! Preparing boards and looking after them: flashing, updates, attestation and backups.
