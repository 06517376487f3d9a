use std::io::{self, Read};

use fastrand::Rng;
use token_keys::age_file::{self, Encoding, EncryptedFile, FileError, MAX_RECIPIENTS};
use token_keys::{Algorithm, PrivateKey, PublicKey};

use crate::{assert_refused, bytes, flipped, key, utf16};

const CHUNK: usize = 64 * 1024;
const SEALED_CHUNK: usize = CHUNK + 16;

fn hybrid(seed: u8) -> PrivateKey {
    key(Algorithm::MlKem768X25519, seed)
}

fn encrypt(recipients: &[PublicKey], encoding: Encoding, plaintext: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    age_file::encrypt(recipients, encoding, plaintext, &mut file).unwrap();
    file
}

fn encrypt_to(key: &PrivateKey, plaintext: &[u8]) -> Vec<u8> {
    encrypt(&[key.public_key().clone()], Encoding::Binary, plaintext)
}

fn decrypt(key: &PrivateKey, file: impl Read) -> Result<Vec<u8>, FileError> {
    let file = EncryptedFile::open(file)?;
    let secrets: Vec<_> = file
        .ciphertexts()
        .map(|c| key.decapsulate(c).unwrap())
        .collect();
    let mut plaintext = Vec::new();
    file.decrypt(&secrets, &mut plaintext).map(|()| plaintext)
}

#[test]
fn our_payload_and_the_age_crates_agree_at_every_boundary() {
    use age::secrecy::ExposeSecret;
    let identity = age::pq::Identity::generate();
    let key = PrivateKey::decode(identity.to_string().expose_secret().as_bytes()).unwrap();
    let data = bytes(33 * CHUNK, &mut Rng::with_seed(1));
    let boundaries = [1, CHUNK, 2 * CHUNK, 8 * CHUNK, 32 * CHUNK];
    for size in boundaries.into_iter().flat_map(|size| size - 1..=size + 1) {
        let plaintext = &data[..size];
        assert!(age::decrypt(&identity, &encrypt_to(&key, plaintext)).unwrap() == plaintext);
        let theirs = age::encrypt(&identity.to_public(), plaintext).unwrap();
        assert!(decrypt(&key, &theirs[..]).unwrap() == plaintext);
    }
}

#[test]
fn no_changed_or_shortened_file_decrypts() {
    let key = hybrid(1);
    let file = encrypt_to(&key, b"a short note");
    for index in (0..file.len()).filter(|index| index % 13 == 0 || index + 150 > file.len()) {
        assert!(
            decrypt(&key, &flipped(&file, index)[..]).is_err(),
            "byte {index}"
        );
        assert!(decrypt(&key, &file[..index]).is_err(), "{index} bytes");
    }
}

#[test]
fn whole_chunks_cannot_be_dropped_swapped_or_added() {
    let key = hybrid(1);
    let file = encrypt_to(&key, &vec![0; 3 * CHUNK]);
    let (header, payload) = file.split_at(file.len() - 3 * SEALED_CHUNK);
    let chunks: Vec<_> = payload.chunks(SEALED_CHUNK).collect();
    for order in [&[][..], &[0, 1], &[0, 2], &[1, 0, 2], &[0, 1, 2, 2]] {
        let payload = order.iter().flat_map(|&index| chunks[index]);
        let changed: Vec<u8> = header.iter().chain(payload).copied().collect();
        assert_refused(
            decrypt(&key, &changed[..]).map(drop),
            "changed or cut short",
        );
    }
}

#[test]
fn the_last_of_the_most_recipients_can_decrypt_and_a_stranger_cannot() {
    let mut recipients = vec![hybrid(1).public_key().clone(); MAX_RECIPIENTS - 1];
    recipients.push(hybrid(2).public_key().clone());
    let file = encrypt(&recipients, Encoding::Binary, b"hi");
    assert_eq!(decrypt(&hybrid(2), &file[..]).unwrap(), b"hi");
    assert_refused(decrypt(&hybrid(3), &file[..]), "another key");

    recipients.push(hybrid(3).public_key().clone());
    assert_refused(
        age_file::encrypt(&recipients, Encoding::Binary, io::empty(), io::sink()),
        "1 to 256",
    );
}

