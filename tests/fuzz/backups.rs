//! Backups, and the other files that looking after a token takes: attestations and firmware images.

use sha3::{Digest, Sha3_256};
use token_client::provision::attest::Attestation;
use token_client::provision::backup::{self, Backup};
use token_client::provision::{Firmware, Image};
use token_keys::x509::Time;

use crate::Result;
use crate::key_files::ROOT;

/// A backup, but for the digest at its end: a header that counts two entries, those, and a
/// certificate.
pub fn unfinished_backup() -> Vec<u8> {
    let header = [&b"PQBK\x01\x04\x02\x00"[..], &[0; 32]].concat();
    let mut file = [backup::MAGIC, &[1]].concat();
    for piece in [&header[..], b"one", b"two", ROOT.as_der()] {
        file.extend((piece.len() as u16).to_le_bytes());
        file.extend(piece);
    }
    file
}

pub fn with_digest(file: &[u8]) -> Vec<u8> {
    [file, &Sha3_256::digest(file)].concat()
}

pub fn samples() -> Result<Vec<Vec<u8>>> {
    Backup::decode(&with_digest(&unfinished_backup()))?;
    Ok(vec![
        unfinished_backup(),
        crate::replies::attestation().to_json().to_string().into(),
        small_elf(),
    ])
}

/// The two segments of an image, of which the second has only its header.
fn small_elf() -> Vec<u8> {
    let firmware = Image::carried(Default::default()).firmware;
    let header = [2 | 40 << 16, 1, 0, 52, 0, 0, 52 | 32 << 16, 2, 0];
    let boot = [1, 116, 0, 0x0800_0000, 4, 4, 0, 4];
    let rest = [1, 116, 0, 0x0802_0000, 256, 256, 0, 4];
    let mut elf = b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    let words = header.into_iter().chain(boot).chain(rest);
    elf.extend(words.flat_map(u32::to_le_bytes));
    elf.extend(&firmware.as_bytes()[..256]);
    elf
}

pub fn try_input(file: &[u8]) {
    assert!(Backup::decode(file).is_err());
    // No fuzzer would find the digest.
    let finished = with_digest(file);
    if let Ok(backup) = Backup::decode(&finished) {
        assert_eq!(backup.encode(), finished);
    }
    if let Ok(attestation) = Attestation::decode(file)
        && let Ok(statement) = attestation.check(&[], std::slice::from_ref(&ROOT), Time::now())
    {
        assert_eq!(statement.key, *crate::replies::SIGNING_KEY);
    }
    assert!(Image::from_elf(file).is_err());
    assert!(Firmware::new(file.into()).is_err());
}
