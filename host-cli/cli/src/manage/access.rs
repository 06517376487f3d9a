//! `init`, `pin` and `reset`.

use std::path::{Path, PathBuf};

use serde_json::json;
use token_client::{Puk, Setup};

use crate::context::{Context, describe};
use crate::error::Error;
use crate::input;
use crate::prompt::{Consent, Source};

const EITHER_PIN: &str =
    "the token now has the new PIN or still the old one: try the new one first";

/// For `map_err`: says what to do if a change may have been made without our hearing of it.
fn in_doubt(hint: &str) -> impl FnOnce(token_client::Error) -> Error {
    move |error| match error.leaves_outcome_open() {
        true => Error::from(error).with_hint(hint),
        false => error.into(),
    }
}

#[derive(clap::Args)]
pub struct Init {
    /// A name for the token, shown in lists and prompts
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Allow backups, encrypted to this ML-KEM public key. Without it, no key can ever leave
    #[arg(long, value_name = "PUB")]
    backup_to: Option<PathBuf>,
    /// Accept a board that is not locked, so that a debugger can read its flash
    #[arg(long)]
    allow_debug: bool,
}

impl Init {
    pub fn run(self, context: &Context) -> Result<(), Error> {
        let setup = Setup {
            label: self.label.unwrap_or_default(),
            backup_recipient: self
                .backup_to
                .as_deref()
                .map(input::public_key)
                .transpose()?,
            allow_debug: self.allow_debug,
        };
        let mut token = context.open_token()?;
        token.check_init(&setup)?;
        let puk = Puk::generate();
        token
            .init(&context.pin_source().new_pin()?, &puk, &setup)
            .map_err(in_doubt(
                "if `host-cli info` now says ready, its PUK is lost: run `reset` and `init` again",
            ))?;

        let (puk, fingerprint) = (puk.to_text(), token.identity()?.fingerprint().to_string());
        let serial = &token.info().serial;
        let result = json!({ "serial": serial, "fingerprint": fingerprint, "puk": *puk });
        let text = format!("Fingerprint: {fingerprint}\nPUK: {}", *puk);
        context.console.try_print(&result, &text).map_err(|cause| {
            Error::write(Path::new("the PUK to standard output"), cause)
                .with_hint("the PIN is set; to get a PUK, run `host-cli reset` and `init` again")
        })?;
        context.console.note(
            "initialised",
            "The token is ready. Next, make a key: `host-cli keygen NAME`.\n\
             Write the PUK down now, and keep it apart from the token. It is shown only once.\n\
             It sets a new PIN if this one is lost or blocked.",
        );
        Ok(())
    }
}

#[derive(clap::Subcommand)]
pub enum Pin {
    /// Change the PIN. The keys stay
    Change {
        #[command(flatten)]
        new: NewPin,
    },
    /// Set a new PIN with the PUK, when the old one is lost or blocked. The keys stay
    ///
    /// The new PIN comes from --new-pin-file, or else from --pin-file, or else from the terminal.
    /// Eight wrong PUKs erase the keys.
    Unblock {
        /// Read the PUK from FILE, instead of asking for it
        #[arg(long, value_name = "FILE")]
        puk_file: Option<PathBuf>,
        #[command(flatten)]
        new: NewPin,
    },
}

#[derive(clap::Args)]
pub struct NewPin {
    /// Read the new PIN from FILE, instead of asking for it
    #[arg(long, value_name = "FILE")]
    new_pin_file: Option<PathBuf>,
}

impl NewPin {
    fn source(&self) -> Source<'_> {
        Source {
            file: self.new_pin_file.as_deref(),
            option: "--new-pin-file",
        }
    }
}

impl Pin {
    pub fn run(self, context: &Context) -> Result<(), Error> {
        let mut token = context.open_token()?;
        match self {
            Self::Change { new } => {
                let (old, tries) = context.current_pin(&mut token)?;
                token
                    .change_pin(&old, &new.source().new_pin()?, tries)
                    .map_err(in_doubt(EITHER_PIN))?;
            }
            Self::Unblock { puk_file, new } => {
                let source = Source {
                    file: puk_file.as_deref(),
                    option: "--puk-file",
                };
                let tries = source.tries(context.options.use_last_tries);
                token.check_unblock(tries)?;
                let (name, left) = (describe(&token), token.info().puk_tries);
                let puk = source.puk(&format!("PUK for {name} (tries left: {left})"))?;
                let mut new = new.source();
                new.file = new.file.or(context.pin_source().file);
                token
                    .unblock(&puk, &new.new_pin()?, tries)
                    .map_err(in_doubt(EITHER_PIN))?;
            }
        }
        context.console.print(
            &json!({ "serial": token.info().serial }),
            "The new PIN is set.",
        )
    }
}

#[derive(clap::Args)]
pub struct Reset {
    #[command(flatten)]
    consent: Consent,
}

impl Reset {
    pub fn run(self, context: &Context) -> Result<(), Error> {
        let mut token = context.open_token()?;
        let keys = token.refresh_info()?.key_count;
        let name = describe(&token);
        self.consent.ask(&format!(
            "Erase {name} for good, with every key (it has {keys})?"
        ))?;
        token.reset()?;
        let text = "The token is erased. Set a new PIN with `host-cli init`.";
        context
            .console
            .print(&json!({ "serial": token.info().serial }), text)
    }
}
