//! Keys, certificates and images that are made on the host.

use sha2::{Digest, Sha256};
use token_keys::x509::{Certificate, Role, Template, Time};
use token_keys::{Algorithm, Draft, PrivateKey};

/// A private key, and its seed-only PKCS#8 in DER.
pub fn key_file(algorithm: Algorithm) -> (PrivateKey, Vec<u8>) {
    let key = PrivateKey::generate(algorithm);
    let seed = key.seed().unwrap();
    let length = seed.len() as u8;
    // The AlgorithmIdentifier is the same in the public key, after its outer header.
    let identifier = &key.public_key().to_der().unwrap()[4..17];
    let version = [0x30, length + 20, 0x02, 0x01, 0x00];
    let der = [
        &version,
        identifier,
        &[0x04, length + 2, 0x80, length],
        seed,
    ]
    .concat();
    (key, der)
}

pub fn signed<T>(draft: Draft<T>, key: &PrivateKey) -> T {
    let signature = key.sign_deterministic(draft.mu()).unwrap();
    draft.finish(&signature).unwrap()
}

/// The self-signed certificate of "CN=Example CA", which never expires.
pub fn authority(key: &PrivateKey) -> Certificate {
    let validity = "2020-01-01".parse().unwrap()..=Time::NEVER;
    let subject = "CN=Example CA".parse().unwrap();
    let template = Template {
        role: Role::Authority { path_length: None },
        ..Template::new(subject, key.public_key().clone(), validity)
    };
    signed(template.self_signed().unwrap(), key)
}

/// A firmware image, with the hash and the CRC that end it.
pub fn stamped(image: &[u8]) -> Vec<u8> {
    let hashed = [image, &Sha256::digest(image)].concat();
    let mut crc = flate2::Crc::new();
    crc.update(&hashed);
    [&hashed[..], &crc.sum().to_le_bytes()].concat()
}
