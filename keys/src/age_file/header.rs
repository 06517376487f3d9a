//! The header, which the `age` crate writes, parses and authenticates. The crate shows stanzas and
//! file keys only to its `Identity` and `Recipient` traits, hence the small adapters here.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{BufRead, Read};

use age::secrecy::ExposeSecret;
use age::{DecryptError, Decryptor, EncryptError, Encryptor};
use age_core::format::{FileKey, Stanza};
use ring::aead::LessSafeKey;

use super::stanza::{self, HybridStanza};
use super::{FileError, MAX_RECIPIENTS, payload};
use crate::formats::age_keys;
use crate::{PublicKey, Purpose, SharedSecret};

const MAGIC: &[u8] = b"age-encryption.org/";
const LAST_LINE_START: &[u8] = b"---";
/// The crate parses the header anew after each line, so both its size and its lines are limited.
const MAX_SIZE: u64 = 2048 * MAX_RECIPIENTS as u64;
const MAX_LINES: usize = 4 * MAX_RECIPIENTS;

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
    let key = payload_key(&file_key, &bytes);
    Ok((bytes, key))
}

pub(super) struct Header {
    /// With the payload's nonce at the end.
    bytes: Vec<u8>,
    stanzas: Vec<HybridStanza>,
}

impl Header {
    pub fn read(input: &mut impl BufRead) -> Result<Self, FileError> {
        let bytes = read_bytes(input)?;
        let decryptor = parse(&bytes)?;
        if decryptor.is_scrypt() {
            return Err(FileError::Passphrase);
        }
        let collector = Collector::default();
        // The collector opens nothing, so the result is always "no matching keys".
        let _ = decryptor.decrypt([&collector as _].into_iter());
        let stanzas: Vec<_> = collector.0.take().into_iter().collect::<Result<_, _>>()?;
        match stanzas.len() {
            0 => Err(FileError::OtherKeyTypes),
            1..=MAX_RECIPIENTS => Ok(Self { bytes, stanzas }),
            _ => Err(FileError::HeaderTooLong),
        }
    }

    pub fn ciphertexts(&self) -> impl Iterator<Item = &[u8]> {
        self.stanzas.iter().map(|stanza| &stanza.ciphertext[..])
    }

    /// The payload's key, once a secret has opened its stanza and the header's MAC has been checked.
    pub fn unlock(&self, secrets: &[SharedSecret]) -> Result<LessSafeKey, FileError> {
        let mut attempts = self.stanzas.iter().zip(secrets);
        let file_key = attempts.find_map(|(stanza, secret)| stanza.open(secret));
        let known = Known(file_key.ok_or(FileError::OtherKey)?);
        parse(&self.bytes)?
            .decrypt([&known as _].into_iter())
            .map_err(|_| FileError::damaged("its header fails authentication"))?;
        Ok(payload_key(&known.0, &self.bytes))
    }
}

fn read_bytes(input: &mut impl BufRead) -> Result<Vec<u8>, FileError> {
    let mut input = input.take(MAX_SIZE);
    let mut bytes = Vec::new();
    for _ in 0..MAX_LINES {
        let start = bytes.len();
        let count = input
            .read_until(b'\n', &mut bytes)
            .map_err(FileError::from_input)?;
        if !bytes.starts_with(MAGIC) {
            return Err(FileError::NotAge);
        }
        if bytes[start..].starts_with(LAST_LINE_START) {
            let mut nonce = [0; payload::NONCE_SIZE];
            input
                .read_exact(&mut nonce)
                .map_err(FileError::from_input)?;
            bytes.extend(nonce);
            return Ok(bytes);
        }
        if count == 0 && input.limit() > 0 {
            return Err(FileError::damaged("it ends within its header"));
        }
    }
    Err(FileError::HeaderTooLong)
}

fn parse(bytes: &[u8]) -> Result<Decryptor<&[u8]>, FileError> {
    Decryptor::new_buffered(bytes).map_err(|cause| match cause {
        DecryptError::UnknownFormat => FileError::damaged("its version is not v1"),
        _ => FileError::damaged("its header is malformed"),
    })
}

fn payload_key(file_key: &FileKey, header_and_nonce: &[u8]) -> LessSafeKey {
    let nonce = header_and_nonce.last_chunk().expect("a nonce ends it");
    payload::key(file_key, nonce)
}

fn copy(file_key: &FileKey) -> FileKey {
    FileKey::init_with_mut(|bytes| *bytes = *file_key.expose_secret())
}

/// Wraps the file key for each recipient, and keeps it.
#[derive(Default)]
struct Everyone {
    recipients: Vec<age::pq::Recipient>,
    file_key: RefCell<Option<FileKey>>,
}

impl age::Recipient for Everyone {
    fn wrap_file_key(&self, key: &FileKey) -> Result<(Vec<Stanza>, HashSet<String>), EncryptError> {
        self.file_key.replace(Some(copy(key)));
        let mut stanzas = Vec::new();
        for recipient in &self.recipients {
            stanzas.extend(recipient.wrap_file_key(key)?.0);
        }
        // Labels only keep recipients of different strength apart, and these are all alike.
        Ok((stanzas, HashSet::new()))
    }
}

/// Gathers the hybrid stanzas.
#[derive(Default)]
struct Collector(RefCell<Vec<Result<HybridStanza, FileError>>>);

impl age::Identity for Collector {
    fn unwrap_stanza(&self, stanza: &Stanza) -> Option<Result<FileKey, DecryptError>> {
        if stanza.tag == stanza::TAG {
            let malformed = || FileError::damaged("a recipient's stanza is malformed");
            let parsed = HybridStanza::parse(stanza).ok_or_else(malformed);
            self.0.borrow_mut().push(parsed);
        }
        None
    }
}

/// Supplies a file key that is already unwrapped.
struct Known(FileKey);

impl age::Identity for Known {
    fn unwrap_stanza(&self, _: &Stanza) -> Option<Result<FileKey, DecryptError>> {
        Some(Ok(copy(&self.0)))
    }
}
