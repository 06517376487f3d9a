//! Private keys on the host: on their way into a token, or thrown away after a session or a test.

use std::fmt;

use zeroize::Zeroizing;

use crate::reference::{KeyPair, kem, mldsa};
use crate::{Algorithm, Error, Mu, PublicKey, Purpose, SharedSecret, fill_random};

/// A private key whose parts are known to agree with each other. It is wiped when dropped.
#[derive(Clone)]
pub struct PrivateKey {
    seed: Option<Zeroizing<Vec<u8>>>,
    expanded: Zeroizing<Vec<u8>>,
    public: PublicKey,
}

impl PrivateKey {
    pub fn generate(algorithm: Algorithm) -> Self {
        let mut seed = Zeroizing::new(vec![0; algorithm.seed_size()]);
        fill_random(&mut seed);
        Self::from_seed(algorithm, &seed).expect("every seed of the right size makes a key")
    }

    /// Takes ξ (FIPS 204, Algorithm 6), d‖z (FIPS 203, Algorithm 16) or an age identity.
    pub fn from_seed(algorithm: Algorithm, seed: &[u8]) -> Result<Self, Error> {
        algorithm.check_size("seed", seed, algorithm.seed_size())?;
        let KeyPair { expanded, public } = match algorithm.purpose() {
            Purpose::Signing => mldsa::scheme(algorithm)?.key_pair(seed),
            _ => kem::scheme(algorithm)?.key_pair(seed),
        };
        Ok(Self {
            seed: Some(Zeroizing::new(seed.to_vec())),
            expanded,
            public: PublicKey::new(algorithm, &public)?,
        })
    }

    /// Takes sk or dk, and refuses one whose parts disagree.
    pub fn from_expanded(algorithm: Algorithm, expanded: &[u8]) -> Result<Self, Error> {
        algorithm.check_size("expanded key", expanded, algorithm.expanded_key_size())?;
        let public = match algorithm.purpose() {
            Purpose::Signing => mldsa::scheme(algorithm)?.checked_public_key(expanded)?,
            _ => kem::scheme(algorithm)?.checked_public_key(expanded)?,
        };
        Ok(Self {
            seed: None,
            expanded: Zeroizing::new(expanded.to_vec()),
            public: PublicKey::new(algorithm, &public)?,
        })
    }

    pub fn algorithm(&self) -> Algorithm {
        self.public.algorithm()
    }

    pub fn public_key(&self) -> &PublicKey {
        &self.public
    }

    /// The seed, unless the key came in expanded form only.
    pub fn seed(&self) -> Option<&[u8]> {
        self.seed.as_ref().map(|seed| seed.as_slice())
    }

    /// sk or dk as the standards encode it. The hybrid has only its seed.
    pub fn expanded(&self) -> &[u8] {
        &self.expanded
    }

    /// A hedged signature.
    pub fn sign(&self, mu: &Mu) -> Result<Vec<u8>, Error> {
        let mut rnd = Zeroizing::new([0; 32]);
        fill_random(&mut *rnd);
        self.sign_with(mu, &rnd)
    }

    pub fn sign_deterministic(&self, mu: &Mu) -> Result<Vec<u8>, Error> {
        self.sign_with(mu, &[0; 32])
    }

    /// FIPS 204, Algorithm 7.
    pub fn sign_with(&self, mu: &Mu, rnd: &[u8; 32]) -> Result<Vec<u8>, Error> {
        Ok(mldsa::scheme(self.algorithm())?.sign(&self.expanded, mu, rnd))
    }

    /// How many times the signing loop runs for these inputs, the accepted attempt included.
    pub fn signing_attempts(&self, mu: &Mu, rnd: &[u8; 32]) -> Result<usize, Error> {
        Ok(mldsa::scheme(self.algorithm())?.attempts(&self.expanded, mu, rnd))
    }

    /// FIPS 203, Algorithm 21. A changed ciphertext is no error: it yields an unrelated secret.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.algorithm().check_ciphertext(ciphertext)?;
        kem::scheme(self.algorithm())?.decapsulate(&self.expanded, ciphertext)
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PrivateKey for {:?}", self.public)
    }
}
