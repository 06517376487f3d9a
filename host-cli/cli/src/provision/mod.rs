//! Commands that prepare boards and look after them: flashing, updates, attestation and backups.

use crate::{context::Context, error::Error};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Result<(), Error> {
        match self {}
    }
}
