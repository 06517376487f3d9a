//! A login that outlasts its connection, so that a long-lived program can give the token back.

use token_protocol::messages::{self, request};

use crate::pin::StretchedPin;
use crate::{Error, Fingerprint, Pin, Result, Token, Tries};

/// A PIN that one token has accepted, in the stretched form that is of no use to any other.
#[derive(Clone)]
pub struct Login {
    token: Fingerprint,
    pin: StretchedPin,
}

impl Token {
    /// As [`Self::unlock`], and returns what [`Self::resume`] needs.
    pub fn log_in(&mut self, pin: &Pin, tries: Tries) -> Result<Login> {
        let identity = self.check_unlock(tries)?;
        let login = Login {
            token: identity.fingerprint(),
            pin: pin.stretch(&identity),
        };
        self.present_login(&login).map(|()| login)
    }

    /// Unlocks the same token again. If its PIN has changed since, this spends a try, so a login
    /// that has failed once must be dropped.
    pub fn resume(&mut self, login: &Login, tries: Tries) -> Result<()> {
        let (expected, found) = (login.token, self.check_unlock(tries)?.fingerprint());
        if found != expected {
            return Err(Error::OtherToken { expected, found });
        }
        self.present_login(login)
    }

    fn present_login(&mut self, login: &Login) -> Result<()> {
        let pin = login.pin.to_vec();
        self.present(
            request::Kind::Unlock(messages::Pin { pin }),
            login.pin.clone(),
        )
    }
}
