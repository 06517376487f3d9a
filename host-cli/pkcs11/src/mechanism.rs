//! The standard's names for our algorithms.

use cryptoki_sys::*;
use token_client::Hedging;
use token_keys::{Algorithm, Purpose};

use crate::failure::Result;

/// ML-DSA or ML-KEM.
pub struct Scheme {
    pub key_type: CK_KEY_TYPE,
    pub generation: CK_MECHANISM_TYPE,
    pub operation: CK_MECHANISM_TYPE,
    operation_flags: CK_FLAGS,
    /// From the smallest to the largest.
    parameter_sets: [(CK_ULONG, Algorithm); 3],
}

pub const ML_DSA: Scheme = Scheme {
    key_type: CKK_ML_DSA,
    generation: CKM_ML_DSA_KEY_PAIR_GEN,
    operation: CKM_ML_DSA,
    operation_flags: CKF_SIGN | CKF_VERIFY,
    parameter_sets: [
        (CKP_ML_DSA_44, Algorithm::MlDsa44),
        (CKP_ML_DSA_65, Algorithm::MlDsa65),
        (CKP_ML_DSA_87, Algorithm::MlDsa87),
    ],
};

pub const ML_KEM: Scheme = Scheme {
    key_type: CKK_ML_KEM,
    generation: CKM_ML_KEM_KEY_PAIR_GEN,
    operation: CKM_ML_KEM,
    operation_flags: CKF_ENCAPSULATE | CKF_DECAPSULATE,
    parameter_sets: [
        (CKP_ML_KEM_512, Algorithm::MlKem512),
        (CKP_ML_KEM_768, Algorithm::MlKem768),
        (CKP_ML_KEM_1024, Algorithm::MlKem1024),
    ],
};

const SCHEMES: [&Scheme; 2] = [&ML_DSA, &ML_KEM];

impl Scheme {
    /// The standard has no key type for age's hybrid.
    pub fn of(algorithm: Algorithm) -> Option<&'static Self> {
        match algorithm.purpose() {
            Purpose::Signing => Some(&ML_DSA),
            Purpose::Encapsulation => Some(&ML_KEM),
            Purpose::FileEncryption => None,
        }
    }

    pub fn generated_by(mechanism: CK_MECHANISM_TYPE) -> Result<&'static Self> {
        let found = SCHEMES.into_iter().find(|it| it.generation == mechanism);
        Ok(found.ok_or(CKR_MECHANISM_INVALID)?)
    }

    pub fn algorithm(&self, parameter_set: CK_ULONG) -> Option<Algorithm> {
        let mut sets = self.parameter_sets.into_iter();
        sets.find_map(|(set, algorithm)| (set == parameter_set).then_some(algorithm))
    }

    pub fn parameter_set(&self, wanted: Algorithm) -> Option<CK_ULONG> {
        let mut sets = self.parameter_sets.into_iter();
        sets.find_map(|(set, algorithm)| (algorithm == wanted).then_some(set))
    }

    /// For these mechanisms, the standard counts the bytes of the public key.
    fn mechanisms(&self) -> [(CK_MECHANISM_TYPE, CK_MECHANISM_INFO); 2] {
        let [(_, smallest), _, (_, largest)] = self.parameter_sets;
        let info = |flags| CK_MECHANISM_INFO {
            ulMinKeySize: smallest.public_key_size() as CK_ULONG,
            ulMaxKeySize: largest.public_key_size() as CK_ULONG,
            flags: CKF_HW | flags,
        };
        [
            (self.generation, info(CKF_GENERATE_KEY_PAIR)),
            (self.operation, info(self.operation_flags)),
        ]
    }
}

pub fn all() -> impl Iterator<Item = (CK_MECHANISM_TYPE, CK_MECHANISM_INFO)> {
    SCHEMES.into_iter().flat_map(Scheme::mechanisms)
}

/// What `CK_SIGN_ADDITIONAL_CONTEXT` says.
pub struct SignatureParameters<'a> {
    pub context: &'a [u8],
    pub hedging: Hedging,
}

impl<'a> SignatureParameters<'a> {
    pub fn new(hedge_variant: CK_HEDGE_TYPE, context: &'a [u8]) -> Result<Self> {
        let hedging = match hedge_variant {
            CKH_HEDGE_PREFERRED | CKH_HEDGE_REQUIRED => Hedging::Hedged,
            CKH_DETERMINISTIC_REQUIRED => Hedging::Deterministic,
            _ => return Err(CKR_MECHANISM_PARAM_INVALID.into()),
        };
        Ok(Self { context, hedging })
    }
}
