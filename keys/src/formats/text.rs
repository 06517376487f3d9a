//! Text files as editors and shells save them.

use zeroize::Zeroizing;

/// Decodes UTF-8, or the UTF-16 that a byte order mark announces, and drops the mark.
pub fn decode(file: &[u8]) -> Zeroizing<String> {
    Zeroizing::new(encoding_rs::UTF_8.decode(file).0.into_owned())
}

/// Each line with its number, whether it ends in LF, CRLF or CR.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// The trimmed lines that are neither blank nor `#` comments, each with its number.
pub(crate) fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    numbered_lines(text)
        .map(|(number, line)| (number, line.trim()))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}
