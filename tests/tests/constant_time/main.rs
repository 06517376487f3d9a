//! The shipped images under `token-sim --check-constant-time`, which fails when it exits if it has
//! seen a leak. Its own tests plant each kind of leak.

mod disassembly;

use std::fs;
use std::process::Stdio;

use system_tests::{Board, PIN, Sandbox, Simulator, built, on_both_boards, program};
use token_client::{Pin, Policy, Token, Tries};
use token_keys::{Algorithm, PrivateKey};

on_both_boards!(
    no_operation_leaks_under_any_strategy,
    keys_and_pins_do_not_leak_from_creation_to_deletion,
    the_check_fails_where_the_marks_that_publish_are_missing,
);

fn watched_token(board: Board) -> Simulator {
    Simulator::start_with(board, &["--check-constant-time"])
}

/// One run shows what any secret would do on the same path. More keys reach more paths.
fn no_operation_leaks_under_any_strategy(board: Board) {
    let token = watched_token(board);
    let user = token.sandbox();
    user.run("bench --runs 1 --seed 1").succeeds();
    user.run("bench --runs 3 --seed 2 sign/loaded decaps")
        .succeeds();
}

fn keys_and_pins_do_not_leak_from_creation_to_deletion(board: Board) {
    let token = watched_token(board);
    let user = token.sandbox();
    let vault = PrivateKey::generate(Algorithm::MlKem512);
    user.write("vault.pub", vault.public_key().to_der().unwrap());
    let puk = user.run("--json init --backup-to vault.pub").json()["puk"].take();
    user.write("file", "to be signed");

    for algorithm in ["ml-dsa-44", "ml-kem-768", "mlkem768x25519"] {
        user.run(&format!("keygen {algorithm} --alg {algorithm}"))
            .succeeds();
    }
    user.run("sign --key ml-dsa-44 file").succeeds();
    decapsulate_valid_and_changed(&user, "ml-kem-768");
    user.run("pubkey mlkem768x25519 -o age.pub").succeeds();
    user.run("encrypt --recipient age.pub -o file.age file")
        .succeeds();
    user.run("decrypt --key mlkem768x25519 -o plain file.age")
        .succeeds();

    let mut session = unlocked(&token);
    let for_restore = Policy {
        for_restore: true,
        ..Policy::default()
    };
    session.import("vault", &vault, for_restore).unwrap();
    for algorithm in [Algorithm::MlDsa44, Algorithm::MlKem512] {
        let expanded = PrivateKey::generate(algorithm).expanded().to_vec();
        let key = PrivateKey::from_expanded(algorithm, &expanded).unwrap();
        session
            .import(&format!("imported-{algorithm}"), &key, Policy::default())
            .unwrap();
    }
    drop(session);
    user.run("backup -o backup").succeeds();
    user.run("delete --yes ml-dsa-44").succeeds();
    user.run("restore --key vault backup").succeeds();

    user.write("puk", puk.as_str().unwrap());
    user.write("new-pin", "battery staple");
    user.run("pin change --new-pin-file new-pin").succeeds();
    user.run("sign --key ml-dsa-44 -o again.sig file")
        .fails(4, "PIN");
    user.run("pin unblock --puk-file puk").succeeds();
}

fn unlocked(token: &Simulator) -> Token {
    let mut session = token.open();
    session
        .unlock(&Pin::new(PIN).unwrap(), Tries::UseAll)
        .unwrap();
    session
}

fn decapsulate_valid_and_changed(user: &Sandbox, key: &str) {
    user.run(&format!("pubkey {key} -o kem.pub")).succeeds();
    user.run("encaps --on-device --pubkey kem.pub --ciphertext valid --secret sent")
        .succeeds();
    let mut ciphertext = user.read("valid");
    ciphertext[0] ^= 1;
    user.write("changed", ciphertext);
    for name in ["valid", "changed"] {
        user.run(&format!(
            "decaps --key {key} --ciphertext {name} --secret {name}.secret"
        ))
        .succeeds();
    }
}

/// Shows that secrets do reach the image's branches, so that a pass means something.
fn the_check_fails_where_the_marks_that_publish_are_missing(board: Board) {
    const PUBLISH: &[u8] = b"public-bytes";
    let mut image = fs::read(built(format!("{board}/token.elf"))).unwrap();
    for start in 0..image.len() {
        if image[start..].starts_with(PUBLISH) {
            image[start..][..PUBLISH.len()].copy_from_slice(b"secret-bytes");
        }
    }
    let folder = Sandbox::without_token();
    folder.write("image", image);
    let mut simulator = folder.program(program("token-sim"));
    simulator.args([
        "token",
        "--board",
        board.name(),
        "--image",
        "image",
        "--flash",
        "flash",
    ]);
    let output = simulator
        .arg("--check-constant-time")
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{report}");
    assert!(report.contains("secret branch in mldsa_"), "{report}");
}
