//! The global options, and what every command needs from them.

use std::path::{Path, PathBuf};

use crate::console::Console;
use crate::error::Error;
use crate::input;
use crate::output::{Contents, Output};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct GlobalOptions {
    /// Read the PIN from FILE, instead of asking for it
    #[arg(long, global = true, env = "HOST_CLI_PIN_FILE", value_name = "FILE")]
    pin_file: Option<PathBuf>,

    /// Print results, notes and errors as JSON
    #[arg(long, global = true)]
    json: bool,
}

pub struct Context {
    pub console: Console,
    options: GlobalOptions,
}

impl Context {
    pub fn new(options: GlobalOptions) -> Self {
        Self {
            console: Console::new(options.json),
            options,
        }
    }

    /// Begins an output file. Standard output cannot carry both a file and a JSON result.
    pub fn output(&self, path: &Path, contents: Contents) -> Result<Output, Error> {
        if self.console.is_json() && input::is_standard_stream(path) {
            return Err(
                Error::usage("with --json, standard output carries only the JSON result")
                    .with_hint("name an output file"),
            );
        }
        Output::create(path, contents)
    }
}