#[test]
fn armour_survives_an_editor() {
    let key = hybrid(1);
    let file = encrypt(&[key.public_key().clone()], Encoding::Armored, b"hi");
    let text = String::from_utf8(file).unwrap();
    for resaved in [
        text.replace('\n', "\r\n"),
        format!("\u{feff}\n{text}\n\n"),
        text.trim_end().into(),
    ] {
        assert_eq!(decrypt(&key, resaved.as_bytes()).unwrap(), b"hi");
    }
}

#[test]
fn a_change_that_age_refuses_too_is_named() {
    let key = hybrid(1);
    let file = encrypt(&[key.public_key().clone()], Encoding::Armored, b"hi");
    let text = String::from_utf8(file).unwrap();
    for (resaved, words) in [
        (text.replace('\n', " \n"), "spaces at the ends of lines"),
        (text.replace('\n', "\r"), "end in CR"),
        (text.replace("\n-----END", " \n-----END"), "extra spaces"),
        (text.replace('\n', "\n\n"), "blank"),
        ("age-encryption.org/v1\r\n".into(), "CRLF"),
    ] {
        assert_refused(decrypt(&key, resaved.as_bytes()), words);
    }
    assert_refused(decrypt(&key, &utf16(&text)[..]), "UTF-16");
    assert_refused(
        decrypt(&key, text.as_bytes().chain(io::repeat(b'\n'))),
        "too much white space",
    );
}

/// The header's first line, its one stanza, and all that follows.
fn split_header(file: &[u8]) -> [&[u8]; 3] {
    let sizes: Vec<_> = file
        .split_inclusive(|&byte| byte == b'\n')
        .map(<[u8]>::len)
        .collect();
    let (version, rest) = file.split_at(sizes[0]);
    let (stanza, rest) = rest.split_at(sizes[1] + sizes[2]);
    [version, stanza, rest]
}

#[test]
fn each_kind_of_header_that_is_not_for_us_is_named() {
    let key = hybrid(1);
    let file = encrypt_to(&key, b"hi");
    let [version, ours, rest] = split_header(&file);
    let end = format!("--- {}\n{}", "A".repeat(43), "n".repeat(32));
    let (end, scrypt) = (end.as_bytes(), b"-> scrypt salt 18\nAAAA\n");
    let headers: [(&[&[u8]], _); 8] = [
        (&[b"age-encryption.org/v2\n", ours, rest], "not v1"),
        (&[version, end], "header is malformed"),
        (&[version, scrypt, end], "passphrase"),
        (&[version, scrypt, ours, rest], "header is malformed"),
        (&[version, b"-> X25519 share\nAAAA\n", end], "other types"),
        (
            &[version, b"-> mlkem768x25519 AAAA\n\n", end],
            "stanza is malformed",
        ),
        (
            &[version, b"-> added\n\n", ours, rest],
            "header fails authentication",
        ),
        (
            &[version, &ours.repeat(MAX_RECIPIENTS + 1), rest],
            "header is too long",
        ),
    ];
    for (parts, words) in headers {
        assert_refused(decrypt(&key, &parts.concat()[..]), words);
    }
}

/// Parsing the header anew after each of these would take many minutes.
#[test]
fn ours_is_found_among_as_many_stanzas_as_fit() {
    let file = encrypt_to(&hybrid(1), b"hi");
    let [version, ours, rest] = split_header(&file);
    let crowded = [version, &b"-> a\n\n".repeat(85_000), ours, rest].concat();
    assert_eq!(
        EncryptedFile::open(&crowded[..])
            .unwrap()
            .ciphertexts()
            .count(),
        1
    );
}

#[test]
fn endless_input_is_refused() {
    let starts: [(&[u8], _, _); 4] = [
        (b"", 0, "not an age file"),
        (b"age-encryption.org/v1\n", b'a', "header is too long"),
        (b"age-encryption.org/v1\n", b'\n', "header is too long"),
        (b"-----BEGIN AGE ENCRYPTED FILE-----\n", b'a', "too long"),
    ];
    for (start, filler, words) in starts {
        assert_refused(decrypt(&hybrid(1), start.chain(io::repeat(filler))), words);
    }
}

#[test]
fn a_failing_output_stops_endless_input() {
    let (recipients, mut small) = ([hybrid(1).public_key().clone()], [0; 4096]);
    let result = age_file::encrypt(&recipients, Encoding::Binary, io::repeat(0), &mut small[..]);
    assert!(matches!(result, Err(FileError::Write(_))));
}
