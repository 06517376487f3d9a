//! `selftest`: every operation once, in a report fit to paste into an issue.

use fastrand::Rng;
use serde::Serialize;
use token_client::diagnostics::{Case, Message, Strategy};
use token_client::{State, Token};
use token_keys::{Algorithm, PrivateKey};

use super::rows::Row;
use super::setting::Setting;
use crate::{context::Context, error::Error, text};

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    setting: Setting,
    passed: bool,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: String,
    cycles: Option<u32>,
    error: Option<Error>,
}

/// Returns the cycles that it took, if it is one operation.
type Test = Box<dyn Fn(&mut Token) -> Result<Option<u32>, Error>>;

pub fn run(context: &Context) -> Result<(), Error> {
    let mut token = context.open_token()?;
    let setting = Setting::new(token.info(), false);
    let tests = tests();
    let progress = context.console.step_progress(tests.len() as u64);
    let mut checks = Vec::new();
    for (name, test) in tests {
        progress.set_message(name.clone());
        let outcome = test(&mut token);
        let cycles = outcome.as_ref().ok().copied().flatten();
        checks.push(Check {
            name,
            cycles,
            error: outcome.err(),
        });
        progress.inc(1);
        // Each further check would wait for its own time-out.
        if checks.last().is_some_and(|check| check.error.is_some()) && token.refresh_info().is_err()
        {
            break;
        }
    }
    drop(progress);

    let passed = checks.iter().all(|check| check.error.is_none());
    let report = Report {
        setting,
        passed,
        checks,
    };
    context.console.print(&report, report.text())?;
    report
        .checks
        .into_iter()
        .find_map(|check| check.error)
        .map_or(Ok(()), Err)
}

fn tests() -> Vec<(String, Test)> {
    let mut tests: Vec<(String, Test)> = vec![
        (
            "start-up tests, RNG and store".into(),
            Box::new(started_well),
        ),
        (
            "secure channel".into(),
            Box::new(|token| Ok(token.identity().map(|_| None)?)),
        ),
        ("longest request".into(), measured(longest_request)),
        ("changed signature".into(), measured(changed_signature)),
        ("changed ciphertext".into(), measured(changed_ciphertext)),
    ];
    let random_case = |row: Row| row.random_case(&mut Rng::with_seed(0));
    let rows = Row::all();
    let first = rows[0];
    tests.push((
        format!("{}, zero wait states", first.name()),
        measured(move || Ok(random_case(first)?.with_zero_wait_states(true))),
    ));
    tests.extend(
        rows.into_iter()
            .map(|row| (row.name(), measured(move || random_case(row)))),
    );
    tests
}

fn measured(case: impl Fn() -> Result<Case, Error> + 'static) -> Test {
    Box::new(move |token| Ok(Some(token.run_case(&case()?)?.cycles)))
}

fn started_well(token: &mut Token) -> Result<Option<u32>, Error> {
    match token.info().state {
        State::Failed(refusal) => Err(token_client::Error::Refused(refusal).into()),
        State::Uninitialised | State::Ready => Ok(None),
    }
}

fn longest_request() -> Result<Case, Error> {
    let key = PrivateKey::generate(Algorithm::MlDsa87);
    let (context, bytes) = (
        &[0; token_keys::MAX_CONTEXT_SIZE],
        &[0xFF; Message::MAX_BYTES],
    );
    let signature = key.sign(&key.public_key().mu(context, bytes)?)?;
    let message = Message::Whole { context, bytes };
    Ok(Case::verify(
        key.public_key(),
        Strategy::Packed,
        message,
        &signature,
    )?)
}

fn changed_signature() -> Result<Case, Error> {
    let (key, mu) = (PrivateKey::generate(Algorithm::MlDsa65), [0; 64]);
    let mut signature = key.sign(&mu)?;
    signature[0] ^= 1;
    Ok(Case::verify(
        key.public_key(),
        Strategy::Packed,
        Message::Mu(&mu),
        &signature,
    )?)
}

fn changed_ciphertext() -> Result<Case, Error> {
    let key = PrivateKey::generate(Algorithm::MlKem768);
    let mut ciphertext = key.public_key().encapsulate()?.ciphertext;
    ciphertext[0] ^= 1;
    Ok(Case::decapsulate(&key, Strategy::Loaded, &ciphertext)?)
}

impl Report {
    fn text(&self) -> String {
        let line = |check: &Check| match (&check.error, check.cycles) {
            (Some(error), _) => ["FAILED".into(), check.name.clone(), error.message.clone()],
            (None, Some(cycles)) => [
                "ok".into(),
                check.name.clone(),
                format!("{cycles:>9} cycles"),
            ],
            (None, None) => ["ok".into(), check.name.clone(), String::new()],
        };
        let lines: Vec<_> = self.checks.iter().map(line).collect();
        let passed = self
            .checks
            .iter()
            .filter(|check| check.error.is_none())
            .count();
        format!(
            "{}\n\n{}\n\n{passed} of {} checks passed.",
            self.setting.lines().join("\n"),
            text::columns(&lines),
            self.checks.len()
        )
    }
}
