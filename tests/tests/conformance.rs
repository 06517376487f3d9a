//! NIST's vectors, through the diagnostic requests, under every strategy.
//!
//! `make conformance VECTORS=DIR` runs these on `DIR/acvp/*.jsonl.gz`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use serde_json::Value;
use system_tests::{Board, Simulator};
use token_client::diagnostics::{self, Case, Strategy};
use token_client::{Error, Refusal, Token};
use token_protocol::messages::Diagnostic;
use token_protocol::messages::diagnostic::Operation;

const PACKED: &[Strategy] = &[Strategy::Packed];
const BOTH: &[Strategy] = &[Strategy::Packed, Strategy::Loaded];
const ALL: &[Strategy] = &[
    Strategy::Packed,
    Strategy::Loaded,
    Strategy::Flash,
    Strategy::Stream,
];

/// A file, and the fields of its lines that hold the key and the answer.
struct Suite {
    file: &'static str,
    operation: Operation,
    strategies: &'static [Strategy],
    key: &'static str,
    answer: &'static [&'static str],
}

#[rustfmt::skip]
const SUITES: [Suite; 7] = [
    Suite { file: "ml-dsa-keygen", operation: Operation::Generate, strategies: PACKED, key: "seed", answer: &["pk", "sk"] },
    Suite { file: "ml-dsa-sign", operation: Operation::Sign, strategies: ALL, key: "sk", answer: &["signature"] },
    Suite { file: "ml-dsa-verify", operation: Operation::Verify, strategies: BOTH, key: "pk", answer: &["valid"] },
    Suite { file: "ml-kem-keygen", operation: Operation::Generate, strategies: PACKED, key: "seed", answer: &["ek", "dk"] },
    Suite { file: "ml-kem-encaps", operation: Operation::Encapsulate, strategies: BOTH, key: "ek", answer: &["ciphertext", "shared"] },
    Suite { file: "ml-kem-decaps", operation: Operation::Decapsulate, strategies: BOTH, key: "dk", answer: &["shared"] },
    Suite { file: "ml-kem-keycheck", operation: Operation::CheckKey, strategies: PACKED, key: "key", answer: &["valid"] },
];

impl Suite {
    fn cases(&self, line: &Value) -> impl Iterator<Item = (Strategy, Case)> {
        let field = |name: &str| match &line[name] {
            Value::Bool(verdict) => vec![u8::from(*verdict)],
            Value::Null => Vec::new(),
            text => hex::decode(text.as_str().unwrap()).unwrap(),
        };
        let algorithm = line["alg"].as_str().unwrap().parse().unwrap();
        let key = field(self.key);
        let mut request = Diagnostic {
            mu: field("mu"),
            randomness: [field("rnd"), field("m")].concat(),
            ..diagnostics::request(self.operation, algorithm, Strategy::Packed, &key).unwrap()
        };
        match self.operation {
            Operation::Verify => request.signature = field("signature"),
            Operation::Decapsulate => request.input = field("ciphertext"),
            _ => {}
        }
        let under = |&strategy: &Strategy| Diagnostic {
            strategy: strategy.into(),
            ..request.clone()
        };
        let mut requests: Vec<_> = self.strategies.iter().map(under).collect();
        // Where a line has the message too, the first strategy starts from that.
        if line["message"].is_string() {
            requests[0].mu.clear();
            requests[0].input = field("message");
            requests[0].context = field("context");
        }
        let answer: Vec<u8> = self.answer.iter().flat_map(|name| field(name)).collect();
        requests.into_iter().map(move |request| {
            (
                request.strategy(),
                Case::known_answer(request, answer.clone()),
            )
        })
    }
}

/// Each new key rewrites the scratch sector, which a token allows only so often after it starts.
struct Renewed<F> {
    start: F,
    running: (Token, Simulator),
}

impl<F: Fn() -> Simulator> Renewed<F> {
    fn new(start: F) -> Self {
        Self {
            running: Self::open(start()),
            start,
        }
    }

    fn open(simulator: Simulator) -> (Token, Simulator) {
        (simulator.open(), simulator)
    }

    fn run(&mut self, case: &Case) -> Result<(), Error> {
        match self.running.0.run_case(case) {
            Err(Error::Refused(Refusal::ScratchExhausted)) => {
                self.running = Self::open((self.start)());
                self.running.0.run_case(case)
            }
            result => result,
        }
        .map(drop)
    }
}

fn passes_every_line(target: &str, start: impl Fn() -> Simulator) {
    let folder = std::env::var_os("VECTORS").expect("VECTORS names the folder of test files");
    let mut token = Renewed::new(start);
    let (mut total, mut failures) = (0, Vec::new());
    for suite in SUITES {
        let path = Path::new(&folder).join(format!("acvp/{}.jsonl.gz", suite.file));
        let file = File::open(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let lines = BufReader::new(MultiGzDecoder::new(file))
            .lines()
            .map(Result::unwrap);
        let (mut passed, mut count) = (0, 0);
        for line in lines.filter(|line| !line.trim().is_empty()) {
            let line: Value = serde_json::from_str(&line).unwrap();
            let known_failures = failures.len();
            for (strategy, case) in suite.cases(&line) {
                if let Err(error) = token.run(&case) {
                    failures.push(format!(
                        "{} id {}, {strategy:?}: {error}",
                        suite.file, line["id"]
                    ));
                }
            }
            passed += usize::from(failures.len() == known_failures);
            count += 1;
        }
        println!("{target}: {}: {passed} of {count} lines pass", suite.file);
        total += count;
    }
    assert!(total > 0, "the files hold no vectors");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs VECTORS"]
fn every_line_passes_on_the_stm32f4discovery() {
    passes_every_line("stm32f4discovery", || {
        Simulator::start(Board::Stm32f4Discovery)
    });
}

#[test]
#[ignore = "needs VECTORS"]
fn every_line_passes_on_the_nucleo_f207zg() {
    passes_every_line("nucleo-f207zg", || Simulator::start(Board::NucleoF207zg));
}

#[test]
#[ignore = "needs VECTORS"]
fn every_line_passes_on_the_portable_back_end_under_sanitizers() {
    passes_every_line("portable", Simulator::native);
}
