//! Where a file's signatures lie.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::console::Console;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The bare FIPS 204 signature, in FILE.sig
    Raw,
    /// A detached CMS signature with the certificate inside, in FILE.p7s
    Cms,
}

impl Format {
    /// Beside the file, or else in `folder`.
    pub fn signature_of(self, file: &Path, folder: Option<&Path>) -> PathBuf {
        let name = match folder {
            Some(folder) => folder.join(file.file_name().unwrap_or_default()),
            None => file.to_owned(),
        };
        name.with_added_extension(match self {
            Self::Raw => "sig",
            Self::Cms => "p7s",
        })
    }
}

/// Takes out each file that is a signature of one that stays, as `dist/*` matches both.
pub fn take_signatures(
    console: &Console,
    files: &mut Vec<PathBuf>,
    folder: Option<&Path>,
) -> HashSet<PathBuf> {
    let signatures_of =
        |file: &PathBuf| [Format::Raw, Format::Cms].map(|it| it.signature_of(file, folder));
    let of_any: HashSet<_> = files.iter().flat_map(signatures_of).collect();
    let staying = files.iter().filter(|file| !of_any.contains(*file));
    let of_staying: HashSet<_> = staying.flat_map(signatures_of).collect();
    let taken: HashSet<_> = files
        .extract_if(.., |file| of_staying.contains(file))
        .collect();
    if !taken.is_empty() {
        let message = "A file named after another, with .sig or .p7s, is taken as its signature.";
        console.note("signatures_named", message);
    }
    taken
}
