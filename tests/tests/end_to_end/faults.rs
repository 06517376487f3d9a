//! A token that miscalculates or breaks down.

use system_tests::{Board, Simulator, on_both_boards};
use token_keys::Algorithm;

use crate::{Desk, key_file};

on_both_boards!(
    a_corrupted_signature_exits_with_5_and_writes_nothing,
    a_corrupted_shared_secret_exits_with_5_and_writes_nothing,
    a_failed_random_number_generator_is_a_clear_refusal,
);

fn a_corrupted_signature_exits_with_5_and_writes_nothing(board: Board) {
    let mut desk = Desk::new(Simulator::start(board));
    let key = desk.keygen("");
    // A command's first signature is the handshake's.
    for (skip, command, words) in [
        (
            0,
            "sign --key k file",
            "signature on the handshake is not valid",
        ),
        (1, "sign --key k file", "its signature is not valid"),
        (
            1,
            "keygen new --alg ml-dsa-44",
            "the new key \"new\" fails its check",
        ),
    ] {
        desk.token.control(&format!(
            "corrupt mldsa_sign_loaded --skip {skip} --offset 100"
        ));
        desk.user.run(command).fails(5, words);
        assert_eq!(desk.user.files(), ["file"]);
    }
    desk.assert_signs(&key);
}

fn a_corrupted_shared_secret_exits_with_5_and_writes_nothing(board: Board) {
    let mut desk = Desk::new(Simulator::start(board));
    let (key, file) = key_file(Algorithm::MlKem512);
    desk.user.write("key", file);
    desk.user.run("import k key --no-touch").succeeds();
    desk.user.write(
        "ciphertext",
        key.public_key().encapsulate().unwrap().ciphertext,
    );
    let decaps = "decaps --key k --ciphertext ciphertext --secret secret";
    for (fault, command, words) in [
        ("", decaps, "the two differ"),
        ("--lasting", decaps, "control ciphertext"),
        (
            "--lasting",
            "import again key",
            "the new key \"again\" fails its check",
        ),
    ] {
        desk.token
            .control(&format!("corrupt mlkem_decaps_loaded {fault}"));
        desk.user.run(command).fails(5, words);
        assert_eq!(desk.user.files(), ["ciphertext", "file", "key"]);
    }
}

fn a_failed_random_number_generator_is_a_clear_refusal(board: Board) {
    let mut desk = Desk::new(Simulator::start(board));
    desk.token.control("rng stuck");
    desk.user
        .run("keygen k")
        .fails(3, "random number generator has failed");
    assert_eq!(desk.info()["failure"], "rng_failed");

    desk.token.control("rng ok");
    desk.token.control("power-cycle");
    assert!(desk.key_names().is_empty());
}
