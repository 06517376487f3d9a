//! Takes a token when it is needed, and gives it back to other programs once it has been idle.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use cryptoki_sys::{CKR_DEVICE_ERROR, CKR_DEVICE_REMOVED};
use token_client::{Fingerprint, Options, Token};

use crate::failure::Result;
use crate::lock;

/// An open token. Nobody else can change it while this lasts.
pub struct Connection {
    pub token: Token,
    pub fingerprint: Fingerprint,
    pub objects_are_read: bool,
}

impl Connection {
    fn open(options: &Options) -> Result<Self> {
        let mut token = Token::open(options)?;
        Ok(Self {
            fingerprint: token.identity()?.fingerprint(),
            token,
            objects_are_read: false,
        })
    }
}

pub struct Lease {
    options: Options,
    shared: Arc<Shared>,
    /// Without one, the token goes back after every use.
    timer: Option<JoinHandle<()>>,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    connection: Option<Connection>,
    last_used: Instant,
    ended: bool,
}

impl Lease {
    pub fn new(options: Options, hold: Duration) -> Self {
        let shared = Arc::new(Shared {
            state: Mutex::new(State {
                connection: None,
                last_used: Instant::now(),
                ended: false,
            }),
            changed: Condvar::new(),
        });
        let start_timer = || {
            let shared = shared.clone();
            let thread = thread::Builder::new().name("pqtoken-lease".into());
            thread.spawn(move || shared.release_when_idle(hold)).ok()
        };
        Self {
            options,
            timer: (!hold.is_zero()).then(start_timer).flatten(),
            shared,
        }
    }

    /// Threads take turns. After a panic or a fault of the device, the next turn connects anew.
    pub fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let mut state = lock(&self.shared.state);
        let mut connection = match state.connection.take() {
            Some(connection) => connection,
            None => {
                self.shared.changed.notify_one();
                Connection::open(&self.options)?
            }
        };
        let result = work(&mut connection);
        let code = result.as_ref().err().map(|failure| failure.code);
        let broken = matches!(code, Some(CKR_DEVICE_ERROR | CKR_DEVICE_REMOVED));
        state.connection = (self.timer.is_some() && !broken).then_some(connection);
        state.last_used = Instant::now();
        result
    }

    /// This locks the token too.
    pub fn release(&self) {
        lock(&self.shared.state).connection = None;
    }

    #[cfg(unix)]
    pub fn release_unless_in_use(&self) {
        if let Ok(mut state) = self.shared.state.try_lock() {
            state.connection = None;
        }
    }
}

impl Shared {
    fn release_when_idle(&self, hold: Duration) {
        let mut state = lock(&self.state);
        while !state.ended {
            let left = hold.saturating_sub(state.last_used.elapsed());
            if left.is_zero() {
                state.connection = None;
            }
            state = if state.connection.is_some() {
                let woken = self.changed.wait_timeout(state, left);
                woken.unwrap_or_else(PoisonError::into_inner).0
            } else {
                let woken = self.changed.wait(state);
                woken.unwrap_or_else(PoisonError::into_inner)
            };
        }
    }
}

impl Drop for Lease {
    /// The program may unload our code next, so no thread may be left.
    fn drop(&mut self) {
        lock(&self.shared.state).ended = true;
        self.shared.changed.notify_one();
        if let Some(timer) = self.timer.take() {
            let _ = timer.join();
        }
    }
}
