//! `trust`: the tokens to which this computer sends a PIN.

use serde_json::{Value, json};
use token_client::{KnownToken, KnownTokens, Refusal};

use crate::context::{Context, describe};
use crate::error::Error;
use crate::prompt::Consent;
use crate::text;

#[derive(clap::Args)]
pub struct Trust {
    /// List the known tokens
    #[arg(long, conflicts_with = "forget")]
    list: bool,
    /// Forget the token with this serial number or fingerprint, or else the one plugged in
    #[arg(long, value_name = "TOKEN")]
    forget: Option<Option<String>>,
    #[command(flatten)]
    consent: Consent,
}

impl Trust {
    pub fn run(self, context: &Context) -> Result<(), Error> {
        match self.forget {
            Some(Some(name)) => forget(context, &name),
            Some(None) => forget(context, &context.open_token()?.info().serial),
            None if self.list => list(context),
            None => learn(context, &self.consent),
        }
    }
}

fn learn(context: &Context, consent: &Consent) -> Result<(), Error> {
    let mut token = context.open_token()?;
    token.refresh_info()?;
    let identity = token.identity()?;
    if !identity.initialised {
        return Err(token_client::Error::Refused(Refusal::NotInitialised).into());
    }
    let (name, fingerprint) = (describe(&token), identity.fingerprint().to_string());
    // A fingerprint given with --token-identity counts as known, and needs no question.
    let trust = token.trust()?;
    if trust != token_client::Trust::Known {
        consent.ask(&format!(
            "Note that {trust}.\nThe fingerprint of {name} is\n  {fingerprint}\n\
             Does `host-cli info` show the same on a computer that knows it?"
        ))?;
    }
    token.remember(&identity)?;
    let result = json!({ "serial": token.info().serial, "fingerprint": fingerprint });
    context.console.print(
        &result,
        format!("This computer now knows {name}: {fingerprint}"),
    )
}

fn list(context: &Context) -> Result<(), Error> {
    let KnownTokens(tokens) = KnownTokens::load()?;
    let row = |token: &KnownToken| [text::escaped(&token.serial), token.fingerprint.to_string()];
    let rows: Vec<_> = tokens.iter().map(row).collect();
    context
        .console
        .print(&json!({ "tokens": to_json(&tokens) }), text::columns(&rows))
}

fn forget(context: &Context, name: &str) -> Result<(), Error> {
    let forgotten = KnownTokens::forget(|token| {
        token.serial.eq_ignore_ascii_case(name)
            || name.parse().is_ok_and(|it| token.fingerprint == it)
    })?;
    if forgotten.is_empty() {
        return Err(Error::usage(format!("this computer knows no token {name}"))
            .with_hint("`host-cli trust --list` shows those that it knows"));
    }
    let text = format!("This computer no longer knows token {name}.");
    context
        .console
        .print(&json!({ "forgotten": to_json(&forgotten) }), text)
}

fn to_json(tokens: &[KnownToken]) -> Vec<Value> {
    let entry = |token: &KnownToken| {
        let fingerprint = token.fingerprint.to_string();
        json!({ "serial": token.serial, "identity": token.identity, "fingerprint": fingerprint })
    };
    tokens.iter().map(entry).collect()
}
