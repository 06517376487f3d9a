//! The header. The `age` crate writes it, but reads one by parsing it anew after each line, in
//! quadratic time. So it is read here, a stanza at a time.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{BufRead, Read};

use age::secrecy::ExposeSecret;
use age::{EncryptError, Encryptor};
use age_core::format::read::age_stanza;
use age_core::format::{FileKey, Stanza};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use ring::aead::LessSafeKey;
use ring::hkdf::{HKDF_SHA256, Salt};
use ring::hmac::{self, HMAC_SHA256};

use super::stanza::{self, HybridStanza};
use super::{FileError, MAX_RECIPIENTS, payload};
use crate::formats::age_keys;
use crate::{PublicKey, Purpose, SharedSecret};

const MAGIC: &[u8] = b"age-encryption.org/";
const LAST_LINE_START: &[u8] = b"---";
const PASSPHRASE_TAG: &str = "scrypt";
pub(super) const MAX_SIZE: u64 = 2048 * MAX_RECIPIENTS as u64;

/// The header for a new file key, with the payload's nonce after it, and the payload's key.
pub(super) fn create(recipients: &[PublicKey]) -> Result<(Vec<u8>, LessSafeKey), FileError> {
    if !(1..=MAX_RECIPIENTS).contains(&recipients.len()) {
        return Err(FileError::RecipientCount);
    }
    let mut everyone = Everyone::default();
    for key in recipients {
        key.algorithm().require(Purpose::FileEncryption)?;
        let recipient = age_keys::encode_recipient(key).parse();
        everyone
            .recipients
            .push(recipient.expect("the key was checked"));
    }
    let mut bytes = Vec::new();
    Encryptor::with_recipients([&everyone as _].into_iter())
        .expect("hybrid recipients go together")
        .wrap_output(&mut bytes)
        .map_err(FileError::Write)?;
    let file_key = everyone.file_key.take().expect("the file key was wrapped");
    let key = payload::key(&file_key, bytes.last_chunk().expect("a nonce ends it"));
    Ok((bytes, key))
}

pub(super) struct Header {
    stanzas: Vec<HybridStanza>,
    /// All that the MAC covers, which is all that comes before it.
    text: Vec<u8>,
    mac: Vec<u8>,
    nonce: [u8; payload::NONCE_SIZE],
}

impl Header {
    pub fn read(input: &mut impl BufRead) -> Result<Self, FileError> {
        let (text, mac) = read_text_and_mac(input)?;
        let stanzas = hybrid_stanzas(&text)?;
        let mut nonce = [0; payload::NONCE_SIZE];
        input
            .read_exact(&mut nonce)
            .map_err(FileError::from_input)?;
        Ok(Self {
            stanzas,
            text,
            mac,
            nonce,
        })
    }

    pub fn ciphertexts(&self) -> impl Iterator<Item = &[u8]> {
        self.stanzas.iter().map(|stanza| &stanza.ciphertext[..])
    }

    /// The payload's key, once a secret has opened its stanza and the header's MAC has been checked.
    pub fn unlock(&self, secrets: &[SharedSecret]) -> Result<LessSafeKey, FileError> {
        let mut attempts = self.stanzas.iter().zip(secrets);
        let file_key = attempts.find_map(|(stanza, secret)| stanza.open(secret));
        let file_key = file_key.ok_or(FileError::OtherKey)?;
        let secret = Salt::new(HKDF_SHA256, b"").extract(file_key.expose_secret());
        let mac_key = secret.expand(&[b"header"], HMAC_SHA256);
        let mac_key = mac_key.expect("a key is a short output").into();
        hmac::verify(&mac_key, &self.text, &self.mac)
            .map_err(|_| FileError::damaged("its header fails authentication"))?;
        Ok(payload::key(&file_key, &self.nonce))
    }
}

fn malformed() -> FileError {
    FileError::damaged("its header is malformed")
}

fn read_text_and_mac(input: &mut impl BufRead) -> Result<(Vec<u8>, Vec<u8>), FileError> {
    let mut input = input.take(MAX_SIZE);
    let mut text = Vec::new();
    loop {
        let start = text.len();
        input
            .read_until(b'\n', &mut text)
            .map_err(FileError::from_input)?;
        match text[start..].strip_suffix(b"\n") {
            _ if !text.starts_with(MAGIC) => return Err(FileError::NotAge),
            None if input.limit() == 0 => return Err(FileError::HeaderTooLong),
            None => return Err(FileError::damaged("it ends within its header")),
            Some([.., b'\r']) => return Err(FileError::damaged("its LFs were turned into CRLF")),
            Some(line) => {
                if let Some(rest) = line.strip_prefix(LAST_LINE_START) {
                    let mac = rest.strip_prefix(b" ").ok_or_else(malformed)?;
                    let mac = BASE64_STANDARD_NO_PAD
                        .decode(mac)
                        .map_err(|_| malformed())?;
                    text.truncate(start + LAST_LINE_START.len());
                    return Ok((text, mac));
                }
            }
        }
    }
}

/// At least one. Stanzas of other types are for other keys, and need only be well-formed.
fn hybrid_stanzas(text: &[u8]) -> Result<Vec<HybridStanza>, FileError> {
    let rest = text[MAGIC.len()..].strip_prefix(b"v1\n");
    let mut rest = rest.ok_or_else(|| FileError::damaged("its version is not v1"))?;
    let mut all = Vec::new();
    while rest != LAST_LINE_START {
        let (after, stanza) = age_stanza(rest).map_err(|_| malformed())?;
        all.push(stanza);
        rest = after;
    }
    // A passphrase must be a file's only recipient.
    match (all.len(), all.iter().any(|it| it.tag == PASSPHRASE_TAG)) {
        (1, true) => return Err(FileError::Passphrase),
        (0, _) | (_, true) => return Err(malformed()),
        _ => all.retain(|it| it.tag == stanza::TAG),
    }
    match all.len() {
        0 => Err(FileError::OtherKeyTypes),
        1..=MAX_RECIPIENTS => {
            let stanzas: Option<_> = all.iter().map(HybridStanza::parse).collect();
            stanzas.ok_or_else(|| FileError::damaged("a recipient's stanza is malformed"))
        }
        _ => Err(FileError::HeaderTooLong),
    }
}

/// Wraps the file key for each recipient, and keeps it, which the crate shows to nobody else.
#[derive(Default)]
struct Everyone {
    recipients: Vec<age::pq::Recipient>,
    file_key: RefCell<Option<FileKey>>,
}

impl age::Recipient for Everyone {
    fn wrap_file_key(&self, key: &FileKey) -> Result<(Vec<Stanza>, HashSet<String>), EncryptError> {
        let copy = FileKey::init_with_mut(|bytes| *bytes = *key.expose_secret());
        self.file_key.replace(Some(copy));
        let mut stanzas = Vec::new();
        for recipient in &self.recipients {
            stanzas.extend(recipient.wrap_file_key(key)?.0);
        }
        // Labels only keep recipients of different strength apart, and these are all alike.
        Ok((stanzas, HashSet::new()))
    }
}
