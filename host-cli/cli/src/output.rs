//! Output files, which appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use token_client::provision::backup;
use token_keys::PrivateKey;

use crate::error::{Error, Status};
use crate::{input, interrupt, text};

/// A larger file is not taken for a private key.
const KEY_FILE_LIMIT: usize = 64 << 10;
/// How a backup, a simulated flash and the PINs from `provision` begin.
const OUR_SECRET_FILES: [&[u8]; 3] = [
    backup::MAGIC,
    b"token-sim\0",
    b"{\n  \"format\": \"pqtoken pins\"",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    /// Signatures, public keys, reports: replaces an existing file.
    Public,
    /// Plaintext: mode 0600, and replaces an existing file.
    Private,
    /// Shared secrets, backups: mode 0600, flushed to the disk, and never replaces a file.
    KeyMaterial,
}

/// Write to it, then [`commit`](Self::commit). Dropping it instead leaves the destination as it was.
pub struct Output {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    /// Standard output, a pipe or a device: there is nothing to replace.
    Stream(Box<dyn Write + Send>),
    File(Draft),
}

impl Output {
    /// `-` is standard output. Call this before the work, so that a bad path costs no touch.
    pub fn create(path: &Path, contents: Contents) -> Result<Self, Error> {
        let failed = |cause| Error::write(path, cause);
        if input::is_standard_stream(path) {
            let sink = Sink::Stream(Box::new(io::stdout()));
            return Ok(Self {
                path: "standard output".into(),
                sink,
            });
        }
        let sink = match fs::metadata(path) {
            Ok(existing) if !existing.is_file() || names_a_descriptor(path) => Sink::Stream(
                Box::new(File::options().append(true).open(path).map_err(failed)?),
            ),
            Ok(_) if contents == Contents::KeyMaterial || holds_key_material(path) => {
                return Err(would_overwrite(path));
            }
            // Replace the file that a symbolic link points to, and keep the link.
            Ok(_) => {
                let target = fs::canonicalize(path).map_err(failed)?;
                Sink::File(Draft::begin(target, contents).map_err(failed)?)
            }
            Err(_) => Sink::File(Draft::begin(path.to_owned(), contents).map_err(failed)?),
        };
        Ok(Self {
            path: path.to_owned(),
            sink,
        })
    }

    /// Writes `bytes` and commits.
    pub fn finish(mut self, bytes: &[u8]) -> Result<(), Error> {
        self.write_all(bytes)
            .map_err(|cause| Error::write(&self.path, cause))?;
        self.commit()
    }

    pub fn commit(self) -> Result<(), Error> {
        // Ctrl-C also ends the program that feeds our input, which looks like a complete file.
        if interrupt::requested() {
            return Err(Error::interrupted());
        }
        let result = match self.sink {
            Sink::Stream(mut stream) => stream.flush(),
            Sink::File(draft) => draft.publish(),
        };
        result.map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => would_overwrite(&self.path),
            _ => Error::write(&self.path, cause),
        })
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stream(stream) => stream,
            Sink::File(draft) => draft.file.as_file_mut(),
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// A temporary file beside its destination.
struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
    contents: Contents,
}

impl Draft {
    fn begin(destination: PathBuf, contents: Contents) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".host-cli-");
        #[cfg(unix)]
        if contents == Contents::Public {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let mut unfinished = interrupt::unfinished_files();
        // Only the kind of an error is kept: its text would name the temporary file.
        let file = builder
            .tempfile_in(destination.parent().unwrap_or(Path::new(".")))
            .map_err(|cause| cause.kind())?;
        unfinished.add(file.path());
        Ok(Self {
            file,
            destination,
            contents,
        })
    }

    fn publish(self) -> io::Result<()> {
        if self.contents == Contents::KeyMaterial {
            self.file.as_file().sync_all()?;
        }
        let mut unfinished = interrupt::unfinished_files();
        unfinished.remove(self.file.path());
        match self.contents {
            Contents::KeyMaterial => self.file.persist_noclobber(&self.destination)?,
            Contents::Public | Contents::Private => self.file.persist(&self.destination)?,
        };
        Ok(())
    }
}

/// The shell has opened the file behind such a name, perhaps for appending.
fn names_a_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"]
        .iter()
        .any(|name| path.starts_with(name))
}

fn holds_key_material(path: &Path) -> bool {
    let mut start = [0; 64];
    let is_ours = File::open(path)
        .and_then(|mut file| file.read(&mut start))
        .is_ok()
        && OUR_SECRET_FILES
            .iter()
            .any(|magic| start.starts_with(magic));
    is_ours || holds_private_key(path)
}

fn holds_private_key(path: &Path) -> bool {
    input::read(path, KEY_FILE_LIMIT, "a key file").is_ok_and(|bytes| {
        let text = token_keys::text::decode(&bytes);
        // The markers also cover the keys that we cannot read, such as RSA or encrypted ones.
        text.contains("PRIVATE KEY-----")
            || text.contains("AGE-SECRET-KEY-")
            || PrivateKey::decode(&bytes).is_ok()
    })
}

pub fn would_overwrite(path: &Path) -> Error {
    let message = format!(
        "{} exists, and key material is never overwritten",
        text::path(path)
    );
    Error::new(Status::Usage, "output_exists", message)
        .with_hint("choose another name, or remove the file first")
}
