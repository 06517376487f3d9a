//! Compares a run of signatures through the module with a `host-cli sign` batch, and fails if the
//! module reaches less than 90% of its rate.
//!
//! Both sign the same messages deterministically on one simulator, so the token does the same work.
//! Each time includes the login and finding the key.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/pkcs11/fixture.rs"]
mod fixture;

use std::process::ExitCode;
use std::time::Instant;

use cryptoki::mechanism::Mechanism;
use cryptoki::mechanism::dsa::{HedgeType, SignAdditionalContext};
use fixture::{Fixture, private_key};
use system_tests::Run;

const SIGNATURES: usize = 100;
const ROUNDS: usize = 5;
const TARGET: f64 = 0.9;

fn main() -> ExitCode {
    let token = Fixture::new(&["keygen key --alg ml-dsa-65 --no-touch"]);
    let messages: Vec<_> = (0..SIGNATURES)
        .map(|index| format!("message-{index}"))
        .collect();
    for message in &messages {
        token.sandbox.write(message, message);
    }
    let (mut batch_rates, mut module_rates) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let mut batch = token.sandbox.command("sign --key key --deterministic");
        batch_rates.push(timed(|| batch.args(&messages).run().succeeds()).0);
        let (rate, signatures) = timed(|| sign_through_module(&token, &messages));
        module_rates.push(rate);
        let written = messages
            .iter()
            .map(|name| token.sandbox.read(format!("{name}.sig")));
        assert!(written.eq(signatures), "both make the same signatures");
    }

    let (batch, module) = (median(batch_rates), median(module_rates));
    println!(
        "ML-DSA-65 signatures a second on the simulator, median of {ROUNDS} runs of {SIGNATURES}"
    );
    println!("host-cli sign  {batch:6.1}");
    println!(
        "PKCS#11        {module:6.1}  {:.0}%",
        100.0 * module / batch
    );
    if module < TARGET * batch {
        eprintln!(
            "PKCS#11 is below {:.0}% of the batch's rate.",
            100.0 * TARGET
        );
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn sign_through_module(token: &Fixture, messages: &[String]) -> Vec<Vec<u8>> {
    let parameters = SignAdditionalContext::new(HedgeType::DeterministicRequired, None);
    let session = token.logged_in();
    let key = private_key(&session, "key");
    let sign =
        |message: &String| session.sign(&Mechanism::MlDsa(parameters), key, message.as_bytes());
    messages.iter().map(sign).collect::<Result<_, _>>().unwrap()
}

/// Returns signatures a second, and the run's result.
fn timed<T>(run: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = run();
    (SIGNATURES as f64 / start.elapsed().as_secs_f64(), result)
}

fn median(mut rates: Vec<f64>) -> f64 {
    rates.sort_by(f64::total_cmp);
    rates[rates.len() / 2]
}
