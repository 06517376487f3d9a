//! Records the commit, which reports name.

use std::process::Command;

fn main() {
    let commit = git(&["describe", "--always", "--dirty"]);
    println!(
        "cargo::rustc-env=HOST_CLI_COMMIT={}",
        commit.as_deref().unwrap_or("unknown")
    );
    // An edit to any of these makes the commit dirty.
    for folder in [
        "host-cli",
        "keys",
        "protocol",
        "token-firmware",
        "tools/kernels",
    ] {
        println!("cargo::rerun-if-changed=../../{folder}");
    }
    if let Some(history) = git(&["rev-parse", "--git-path", "logs/HEAD"]) {
        println!("cargo::rerun-if-changed={history}");
    }
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| text.trim().to_owned())
}
