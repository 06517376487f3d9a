//! PKCS#8 private keys, in the three forms of the X.509 profiles of ML-DSA and ML-KEM.

use der::asn1::{AnyRef, OctetStringRef};
use der::{Decode, Sequence, Tag, TagNumber, Tagged};
use pkcs8::PrivateKeyInfoRef;

use super::document::Document;
use crate::{Algorithm, Error, PrivateKey};

const SEED: Tag = Tag::ContextSpecific {
    constructed: false,
    number: TagNumber(0),
};

#[derive(Sequence)]
struct Both<'a> {
    seed: &'a OctetStringRef,
    expanded: &'a OctetStringRef,
}

pub(super) fn decode(document: &Document) -> Result<PrivateKey, Error> {
    let info: PrivateKeyInfoRef<'_> = document.parse()?;
    let algorithm = Algorithm::from_identifier(&info.algorithm)?;
    let malformed = Error::malformed("private key");
    let form = AnyRef::from_der(info.private_key.as_bytes()).map_err(&malformed)?;
    let key = match form.tag() {
        SEED => PrivateKey::from_seed(algorithm, form.value())?,
        Tag::OctetString => PrivateKey::from_expanded(algorithm, form.value())?,
        _ => {
            let Both { seed, expanded } = form.decode_as().map_err(&malformed)?;
            let key = PrivateKey::from_seed(algorithm, seed.as_bytes())?;
            if key.expanded() != expanded.as_bytes() {
                return Err(Error::InvalidKey("its seed and its expanded key disagree"));
            }
            key
        }
    };
    let derived = Some(key.public_key().as_bytes());
    if info
        .public_key
        .is_some_and(|stated| stated.as_bytes() != derived)
    {
        return Err(Error::InvalidKey("it comes with another key's public key"));
    }
    Ok(key)
}
