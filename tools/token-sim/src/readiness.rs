//! Waiting on files.

use std::io;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

pub fn is_readable(file: BorrowedFd) -> io::Result<bool> {
    wait_for(&mut [PollFd::new(&file, PollFlags::IN)], Duration::ZERO)
}

/// Returns whether any of the files became ready.
pub fn wait_for(files: &mut [PollFd], timeout: Duration) -> io::Result<bool> {
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    Ok(rustix::io::retry_on_intr(|| poll(files, Some(&timeout)))? > 0)
}
