//! Anyone can check that an image comes from these sources.

use std::fs;
use std::path::Path;
use std::process::Command;

use system_tests::{Run, built};
use tempfile::TempDir;

#[test]
fn a_build_in_another_folder_gives_the_same_image() {
    const IMAGE: &str = "stm32f4discovery/token.elf";
    let copy = TempDir::new().unwrap();
    Command::new("cp")
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))
        .args(["-R", "Cargo.toml", "protocol", "token-firmware", "tools"])
        .arg(copy.path())
        .run()
        .succeeds();
    Command::new("make")
        .current_dir(copy.path().join("token-firmware"))
        .env_remove("MAKEFLAGS")
        .arg(format!("FETCHED={}", built("libraries").display()))
        .run()
        .succeeds();

    let again = fs::read(copy.path().join("build").join(IMAGE)).unwrap();
    assert!(again == fs::read(built(IMAGE)).unwrap());
}
