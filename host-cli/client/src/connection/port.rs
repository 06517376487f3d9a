//! Opens a serial port for this process alone.

use std::io;
use std::path::Path;
use std::time::Duration;

use serialport::{ErrorKind, SerialPort, SerialPortBuilder};

use crate::{Error, Result};

/// The longest that a read or a write blocks, and so the delay of a cancellation.
const POLL: Duration = Duration::from_millis(50);
/// The token ignores it.
const BAUD_RATE: u32 = 115_200;

pub struct Port {
    pub stream: Box<dyn SerialPort>,
    #[cfg(unix)]
    locked: std::os::fd::OwnedFd,
}

/// Closing alone would leave the lock with any child that was forked while the port was open.
#[cfg(unix)]
impl Drop for Port {
    fn drop(&mut self) {
        let _ = rustix::fs::flock(&self.locked, rustix::fs::FlockOperation::Unlock);
    }
}

pub fn open(name: &str) -> Result<Port> {
    open_locked(serialport::new(name, BAUD_RATE).timeout(POLL)).map_err(|cause| {
        match cause.kind() {
            ErrorKind::NoDevice | ErrorKind::Io(io::ErrorKind::WouldBlock) => Error::Busy,
            ErrorKind::Io(io::ErrorKind::NotFound) => Error::NotFound(name.into()),
            // The system's own words for this are "Not a typewriter".
            _ if Path::new(name).is_file() => Error::Port {
                port: name.into(),
                cause: io::Error::other("it is an ordinary file"),
            },
            _ => Error::Port {
                port: name.into(),
                cause: cause.into(),
            },
        }
    })
}

/// The lock is `flock`, which binds root too and ends with the process. The library's exclusive
/// mode would outlive a killed command on a pty.
#[cfg(unix)]
fn open_locked(builder: SerialPortBuilder) -> serialport::Result<Port> {
    use std::os::fd::{AsRawFd, BorrowedFd};

    use rustix::fs::{FlockOperation, OFlags, fcntl_setfl, flock};

    let port = builder.exclusive(false).open_native()?;
    // SAFETY: `port` owns the descriptor, and outlives its uses.
    let descriptor = unsafe { BorrowedFd::borrow_raw(port.as_raw_fd()) };
    flock(descriptor, FlockOperation::NonBlockingLockExclusive).map_err(io::Error::from)?;
    // Otherwise a long write to a token that has stopped reading never returns.
    fcntl_setfl(descriptor, OFlags::NONBLOCK).map_err(io::Error::from)?;
    Ok(Port {
        locked: descriptor.try_clone_to_owned()?,
        stream: Box::new(port),
    })
}

#[cfg(not(unix))]
fn open_locked(builder: SerialPortBuilder) -> serialport::Result<Port> {
    builder.open().map(|stream| Port { stream })
}
