//! How a program follows a call that takes long, and stops it.

/// Each is announced once for each wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// Another program has the token.
    WaitingForTurn,
    /// The token is not plugged in yet.
    WaitingForToken,
    /// The token waits for its button, in order to do `action`: `delete "release"`.
    TouchWanted { action: &'a str },
}

pub trait Observer: Send + Sync {
    fn notify(&self, _event: Event<'_>) {}

    /// Polled during every wait. Once it is true, the call ends with [`crate::Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

/// Ignores every event, and never cancels.
impl Observer for () {}
