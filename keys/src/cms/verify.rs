//! Reading and checking signatures.

use cms::cert::CertificateChoices;
use cms::content_info::{CmsVersion, ContentInfo};
use cms::signed_data::{SignedData, SignerIdentifier, SignerInfo};
use der::Encode;
use der::asn1::{ObjectIdentifier, OctetString};
use der::oid::db::rfc5911::{ID_CONTENT_TYPE, ID_DATA, ID_MESSAGE_DIGEST, ID_SIGNED_DATA};
use x509_cert::attr::Attributes;

use super::attributes::{AlgorithmProtection, ID_ALGORITHM_PROTECTION, find};
use super::{ContentHasher, MAX_CERTIFICATES};
use crate::formats::document::{Document, Kind};
use crate::x509::Certificate;
use crate::{Algorithm, Error, Mu, PublicKey, Rejection};

/// SignedData with one ML-DSA signer.
pub struct Signature {
    signer: SignerInfo,
    algorithm: Algorithm,
    certificates: Vec<Certificate>,
    enclosed_content: Option<OctetString>,
}

impl Signature {
    /// Reads DER or PEM.
    pub fn decode(file: &[u8]) -> Result<Self, Error> {
        let malformed = Error::malformed("CMS signature");
        let unexpected = |found: &str| Error::WrongContent {
            expected: "a CMS signature of a file",
            found: found.into(),
        };
        let documents = Document::read(file, &[Kind::Cms], "a CMS signature")?;
        let outer: ContentInfo = Document::only(documents, "one CMS signature")?.parse()?;
        if outer.content_type != ID_SIGNED_DATA {
            return Err(unexpected("another kind of CMS message"));
        }
        let signed: SignedData = outer.content.decode_as().map_err(&malformed)?;
        let content = signed.encap_content_info;
        if content.econtent_type != ID_DATA {
            return Err(unexpected("one of another kind of content"));
        }
        let choices = signed
            .certificates
            .map_or_else(Vec::new, |set| set.0.into_vec());
        if choices.len() > MAX_CERTIFICATES {
            return Err(unexpected(&format!(
                "one with over {MAX_CERTIFICATES} certificates"
            )));
        }
        let mut certificates = Vec::new();
        for choice in choices {
            if let CertificateChoices::Certificate(certificate) = choice {
                certificates.push(Certificate::from_der(&certificate.to_der()?)?);
            }
        }
        let signer = Document::only(signed.signer_infos.0.into_vec(), "one signer")?;
        let version = match signer.sid {
            SignerIdentifier::IssuerAndSerialNumber(_) => CmsVersion::V1,
            SignerIdentifier::SubjectKeyIdentifier(_) => CmsVersion::V3,
        };
        let is_listed = signed
            .digest_algorithms
            .iter()
            .any(|digest| digest.oid == signer.digest_alg.oid);
        if [signed.version, signer.version] != [version; 2] || !is_listed {
            return Err(Error::malformed("CMS signature")(
                "its fields contradict each other",
            ));
        }
        let enclosed_content = content.econtent.map(|content| content.decode_as());
        Ok(Self {
            algorithm: Algorithm::from_identifier(&signer.signature_algorithm)?,
            signer,
            certificates,
            enclosed_content: enclosed_content.transpose().map_err(&malformed)?,
        })
    }

    /// The certificates that it carries, which nothing vouches for yet.
    pub fn certificates(&self) -> &[Certificate] {
        &self.certificates
    }

    /// Whether the signature names this certificate as its signer's.
    pub fn names(&self, certificate: &Certificate) -> bool {
        match &self.signer.sid {
            SignerIdentifier::IssuerAndSerialNumber(named) => {
                let fields = certificate.fields();
                named.issuer == *fields.issuer() && named.serial_number == *fields.serial_number()
            }
            SignerIdentifier::SubjectKeyIdentifier(named) => {
                certificate.key_identifier.as_ref() == Some(named)
            }
        }
    }

    /// The bare ML-DSA signature.
    pub fn value(&self) -> &[u8] {
        self.signer.signature.as_bytes()
    }

    /// The hasher whose result [`Self::mu`] takes.
    pub fn hasher(&self, key: &PublicKey) -> Result<ContentHasher, Rejection> {
        if key.algorithm() != self.algorithm {
            return Err(Rejection::Mismatch);
        }
        match self.signer.signed_attrs {
            Some(_) => ContentHasher::for_algorithm(self.signer.digest_alg.oid),
            None => Ok(key.mu_hasher(b"").map_err(Rejection::malformed)?.into()),
        }
    }

    /// Checks that the signature speaks of the content with this digest, and returns the μ that
    /// [`Self::value`] must then sign.
    pub fn mu(&self, key: &PublicKey, digest: &[u8]) -> Result<Mu, Rejection> {
        if let Some(content) = &self.enclosed_content {
            let mut hasher = self.hasher(key)?;
            hasher.update(content.as_bytes());
            if hasher.finish() != digest {
                return Err(Rejection::ContentChanged);
            }
        }
        let Some(attributes) = &self.signer.signed_attrs else {
            return digest.try_into().map_err(Rejection::malformed);
        };
        self.check_attributes(attributes, digest)?;
        let message = attributes.to_der().map_err(Rejection::malformed)?;
        key.mu(b"", &message).map_err(Rejection::malformed)
    }

    /// What it means when [`Self::value`] does not sign [`Self::mu`].
    pub fn mismatch(&self) -> Rejection {
        match self.signer.signed_attrs {
            Some(_) => Rejection::AttributesChanged,
            None => Rejection::Mismatch,
        }
    }

    fn check_attributes(&self, attributes: &Attributes, digest: &[u8]) -> Result<(), Rejection> {
        let protection = find::<AlgorithmProtection>(attributes, ID_ALGORITHM_PROTECTION)?;
        let algorithms_differ = protection.is_some_and(|signed| {
            signed.digest.oid != self.signer.digest_alg.oid
                || signed.signature != self.signer.signature_algorithm
        });
        if algorithms_differ
            || find::<ObjectIdentifier>(attributes, ID_CONTENT_TYPE)? != Some(ID_DATA)
        {
            return Err(Rejection::AttributesChanged);
        }
        match find::<OctetString>(attributes, ID_MESSAGE_DIGEST)? {
            Some(signed) if signed.as_bytes() == digest => Ok(()),
            Some(_) => Err(Rejection::ContentChanged),
            None => Err(Rejection::AttributesChanged),
        }
    }
}
