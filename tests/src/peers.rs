//! Independent programs to test against, from `PATH`.
//!
//! A test begins `let Some(openssl) = peers::openssl() else { return };`.

use std::io::{self, Write};
use std::process::Command;
use std::{env, thread};

pub fn openssl() -> Option<&'static str> {
    let recent = prints("openssl", &["list", "-signature-algorithms"], "ML-DSA-65");
    or_skip(recent.then_some("openssl"), "it needs OpenSSL 3.5 or later")
}

/// `age-keygen` comes with it. Some builds do not know their version, so we look for the feature.
pub fn age() -> Option<&'static str> {
    let recent = prints("age-keygen", &["-pq"], "age1pq1");
    or_skip(recent.then_some("age"), "it needs age 1.3 or later")
}

fn prints(program: &str, arguments: &[&str], words: &str) -> bool {
    let output = Command::new(program).args(arguments).output();
    output.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains(words))
}

fn or_skip<T>(found: Option<T>, reason: &str) -> Option<T> {
    if found.is_none() {
        skip(reason);
    }
    found
}

/// Says that the running test is skipped. In CI, that is a failure.
pub fn skip(reason: &str) {
    let test = thread::current().name().unwrap_or("a test").to_owned();
    assert!(
        env::var_os("CI").is_none_or(|ci| ci != "true"),
        "{test} cannot run: {reason}"
    );
    // The test harness hides what `eprintln!` writes.
    let line = format!("SKIPPED {test}: {reason}\n");
    io::stderr().write_all(line.as_bytes()).unwrap();
}
