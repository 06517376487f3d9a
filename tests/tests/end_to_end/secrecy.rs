//! No secret is left in flash, on the cable or in RAM.

use std::collections::HashSet;
use std::fs;

use system_tests::{Board, PIN, Simulator, on_both_boards};
use token_client::{Hedging, Pin, Policy, Tries};
use token_keys::{Algorithm, PrivateKey, Purpose};

use crate::Desk;

/// Any piece of a secret this long counts as a leak.
const PIECE: usize = 12;

on_both_boards!(no_piece_of_a_key_or_pin_is_in_flash_on_the_cable_or_in_ram_once_locked);

fn no_piece_of_a_key_or_pin_is_in_flash_on_the_cable_or_in_ram_once_locked(board: Board) {
    const NEW_PIN: &str = "battery staple";
    let mut simulator = Simulator::start(board);
    let capture = tempfile::NamedTempFile::new().unwrap();
    simulator.control(&format!("capture {}", capture.path().display()));
    let mut desk = Desk::new(simulator);
    let mut token = desk.unlocked();

    let identity = token.identity().unwrap();
    let pins = [PIN, NEW_PIN].map(|pin| Pin::new(pin).unwrap());
    let mut secrets = vec![PIN.into(), NEW_PIN.into()];
    secrets.extend(pins.iter().map(|pin| pin.stretch(&identity).to_vec()));
    secrets.push(hex::decode(desk.puk.replace('-', "")).unwrap());

    let mut public = Vec::new();
    for (algorithm, seed_only) in [
        (Algorithm::MlDsa65, true),
        (Algorithm::MlDsa44, false),
        (Algorithm::MlKem768, true),
        (Algorithm::MlKem512, false),
    ] {
        let mut private = PrivateKey::generate(algorithm);
        secrets.push(private.seed().unwrap().to_vec());
        secrets.extend(secret_parts(&private));
        if !seed_only {
            private = PrivateKey::from_expanded(algorithm, private.expanded()).unwrap();
        }
        let key = token
            .import(algorithm.name(), &private, Policy::default())
            .unwrap();
        public = key.public_key.as_bytes().to_vec();
        if let Ok(sent) = key.public_key.encapsulate() {
            token.decapsulate(&key, &[sent.ciphertext]).unwrap();
            secrets.push(sent.secret.to_vec());
        } else {
            token.sign_one(&key, &[7; 64], Hedging::Hedged).unwrap();
        }
    }
    token.delete("ml-dsa-44").unwrap();
    token.change_pin(&pins[0], &pins[1], Tries::UseAll).unwrap();
    let key = token.key("ml-dsa-65").unwrap();
    token.sign_one(&key, &[8; 64], Hedging::Hedged).unwrap();
    assert!(
        holds_a_piece(&desk.token.dump("ram"), &secrets),
        "the search misses a loaded key"
    );
    drop(token);

    let (flash, ram) = (desk.token.dump("flash"), desk.token.dump("ram"));
    drop(desk);
    let traffic = fs::read(capture.path()).unwrap();
    assert!(
        holds_a_piece(&flash, &[public]),
        "the search misses a public key in flash"
    );
    assert!(
        holds_a_piece(&traffic, &[identity.key.as_bytes().to_vec()]),
        "nothing was captured"
    );
    for (place, bytes) in [("flash", flash), ("RAM", ram), ("the traffic", traffic)] {
        assert!(
            !holds_a_piece(&bytes, &secrets),
            "there is a secret in {place}"
        );
    }
}

/// sk without ρ and tr, or dk without ek and its hash.
fn secret_parts(key: &PrivateKey) -> [Vec<u8>; 2] {
    let expanded = key.expanded();
    let (first, second) = match key.algorithm().purpose() {
        Purpose::Signing => (32..64, 128..),
        _ => (
            0..key.algorithm().public_key_size() - 32,
            expanded.len() - 32..,
        ),
    };
    [expanded[first].to_vec(), expanded[second].to_vec()]
}

fn holds_a_piece(haystack: &[u8], secrets: &[Vec<u8>]) -> bool {
    let pieces: HashSet<_> = secrets
        .iter()
        .flat_map(|secret| secret.windows(PIECE))
        .collect();
    haystack
        .windows(PIECE)
        .any(|window| pieces.contains(window))
}
