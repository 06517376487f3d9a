//! Unlocking, and the login that lets a later session be unlocked again.

use token_protocol::messages::{self, request};
use zeroize::Zeroizing;

use crate::token::expect_done;
use crate::{Error, Fingerprint, Identity, Pin, Result, Token, Tries};

/// A PIN for one token, in the stretched form that is of no use to any other.
#[derive(Clone)]
pub struct Login {
    pub(crate) token: Fingerprint,
    pub(crate) pin: Zeroizing<Vec<u8>>,
}

impl Login {
    pub(crate) fn new(pin: &Pin, identity: &Identity) -> Self {
        Self {
            token: identity.fingerprint(),
            pin: pin.stretch(identity),
        }
    }
}

impl Token {
    /// Spends one try at most. The token then stays usable until [`Self::lock`] or the drop: a
    /// session that times out is opened and unlocked again.
    pub fn unlock(&mut self, pin: &Pin, tries: Tries) -> Result<()> {
        self.log_in(pin, tries).map(drop)
    }

    /// As [`Self::unlock`], for a program that will give the token back and [`Self::resume`].
    pub fn log_in(&mut self, pin: &Pin, tries: Tries) -> Result<Login> {
        let login = Login::new(pin, &self.check_unlock(tries)?);
        self.unlock_with(login.clone()).map(|()| login)
    }

    /// Unlocks the same token again. If its PIN has changed since, this spends a try, so a login
    /// that has failed once must be dropped.
    pub fn resume(&mut self, login: &Login, tries: Tries) -> Result<()> {
        let (expected, found) = (login.token, self.check_unlock(tries)?.fingerprint());
        if found != expected {
            return Err(Error::OtherToken { expected, found });
        }
        self.unlock_with(login.clone())
    }

    pub fn is_unlocked(&self) -> bool {
        self.login.is_some()
    }

    pub fn lock(&mut self) -> Result<()> {
        self.login = None;
        expect_done(self.call_sealed(request::Kind::EndSession(messages::Empty {}))?)
    }

    pub(crate) fn unlock_with(&mut self, login: Login) -> Result<()> {
        self.present(
            request::Kind::Unlock(messages::Pin {
                pin: login.pin.to_vec(),
            }),
            login,
        )
    }

    /// Sends a request after which `login` is the token's. It may spend a try, so it is never
    /// repeated.
    pub(crate) fn present(&mut self, request: request::Kind, login: Login) -> Result<()> {
        self.login = None;
        expect_done(self.session.sealed(request)?)?;
        self.login = Some(login);
        Ok(())
    }
}
