//! Why the simulator stops, and with which exit status.

use std::io;
use std::path::{Path, PathBuf};

use crate::cpu::Fault;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the constant-time check failed:\n{0}")]
    NotConstantTime(String),
    #[error("main returned {0}")]
    ProgramFailed(i32),
    #[error("{0}")]
    Input(String),
    #[error("{path}: {source}")]
    File { path: PathBuf, source: io::Error },
    #[error(transparent)]
    System(#[from] io::Error),
    #[error("fault in {place}: {fault}")]
    Fault { fault: Fault, place: String },
    #[error("{0} is in use by another simulator; close that one, or pass --wait")]
    FlashInUse(PathBuf),
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::File {
            path: path.into(),
            source,
        }
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::NotConstantTime(_) | Self::ProgramFailed(_) => 1,
            Self::Input(_) | Self::File { .. } | Self::System(_) => 2,
            Self::Fault { .. } => 3,
            Self::FlashInUse(_) => 4,
        }
    }
}
