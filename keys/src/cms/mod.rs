//! Detached CMS signatures (RFC 5652) with ML-DSA.

mod attributes;
mod digest;
mod sign;
mod verify;

pub use digest::ContentHasher;
pub use sign::Signer;
pub(crate) use verify::Signature;

/// For the certificates inside one signature.
pub const MAX_CERTIFICATES: usize = 16;

/// A signature in the PEM that git stores in commits and tags.
pub fn to_git_pem(der: &[u8]) -> String {
    crate::formats::document::to_pem("SIGNED MESSAGE", der)
}
