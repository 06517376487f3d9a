//! The payload: 64 KiB chunks under ChaCha20-Poly1305, numbered, with the last one marked.
//!
//! The `age` crate's own stream copies and wipes every chunk, and runs at under half the speed of
//! stock age. This one works in place on `ring`, while a second thread writes.

use std::io::{self, BufRead, Write};
use std::sync::mpsc;
use std::thread;

use age::secrecy::ExposeSecret;
use age_core::format::FileKey;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, MAX_TAG_LEN, NONCE_LEN, Nonce};
use ring::hkdf::{HKDF_SHA256, Salt};
use zeroize::Zeroizing;

use super::FileError;

pub(super) const NONCE_SIZE: usize = 16;
const CHUNK_SIZE: usize = 64 * 1024;
const SEALED_CHUNK_SIZE: usize = CHUNK_SIZE + MAX_TAG_LEN;
/// Enough to make the hand-over between threads rare, and few enough to stay in the cache.
const CHUNKS_PER_BUFFER: usize = 8;
const BUFFERS: usize = 3;

pub(super) fn key(file_key: &FileKey, nonce: &[u8; NONCE_SIZE]) -> LessSafeKey {
    let secret = Salt::new(HKDF_SHA256, nonce).extract(file_key.expose_secret());
    let key = secret.expand(&[b"payload"], &CHACHA20_POLY1305);
    LessSafeKey::new(key.expect("a key is a short output").into())
}

pub(super) fn seal(
    key: &LessSafeKey,
    input: impl BufRead,
    output: &mut (dyn Write + Send),
) -> Result<(), FileError> {
    convert(input, output, CHUNK_SIZE, |chunk, room| {
        let (text, rest) = room.split_at_mut(chunk.size);
        let tag = key.seal_in_place_separate_tag(chunk.nonce(), Aad::empty(), text);
        rest[..MAX_TAG_LEN].copy_from_slice(tag.expect("a chunk is short").as_ref());
        Ok(chunk.size + MAX_TAG_LEN)
    })
}

pub(super) fn open(
    key: &LessSafeKey,
    input: impl BufRead,
    output: &mut (dyn Write + Send),
) -> Result<(), FileError> {
    convert(input, output, SEALED_CHUNK_SIZE, |chunk, room| {
        match key.open_in_place(chunk.nonce(), Aad::empty(), &mut room[..chunk.size]) {
            Ok([]) if chunk.number > 0 => Err(FileError::damaged("its last chunk is empty")),
            Ok(text) => Ok(text.len()),
            Err(_) => Err(FileError::damaged("its contents fail authentication")),
        }
    })
}

struct Chunk {
    number: u64,
    size: usize,
    is_last: bool,
}

impl Chunk {
    /// Fills `room`, unless the input ends first.
    fn read(input: &mut impl BufRead, number: u64, room: &mut [u8]) -> io::Result<Self> {
        let mut size = 0;
        while size < room.len() {
            match input.read(&mut room[size..]) {
                Ok(0) => break,
                Ok(count) => size += count,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        let is_last = size < room.len() || input.fill_buf()?.is_empty();
        Ok(Self {
            number,
            size,
            is_last,
        })
    }

    /// An 11-byte big-endian counter, then the mark of the last chunk.
    fn nonce(&self) -> Nonce {
        let mut nonce = [0; NONCE_LEN];
        nonce[3..11].copy_from_slice(&self.number.to_be_bytes());
        nonce[11] = self.is_last.into();
        Nonce::assume_unique_for_key(nonce)
    }
}

/// Passes each chunk through `in_place`, which has room for a sealed chunk and returns the new size.
fn convert(
    mut input: impl BufRead,
    output: &mut (dyn Write + Send),
    chunk_size: usize,
    in_place: impl Fn(&Chunk, &mut [u8]) -> Result<usize, FileError>,
) -> Result<(), FileError> {
    let mut number = 0;
    write_behind(output, |buffer| {
        let mut filled = 0;
        for _ in 0..CHUNKS_PER_BUFFER {
            let room = &mut buffer[filled..];
            let chunk = Chunk::read(&mut input, number, &mut room[..chunk_size]);
            let chunk = chunk.map_err(FileError::from_input)?;
            filled += in_place(&chunk, room)?;
            number += 1;
            if chunk.is_last {
                return Ok((filled, true));
            }
        }
        Ok((filled, false))
    })
}

/// Writes each buffer while `fill` works on the next. `fill` returns the size, and whether it is done.
fn write_behind(
    output: &mut (dyn Write + Send),
    mut fill: impl FnMut(&mut [u8]) -> Result<(usize, bool), FileError>,
) -> Result<(), FileError> {
    let (to_writer, full) = mpsc::channel::<(Zeroizing<Vec<u8>>, usize)>();
    let (to_filler, written) = mpsc::channel();
    thread::scope(|scope| {
        let writer = scope.spawn(move || {
            for (buffer, size) in full {
                output.write_all(&buffer[..size])?;
                // This fails only once the filler needs no more buffers.
                let _ = to_filler.send(buffer);
            }
            Ok(())
        });
        let new =
            (0..BUFFERS).map(|_| Zeroizing::new(vec![0; CHUNKS_PER_BUFFER * SEALED_CHUNK_SIZE]));
        // Dropping the sender, on an early return too, lets the writer end.
        let to_writer = to_writer;
        for mut buffer in new.chain(written) {
            let (size, is_done) = fill(&mut buffer)?;
            if to_writer.send((buffer, size)).is_err() || is_done {
                break;
            }
        }
        drop(to_writer);
        writer
            .join()
            .expect("writing does not panic")
            .map_err(FileError::Write)
    })
}
