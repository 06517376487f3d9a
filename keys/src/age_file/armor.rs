//! Reads an age file that may be armoured.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use age::armor::ArmoredReader;

const BEGIN_LINE: &[u8] = b"-----BEGIN AGE ENCRYPTED FILE-----";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// For one line of armour, and for the white space before the first.
const MAX_LINE_SIZE: usize = 1024;

pub(super) fn remove<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn BufRead + 'a>> {
    let mut head = Vec::new();
    input
        .by_ref()
        .take(MAX_LINE_SIZE as u64)
        .read_to_end(&mut head)?;
    let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&head);
    let text = text.trim_ascii_start();
    if !text.starts_with(BEGIN_LINE) {
        return Ok(Box::new(BufReader::new(Cursor::new(head).chain(input))));
    }
    let input = Cursor::new(text.to_vec()).chain(input);
    Ok(Box::new(ArmoredReader::new(ShortLines {
        input,
        column: 0,
    })))
}

/// Fails on an endless line, which the library would gather in memory.
struct ShortLines<R> {
    input: R,
    column: usize,
}

impl<R: Read> Read for ShortLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        let after_newline = buffer[..count].iter().rev().position(|&byte| byte == b'\n');
        self.column = after_newline.unwrap_or(self.column + count);
        if self.column > MAX_LINE_SIZE {
            let message = "a line of its armour is too long";
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
        Ok(count)
    }
}
