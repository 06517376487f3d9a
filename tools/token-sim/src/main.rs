use std::process::ExitCode;

use clap::Parser;
use token_sim::{bare, token};

/// Runs the token's firmware image on models of its chips
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Be a token: print the path of its serial port, and take control lines until standard input closes
    Token(token::Options),
    /// Run a bare program, and print a JSON line of cycles for each region that it marks
    Run(bare::Options),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Token(options) => token::run(&options),
        Command::Run(options) => bare::run(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("token-sim: {error}");
            ExitCode::from(error.exit_status())
        }
    }
}
