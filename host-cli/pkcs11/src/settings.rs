//! The environment variables, which mean what they mean to `host-cli`, and the log.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use cryptoki_sys::CKR_FUNCTION_FAILED;
use token_client::{Device, Event, Observer, Options};

use crate::failure::{Failure, Result};

/// Long enough to span the calls of one job, and short enough that nobody else waits for long.
const DEFAULT_HOLD: Duration = Duration::from_secs(2);

pub struct Settings {
    pub options: Options,
    /// How long an idle token is kept from other programs.
    pub hold: Duration,
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        let seconds = |text: &OsStr| {
            let count = text.to_string_lossy().trim().parse::<u32>();
            count.map(|count| Duration::from_secs(count.into()))
        };
        let options = Options {
            device: parsed("HOST_CLI_DEVICE", Device::parse)?,
            wait: parsed("HOST_CLI_WAIT", seconds)?,
            fingerprint: parsed("HOST_CLI_TOKEN_IDENTITY", |text| {
                text.to_string_lossy().parse()
            })?,
            observer: Arc::new(Log),
            ..Options::default()
        };
        let hold = parsed("HOST_CLI_PKCS11_HOLD", seconds)?.unwrap_or(DEFAULT_HOLD);
        Ok(Self { options, hold })
    }
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn parsed<T, E: Display>(name: &str, parse: impl Fn(&OsStr) -> Result<T, E>) -> Result<Option<T>> {
    let value = variable(name).map(|text| parse(&text)).transpose();
    value.map_err(|cause| Failure::new(CKR_FUNCTION_FAILED, format!("{name}: {cause}")))
}

/// Standard error belongs to the program, so we write there only when asked to.
pub fn log(message: &str) {
    if variable("HOST_CLI_PKCS11_LOG").is_some_and(|value| value != "0") {
        let printable = message.replace(char::is_control, " ");
        let _ = writeln!(io::stderr(), "pqtoken: {printable}");
    }
}

struct Log;

impl Observer for Log {
    fn notify(&self, event: Event<'_>) {
        match event {
            Event::WaitingForTurn => log("waiting for another program to finish with the token"),
            Event::WaitingForToken => log("waiting for the token to be plugged in"),
            Event::TouchWanted { action } => log(&format!("touch the token's button to {action}")),
        }
    }
}
