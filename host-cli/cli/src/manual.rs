//! Shell completions and man pages, made from the definition of the command line.

use std::fs;
use std::path::{Path, PathBuf};

use clap_complete::Shell;
use clap_mangen::Man;
use serde_json::json;

use crate::context::Context;
use crate::error::Error;
use crate::output::Contents;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the completion script for a shell
    Completions { shell: Shell },
    /// Write a man page for each command into a folder
    Man { folder: PathBuf },
}

impl Command {
    pub fn run(self, context: &Context, mut definition: clap::Command) -> Result<(), Error> {
        match self {
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut definition, "host-cli", &mut script);
                let script = String::from_utf8_lossy(&script);
                context.console.print(&json!({ "script": script }), &script)
            }
            Self::Man { folder } => {
                fs::create_dir_all(&folder).map_err(|cause| Error::write(&folder, cause))?;
                let mut definition = definition.disable_help_subcommand(true);
                definition.build();
                let pages = write_pages(context, &definition, &folder)?;
                context.console.print(&json!({ "pages": pages }), "")
            }
        }
    }
}

/// Returns the names of the pages for `command` and those under it.
fn write_pages(
    context: &Context,
    command: &clap::Command,
    folder: &Path,
) -> Result<Vec<String>, Error> {
    let page = Man::new(command.clone());
    let mut names = vec![page.get_filename()];
    let path = folder.join(&names[0]);
    let mut output = context.output(&path, Contents::Public)?;
    page.render(&mut output)
        .map_err(|cause| Error::write(&path, cause))?;
    output.commit()?;
    for subcommand in command.get_subcommands() {
        names.extend(write_pages(context, subcommand, folder)?);
    }
    Ok(names)
}
