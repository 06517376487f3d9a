//! Certificate requests (PKCS#10).

use der::Decode;
use der::oid::AssociatedOid;
use x509_cert::attr::Attributes;
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::request::{CertReq, CertReqInfo, ExtensionReq, Version};

use super::{AlternativeName, Name, envelope, template};
use crate::formats::document::{Document, Kind};
use crate::{Draft, Error, PublicKey};

/// Of the extensions that a request asks for, only e-mail addresses and host names are kept.
#[derive(Clone, Debug)]
pub struct Request {
    der: Vec<u8>,
    pub subject: Name,
    pub public_key: PublicKey,
    pub alternative_names: Vec<AlternativeName>,
}

impl Request {
    pub fn draft(
        subject: &Name,
        key: &PublicKey,
        alternative_names: &[AlternativeName],
    ) -> Result<Draft<Self>, Error> {
        let mut attributes = Attributes::new();
        if let Some(names) = AlternativeName::extension(alternative_names)? {
            attributes.insert(ExtensionReq(vec![template::extension(&names)?]).try_into()?)?;
        }
        let body = CertReqInfo {
            version: Version::V1,
            subject: subject.0.clone(),
            public_key: key.to_spki()?,
            attributes,
        };
        Draft::enveloped(key, &body, Self::from_der)
    }

    /// Reads PEM or DER. Ask [`Self::is_authentic`] before acting on it.
    pub fn decode(file: &[u8]) -> Result<Self, Error> {
        let documents = Document::read(file, &[Kind::Request], "a certificate request")?;
        Self::from_der(&Document::only(documents, "one certificate request")?.der)
    }

    fn from_der(der: &[u8]) -> Result<Self, Error> {
        let malformed = Error::malformed("certificate request");
        let CertReq { info, .. } = CertReq::from_der(der).map_err(&malformed)?;
        if info.subject.is_empty() {
            return Err(Error::InvalidField("the request has no subject".into()));
        }
        Ok(Self {
            der: der.to_vec(),
            public_key: PublicKey::from_spki(&info.public_key)?,
            alternative_names: requested_names(&info.attributes).map_err(&malformed)?,
            subject: Name(info.subject),
        })
    }

    /// Whether the request is signed by the key that it holds.
    #[must_use]
    pub fn is_authentic(&self) -> bool {
        envelope::is_signed_by(&self.der, &self.public_key)
    }

    pub fn as_der(&self) -> &[u8] {
        &self.der
    }

    pub fn to_pem(&self) -> String {
        Kind::Request.to_pem(&self.der)
    }
}

fn requested_names(attributes: &Attributes) -> der::Result<Vec<AlternativeName>> {
    let requests = attributes
        .iter()
        .filter(|attribute| attribute.oid == ExtensionReq::OID);
    let mut names = Vec::new();
    for request in requests.flat_map(|attribute| attribute.values.iter()) {
        for extension in request.decode_as::<Vec<Extension>>()? {
            if extension.extn_id == SubjectAltName::OID {
                let requested = SubjectAltName::from_der(extension.extn_value.as_bytes())?;
                names.extend(AlternativeName::all_in(requested));
            }
        }
    }
    Ok(names)
}
