//! Ctrl-C and termination: cancel what the token is doing, and leave no partial file.

use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use signal_hook::consts::{SIGINT, SIGTERM};

/// Time for the command to tell the token, and return by itself. One that is blocked on its input
/// cannot, and is ended.
const GRACE: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(100);

/// The signal, or 0. The handler itself sets it, so it is set before any of the signal's effects on
/// a pipeline can be seen.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static UNFINISHED_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn install_handler() {
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
        signal_hook::flag::register_usize(signal, SIGNAL.clone(), signal as usize)
            .expect("these signals can be handled");
    }
    // A write past the limit on file sizes then fails as on a full disk, and its file is removed.
    #[cfg(unix)]
    ignore(libc::SIGXFSZ);
    thread::spawn(|| {
        while !requested() {
            thread::sleep(POLL);
        }
        thread::sleep(GRACE);
        end_if_requested();
    });
}

/// The signal for a closed terminal, unless `nohup` has told us to ignore it.
#[cfg(unix)]
fn hang_up() -> Option<c_int> {
    (ignore(libc::SIGHUP) != libc::SIG_IGN).then_some(libc::SIGHUP)
}

/// Returns how the signal was handled before.
#[cfg(unix)]
fn ignore(signal: c_int) -> libc::sighandler_t {
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(signal, libc::SIG_IGN) }
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}

pub fn requested() -> bool {
    SIGNAL.load(Ordering::SeqCst) != 0
}

/// Ends the process by the signal itself, so that a shell's loop around us stops too.
pub fn end_if_requested() {
    if requested() {
        // Held to the end, so that no other file is begun.
        let files = unfinished_files();
        for file in files.0.iter() {
            let _ = fs::remove_file(file);
        }
        let _ =
            signal_hook::low_level::emulate_default_handler(SIGNAL.load(Ordering::SeqCst) as c_int);
    }
}

/// The files to remove on an interruption. The process does not end while this is held.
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
