//! Staging an image, and the boot stage that installs it.

use sha2::{Digest, Sha256};
use system_tests::{Board, Simulator, built, on_both_boards};
use token_keys::Algorithm;
use token_protocol::messages::failure::Code;
use token_protocol::messages::request::Kind;
use token_protocol::messages::{BeginUpdate, FinishUpdate};

use crate::requests::*;
use crate::wire::{Wire, contents};

on_both_boards!(
    an_unfit_image_changes_nothing,
    a_power_cut_leaves_the_old_firmware_or_the_new_and_the_same_key,
);

const VERSION: usize = 72;
const BOARD: usize = 76;
const TRAILER_BYTES: usize = 36;

/// The board's image, edited and given a new trailer.
fn image(board: Board, edit: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut image = std::fs::read(built(format!("{board}/token.bin"))).unwrap();
    image.truncate(image.len() - TRAILER_BYTES);
    edit(&mut image);
    image.extend(Sha256::digest(&image));
    let mut crc = flate2::Crc::new();
    crc.update(&image);
    image.extend(crc.sum().to_le_bytes());
    image
}

fn hash_of(image: &[u8]) -> &[u8] {
    &image[image.len() - TRAILER_BYTES..][..32]
}

fn begin(image: &[u8]) -> Kind {
    let size = image.len() as u32;
    Kind::BeginUpdate(BeginUpdate { size })
}

fn stage(wire: &mut Wire, image: &[u8]) {
    wire.hello();
    wire.sealed(unlock(PIN)).unwrap();
    wire.sealed(begin(image)).unwrap();
    for piece in image.chunks(16_000) {
        wire.sealed(Kind::WriteUpdate(blob(piece))).unwrap();
    }
}

fn finish() -> Kind {
    Kind::FinishUpdate(FinishUpdate::default())
}

fn plug_in(token: &mut Simulator, line: &str) -> Wire {
    token.control(line);
    Wire::to(token)
}

fn an_unfit_image_changes_nothing(board: Board) {
    let mut token = Simulator::start(board);
    let good = image(board, |_| {});
    let answer = Wire::unlocked(&token).sealed(begin(&good));
    assert_eq!(answer, Err(Code::NotInUpdateMode));

    let mut wire = plug_in(&mut token, "power-cycle --held");
    let mut damaged = good.clone();
    damaged[5000] ^= 1;
    for (image, code) in [
        (damaged, Code::ImageDamaged),
        (good[..1000].to_vec(), Code::ImageDamaged),
        (image(board, |i| i[BOARD] ^= 1), Code::ImageForOtherBoard),
        (
            image(board, |i| i[VERSION..BOARD].fill(0)),
            Code::ImageOlder,
        ),
    ] {
        stage(&mut wire, &image);
        assert_eq!(wire.sealed(finish()), Err(code));
    }
    assert_eq!(wire.sealed(begin(&[0; 256 << 10])), Err(Code::ImageDamaged));
    wire.sealed(begin(&[0; 8])).unwrap();
    let too_much = Kind::WriteUpdate(blob(&[0; 12]));
    assert_eq!(wire.sealed(too_much), Err(Code::BadRequest));

    let info = plug_in(&mut token, "power-cycle").info();
    assert_eq!(info.firmware.unwrap().hash, hash_of(&good));
}

fn a_power_cut_leaves_the_old_firmware_or_the_new_and_the_same_key(board: Board) {
    let mut token = Simulator::start(board);
    let signer = key(Algorithm::MlDsa44, 1);
    Wire::unlocked(&token).sealed(import("k", &signer)).unwrap();
    let mut installed = image(board, |_| {});
    let mut wire = plug_in(&mut token, "power-cycle --held");

    // The steps: the mark, the mark again, two erases, each word, and retiring the mark.
    let words = installed.len() / 4;
    let cuts = [1, 2, 3, 4, 5, words / 2, 4 + words, 5 + words];
    for (round, cut) in cuts.into_iter().enumerate() {
        let new = image(board, |image| image[VERSION] += round as u8 + 1);
        stage(&mut wire, &new);
        token.control(&format!("cut-power {cut} {round}"));
        let request = wire.seal(finish());
        wire.send(&request);
        while wire.next_frame().is_some() {}
        while token.control("powered") == "true" {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }

        wire = plug_in(&mut token, "plug --held");
        let running = wire.info().firmware.unwrap().hash;
        if cut > 1 || running != hash_of(&installed) {
            assert_eq!(running, hash_of(&new), "cut at step {cut}");
            installed = new;
        }
    }

    wire.hello();
    wire.sealed(unlock(PIN)).unwrap();
    token.control("button auto");
    let signature = contents!(Signature, wire.sealed(sign("k", &MU, &[]))).data;
    assert_eq!(signature, signer.sign_deterministic(&MU).unwrap());
}
