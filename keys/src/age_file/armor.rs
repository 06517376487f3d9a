//! Reads an age file that may be armoured. Like age, it takes lines only as they were written, or
//! with CRLF.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use age::armor::{ArmoredReadError, ArmoredReader};

use super::FileError;

const BEGIN_LINE: &[u8] = b"-----BEGIN AGE ENCRYPTED FILE-----";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// For one line of armour, and for the white space before the first and after the last.
const MAX_RUN_SIZE: usize = 1024;

pub(super) fn remove<'a>(mut input: impl Read + 'a) -> Result<Box<dyn BufRead + 'a>, FileError> {
    let mut head = Vec::new();
    let read = input
        .by_ref()
        .take((MAX_RUN_SIZE + 2 * BEGIN_LINE.len()) as u64)
        .read_to_end(&mut head);
    read.map_err(FileError::Read)?;
    let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&head);
    let text = text.trim_ascii_start();
    let change = match text.strip_prefix(BEGIN_LINE) {
        None if text.starts_with(b"\xff\xfe-\0") => "it was saved as UTF-16",
        None => return Ok(Box::new(BufReader::new(Cursor::new(head).chain(input)))),
        Some([b' ' | b'\t', ..]) => "its armour has spaces at the ends of lines",
        Some([b'\r', next, ..]) if *next != b'\n' => "its armour's lines end in CR, not LF",
        Some(_) => {
            return Ok(Box::new(ArmoredReader::new(ShortRuns {
                input: Cursor::new(text.to_vec()).chain(input),
                line_size: 0,
                blank_size: 0,
            })));
        }
    };
    Err(FileError::damaged(change))
}

/// The library blames the padding for most lines of the wrong length.
pub(super) fn explain(cause: &io::Error) -> String {
    use ArmoredReadError::{MissingPadding, NotWrappedAt64Chars, ShortLineInMiddle};
    match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(MissingPadding | NotWrappedAt64Chars | ShortLineInMiddle) => {
            "a line of its armour is missing, blank, rewrapped or has extra spaces".into()
        }
        _ => cause.to_string(),
    }
}

/// Fails on an endless line, which the library would gather in memory, and on endless white space,
/// which it would skip for ever.
struct ShortRuns<R> {
    input: R,
    line_size: usize,
    blank_size: usize,
}

impl<R: Read> Read for ShortRuns<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        let backwards = || buffer[..count].iter().rev();
        let line = backwards().position(|&byte| byte == b'\n');
        let blank = backwards().position(|byte| !byte.is_ascii_whitespace());
        self.line_size = line.unwrap_or(self.line_size + count);
        self.blank_size = blank.unwrap_or(self.blank_size + count);
        let message = if self.line_size > MAX_RUN_SIZE {
            "a line of its armour is too long"
        } else if self.blank_size > MAX_RUN_SIZE {
            "its armour has too much white space"
        } else {
            return Ok(count);
        };
        Err(io::Error::new(io::ErrorKind::InvalidData, message))
    }
}
