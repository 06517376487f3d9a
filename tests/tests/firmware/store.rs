//! A store that is worn, full, damaged or too new, on the shipped images.

use std::fs;

use system_tests::{Board, Sandbox, Simulator, on_both_boards};
use token_client::{Error, Pin, Policy, Refusal, Tries};
use token_keys::Algorithm;

use crate::requests::{PIN, unlock};
use crate::wire::Wire;

on_both_boards!(
    a_million_unlocks_stay_within_the_rated_erases,
    a_full_store_says_so_and_still_boots_quickly,
    a_damaged_or_newer_store_is_reported_and_left_as_it_is,
);

const FLASH_BYTES: usize = 1 << 20;
const KEY_LOG: usize = 0xa_0000;

/// Wear repeats with each turn of the log, so a share of the unlocks, rounded up, bounds it.
fn a_million_unlocks_stay_within_the_rated_erases(board: Board) {
    const SHARE: u32 = 1500;
    let mut token = Simulator::start(board);
    let mut wire = Wire::unlocked(&token);
    for _ in 0..1_000_000u32.div_ceil(SHARE) {
        wire.sealed(unlock(PIN)).unwrap();
    }
    let counts = token.control("erase-counts");
    let most = counts.split(' ').map(|count| count.parse::<u32>().unwrap());
    let most = most.max().unwrap();
    assert!(most > 0 && (most + 1) * SHARE <= 10_000, "{counts}");
}

fn a_full_store_says_so_and_still_boots_quickly(board: Board) {
    let mut simulator = Simulator::start(board);
    let user = simulator.sandbox();
    user.run("init").succeeds();
    let mut token = simulator.open();
    let pin = Pin::new(system_tests::PIN).unwrap();
    token.unlock(&pin, Tries::UseAll).unwrap();
    let (room, refusal) = (0..)
        .find_map(|count| {
            let made = token.generate(&format!("k{count}"), Algorithm::MlDsa87, Policy::default());
            Some((count, made.err()?))
        })
        .unwrap();
    assert!(matches!(refusal, Error::Refused(Refusal::StoreFull)));
    assert_eq!(room, 47);
    drop(token);

    let cycles = |simulator: &mut Simulator| simulator.control("cycles").parse::<u64>().unwrap();
    simulator.control("unplug");
    let before = cycles(&mut simulator);
    simulator.control("plug");
    let boot = cycles(&mut simulator) - before;
    assert!(boot < 30_000_000, "{boot} cycles");

    let one_more = "keygen one-more --alg ml-dsa-87";
    user.run(one_more).fails(3, "store is full");
    user.run("delete k0 --yes").succeeds();
    user.run(one_more).succeeds();
    user.write("file", "contents");
    user.run("sign --key k46 file").succeeds();
}

fn a_damaged_or_newer_store_is_reported_and_left_as_it_is(board: Board) {
    let user = Sandbox::with_token(board);
    user.run("keygen k --alg ml-kem-512").succeeds();
    let healthy = fs::read(user.flash_file()).unwrap();
    let key_log = healthy.len() - FLASH_BYTES + KEY_LOG;

    let in_the_key = (200, &b"damage"[..], "store is damaged");
    let version_2 = (4, &[2, 0, 0xfd, 0xff][..], "newer firmware");
    for (offset, bytes, words) in [in_the_key, version_2] {
        let mut flash = healthy.clone();
        flash[key_log + offset..][..bytes.len()].copy_from_slice(bytes);
        fs::write(user.flash_file(), &flash).unwrap();

        let info = user.run("info");
        let said = String::from_utf8_lossy(&info.stdout) + info.stderr.as_str();
        assert!(said.contains(words), "{said}");
        for command in ["keys", "keygen other", "init", "reset --yes"] {
            user.run(command).fails(3, words);
        }
        assert!(fs::read(user.flash_file()).unwrap() == flash);
    }

    fs::write(user.flash_file(), healthy).unwrap();
    user.run("pubkey k").succeeds();
}
