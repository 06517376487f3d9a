//! Commands that prepare boards and look after them: flashing, updates, attestation and backups.

mod attest;
mod backup;

use crate::{context::Context, error::Error};

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Attest(attest::Command),
    #[command(flatten)]
    Backup(backup::Command),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<(), Error> {
        match self {
            Self::Attest(command) => command.run(context),
            Self::Backup(command) => command.run(context),
        }
    }
}
