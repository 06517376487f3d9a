//! Files that are read whole, each under a limit.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use zeroize::Zeroizing;

const FIRST_BUFFER_SIZE: usize = 16 << 10;

/// Fails with [`ErrorKind::FileTooLarge`] if there are more than `limit` bytes.
pub fn read(path: &Path, limit: usize) -> io::Result<Zeroizing<Vec<u8>>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit as u64 {
        return Err(too_large(limit));
    }
    read_from(file, limit)
}

/// As [`read`], for a stream.
pub fn read_from(mut reader: impl Read, limit: usize) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(Vec::new());
    loop {
        // A vector that grew by itself would leave copies of a secret behind.
        let room = (4 * bytes.len()).max(FIRST_BUFFER_SIZE).min(limit + 1);
        let mut larger = Zeroizing::new(Vec::with_capacity(room));
        larger.extend_from_slice(&bytes);
        bytes = larger;
        let wanted = (room - bytes.len()) as u64;
        reader.by_ref().take(wanted).read_to_end(&mut bytes)?;
        if bytes.len() > limit {
            return Err(too_large(limit));
        }
        if bytes.len() < room {
            return Ok(bytes);
        }
    }
}

fn too_large(limit: usize) -> io::Error {
    let message = format!("it is over the limit of {limit} bytes");
    io::Error::new(ErrorKind::FileTooLarge, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_arrives_whole_up_to_the_limit_and_is_refused_past_it() {
        let stream: Vec<_> = (0..=u8::MAX).cycle().take(100_001).collect();
        for length in [0, 1, FIRST_BUFFER_SIZE, FIRST_BUFFER_SIZE + 1, 100_000] {
            for limit in [length, 100_000] {
                let bytes = read_from(&stream[..length], limit).unwrap();
                assert_eq!(*bytes, stream[..length]);
            }
            let refusal = read_from(&stream[..=length], length).unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::FileTooLarge);
        }
    }
}
