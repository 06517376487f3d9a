//! `attest`.

use crate::{context::Context, error::Error};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Result<(), Error> {
        match self {}
    }
}
