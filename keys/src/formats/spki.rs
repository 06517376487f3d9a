//! SubjectPublicKeyInfo and algorithm identifiers, as the X.509 profiles of ML-DSA and ML-KEM have them.

use der::Encode;
use der::asn1::{BitString, ObjectIdentifier};
use der::oid::db::DB;
use spki::{AlgorithmIdentifier, AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

use crate::{Algorithm, Error, PublicKey};

/// The registered name of an object identifier, or else its numbers.
pub(crate) fn oid_name(oid: &ObjectIdentifier) -> String {
    DB.by_oid(oid)
        .map_or_else(|| oid.to_string(), str::to_owned)
}

impl Algorithm {
    pub(crate) fn identifier(self) -> Result<AlgorithmIdentifierOwned, Error> {
        Ok(AlgorithmIdentifier {
            oid: self.oid().ok_or(Error::HybridInX509)?,
            parameters: None,
        })
    }

    pub(crate) fn from_identifier<P>(identifier: &AlgorithmIdentifier<P>) -> Result<Self, Error> {
        let known = Self::ALL
            .into_iter()
            .find(|a| a.oid() == Some(identifier.oid));
        let algorithm = known.ok_or_else(|| Error::ForeignAlgorithm(oid_name(&identifier.oid)))?;
        if identifier.parameters.is_some() {
            return Err(Error::InvalidKey("its algorithm must have no parameters"));
        }
        Ok(algorithm)
    }
}

impl PublicKey {
    /// The SubjectPublicKeyInfo, which the hybrid does not have.
    pub fn to_der(&self) -> Result<Vec<u8>, Error> {
        Ok(self.to_spki()?.to_der().expect("a key fits in DER"))
    }

    pub(crate) fn to_spki(&self) -> Result<SubjectPublicKeyInfoOwned, Error> {
        Ok(SubjectPublicKeyInfoOwned {
            algorithm: self.algorithm().identifier()?,
            subject_public_key: BitString::from_bytes(self.as_bytes()).expect("a key fits in DER"),
        })
    }

    pub(crate) fn from_spki(spki: &SubjectPublicKeyInfoOwned) -> Result<Self, Error> {
        let algorithm = Algorithm::from_identifier(&spki.algorithm)?;
        let bytes = spki.subject_public_key.as_bytes();
        Self::new(
            algorithm,
            bytes.ok_or(Error::InvalidKey("it ends within a byte"))?,
        )
    }
}
