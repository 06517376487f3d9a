//! The signed attributes, through which a signature covers its content.

use der::asn1::{Any, ObjectIdentifier};
use der::{Decode, DecodeOwned, Encode, Sequence};
use spki::AlgorithmIdentifierOwned;
use x509_cert::attr::{Attribute, Attributes};

use crate::Rejection;

pub(super) const ID_ALGORITHM_PROTECTION: ObjectIdentifier =
    ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.52");

/// A signed copy of the signer's algorithms, so that nobody can swap in a weaker digest: RFC 6211.
#[derive(Sequence)]
pub(super) struct AlgorithmProtection {
    pub digest: AlgorithmIdentifierOwned,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT")]
    pub signature: AlgorithmIdentifierOwned,
}

pub(super) fn attribute(oid: ObjectIdentifier, value: &impl Encode) -> der::Result<Attribute> {
    let values = vec![Any::from_der(&value.to_der()?)?].try_into()?;
    Ok(Attribute { oid, values })
}

/// The value of an attribute that may occur only once.
pub(super) fn find<T: DecodeOwned<Error = der::Error>>(
    attributes: &Attributes,
    oid: ObjectIdentifier,
) -> Result<Option<T>, Rejection> {
    let matching = attributes.iter().filter(|attribute| attribute.oid == oid);
    let mut values = matching.flat_map(|attribute| attribute.values.iter());
    let first = values.next();
    if values.next().is_some() {
        return Err(Rejection::malformed("a signed attribute is repeated"));
    }
    let decoded = first.map(|value| T::from_der(&value.to_der()?));
    decoded.transpose().map_err(Rejection::malformed)
}
