//! Independent programs to test against, from `PATH`.
//!
//! A test begins `let Some(openssl) = peers::openssl() else { return };`.

use std::io::{self, Write};
use std::process::Command;
use std::{env, thread};

/// ML-DSA and ML-KEM came with OpenSSL 3.5.
pub fn openssl() -> Option<&'static str> {
    find("openssl", "version", [3, 5])
}

/// Hybrid recipients came with age 1.3, as did `age-keygen -pq`.
pub fn age() -> Option<&'static str> {
    find("age", "--version", [1, 3])
}

fn find(name: &'static str, version_argument: &str, oldest: [u32; 2]) -> Option<&'static str> {
    let output = Command::new(name).arg(version_argument).output();
    let banner = output.map(|output| output.stdout).unwrap_or_default();
    let banner = String::from_utf8_lossy(&banner);
    let numbers = banner
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|n| n.parse::<u32>().ok());
    if numbers.take(2).ge(oldest) {
        return Some(name);
    }
    skip(&format!(
        "it needs {name} {}.{} or later",
        oldest[0], oldest[1]
    ));
    None
}

/// Says that the running test is skipped. In CI, that is a failure.
pub fn skip(reason: &str) {
    let test = thread::current().name().unwrap_or("a test").to_owned();
    assert!(
        env::var_os("CI").is_none_or(|ci| ci != "true"),
        "{test} cannot run: {reason}"
    );
    // The test harness hides what `eprintln!` writes.
    writeln!(io::stderr(), "SKIPPED {test}: {reason}").unwrap();
}
