//! The firmware has no recursion and no arrays of varying length, so its deepest requests bound it.

use system_tests::{Board, Simulator, on_both_boards};
use token_keys::Algorithm;
use token_protocol::messages::KeySpec;

use crate::backups::{add_restore_key, back_up, backing_up_to, restore, vault};
use crate::requests::*;

on_both_boards!(a_quarter_of_the_stack_is_never_used);

const STACK_BYTES: usize = 8192;

fn a_quarter_of_the_stack_is_never_used(board: Board) {
    let mut token = Simulator::start(board);
    let mut wire = backing_up_to(&token, &vault(1));
    for algorithm in Algorithm::ALL {
        let (name, key) = (algorithm.name(), key(algorithm, 2));
        let spec = KeySpec {
            no_touch: true,
            ..spec(name, algorithm)
        };
        let usage = match algorithm.ciphertext_size() {
            None => sign(name, &MU, &[]),
            Some(size) => decapsulate(name, &vec![1; size], &vec![2; size]),
        };
        let private_key = match algorithm {
            Algorithm::MlKem768X25519 => key.seed().unwrap(),
            _ => key.expanded(),
        };
        let import = import_bytes(spec, private_key, key.public_key().as_bytes());
        for request in [import, usage, attest(name), list_keys()] {
            wire.sealed(request).unwrap();
        }
    }
    wire.sealed(generate(spec("new", Algorithm::MlDsa87)))
        .unwrap();
    let backup = back_up(&mut wire);
    add_restore_key(&mut wire, &vault(1));
    restore(&mut wire, &backup).unwrap();
    wire.sealed(unblock(PUK, PIN)).unwrap();

    let deepest: usize = token.control("stack").parse().unwrap();
    println!("{board}: {deepest} bytes of stack");
    assert!(deepest <= STACK_BYTES * 3 / 4, "{deepest} bytes");
}
