//! Ctrl-C and termination: cancel what the token is doing, and leave no partial file.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, process, thread};

use crate::error::Status;

/// Time for the command to tell the token, and return by itself. One that is blocked on its input
/// cannot, and is ended.
const GRACE: Duration = Duration::from_millis(400);

static REQUESTED: AtomicBool = AtomicBool::new(false);
static UNFINISHED_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn install_handler() {
    ctrlc::set_handler(|| {
        REQUESTED.store(true, Ordering::Relaxed);
        thread::sleep(GRACE);
        // Held until the process ends, so that no other file is begun.
        let files = unfinished_files();
        for file in files.0.iter() {
            let _ = fs::remove_file(file);
        }
        process::exit(Status::Interrupted as i32);
    })
    .expect("the handler is installed once");
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// The files to remove on an interruption. The handler waits while this is held.
pub struct UnfinishedFiles(MutexGuard<'static, Vec<PathBuf>>);

pub fn unfinished_files() -> UnfinishedFiles {
    UnfinishedFiles(
        UNFINISHED_FILES
            .lock()
            .unwrap_or_else(PoisonError::into_inner),
    )
}

impl UnfinishedFiles {
    pub fn add(&mut self, path: &Path) {
        self.0.push(path.to_owned());
    }

    pub fn remove(&mut self, path: &Path) {
        self.0.retain(|file| file != path);
    }
}
