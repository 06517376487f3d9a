//! Distinguished names and alternative names, from what people type.

use std::fmt;
use std::str::FromStr;

use der::asn1::{Any, Ia5String, ObjectIdentifier, PrintableStringRef};
use der::oid::db::{rfc3280, rfc4519};
use der::{Decode, Encode, Tag};
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::name::{RdnSequence, RelativeDistinguishedName};

use crate::Error;

const MAX_ATTRIBUTES: usize = 16;
const MAX_ALTERNATIVE_NAMES: usize = 1000;
const MAX_VALUE_SIZE: usize = 255;

const ATTRIBUTES: [(&str, ObjectIdentifier, Tag); 12] = [
    ("CN", rfc4519::CN, Tag::Utf8String),
    ("O", rfc4519::O, Tag::Utf8String),
    ("OU", rfc4519::OU, Tag::Utf8String),
    ("L", rfc4519::L, Tag::Utf8String),
    ("ST", rfc4519::ST, Tag::Utf8String),
    ("C", rfc4519::C, Tag::PrintableString),
    ("STREET", rfc4519::STREET, Tag::Utf8String),
    ("DC", rfc4519::DC, Tag::Ia5String),
    ("UID", rfc4519::UID, Tag::Utf8String),
    ("serialNumber", rfc4519::SERIAL_NUMBER, Tag::PrintableString),
    ("emailAddress", rfc3280::EMAIL_ADDRESS, Tag::Ia5String),
    ("EMAIL", rfc3280::EMAIL_ADDRESS, Tag::Ia5String),
];

/// Read as `CN=Ada,O=Example` (RFC 4514's order) or as `/O=Example/CN=Ada` (OpenSSL's), which are
/// the same name. Written in the first form, with control characters escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub(crate) x509_cert::name::Name);

impl Name {
    /// Takes pairs such as `("O", "Example")`, most general first. Values are literal text.
    pub fn from_attributes(attributes: &[(&str, &str)]) -> Result<Self, Error> {
        if !(1..=MAX_ATTRIBUTES).contains(&attributes.len()) {
            let message = format!("a name has 1 to {MAX_ATTRIBUTES} attributes");
            return Err(Error::InvalidField(message));
        }
        let mut sequence = RdnSequence::default();
        for (name, value) in attributes {
            sequence.push(RelativeDistinguishedName::try_from(vec![attribute(
                name, value,
            )?])?);
        }
        Ok(Self(Decode::from_der(&sequence.to_der()?)?))
    }
}

fn attribute(name: &str, value: &str) -> Result<AttributeTypeAndValue, Error> {
    let known = ATTRIBUTES
        .iter()
        .find(|row| row.0.eq_ignore_ascii_case(name));
    let &(name, oid, tag) = known.ok_or_else(|| {
        let names = ATTRIBUTES.map(|row| row.0).join(", ");
        Error::InvalidField(format!("unknown attribute {name:?}: choose from {names}"))
    })?;
    let is_country_code = value.len() == 2 && value.bytes().all(|byte| byte.is_ascii_uppercase());
    let problem = match tag {
        _ if value.is_empty() => "is empty",
        _ if value.len() > MAX_VALUE_SIZE => "is longer than 255 bytes",
        _ if value.contains(char::is_control) => "has a control character",
        _ if oid == rfc4519::C && !is_country_code => "must be two capital letters, such as DE",
        Tag::Ia5String if !value.is_ascii() => "must be ASCII",
        Tag::PrintableString if PrintableStringRef::new(value).is_err() => {
            "may have only letters, digits, spaces and '()+,-./:=?"
        }
        _ => {
            let value = Any::new(tag, value.as_bytes())?;
            return Ok(AttributeTypeAndValue { oid, value });
        }
    };
    Err(Error::InvalidField(format!(
        "the value of {name} {problem}"
    )))
}

/// Splits at each `separator` that has no backslash before it.
fn split_escaped(text: &str, separator: char) -> Result<Vec<String>, Error> {
    let (mut parts, mut part) = (Vec::new(), String::new());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => part.push(
                characters
                    .next()
                    .filter(|c| !c.is_alphanumeric())
                    .ok_or_else(|| {
                        Error::InvalidField("in a name, write a backslash as two".into())
                    })?,
            ),
            _ if character == separator => parts.push(std::mem::take(&mut part)),
            _ => part.push(character),
        }
    }
    parts.push(part);
    Ok(parts)
}

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = match text.strip_prefix('/') {
            Some(rest) => split_escaped(rest, '/')?,
            None => split_escaped(text, ',')?.into_iter().rev().collect(),
        };
        let attributes = parts.iter().map(|part| match part.split_once('=') {
            Some((name, value)) => Ok((name.trim(), value.trim())),
            None => Err(Error::InvalidField(format!(
                "{part:?} is not an attribute: write a name like \"CN=Ada,O=Example\\, Inc.\""
            ))),
        });
        Self::from_attributes(&attributes.collect::<Result<Vec<_>, _>>()?)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An e-mail address or a host name, in the subjectAltName extension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AlternativeName(GeneralName);

impl AlternativeName {
    pub fn email(address: &str) -> Result<Self, Error> {
        let is_valid = address.split_once('@').is_some_and(|(user, host)| {
            !user.is_empty() && user.bytes().all(|b| b.is_ascii_graphic()) && is_host_name(host)
        });
        Self::checked(
            address,
            is_valid,
            "an e-mail address",
            GeneralName::Rfc822Name,
        )
    }

    pub fn host(name: &str) -> Result<Self, Error> {
        let is_valid = is_host_name(name.strip_prefix("*.").unwrap_or(name));
        Self::checked(name, is_valid, "a host name", GeneralName::DnsName)
    }

    fn checked(
        text: &str,
        is_valid: bool,
        what: &str,
        kind: fn(Ia5String) -> GeneralName,
    ) -> Result<Self, Error> {
        if text.len() > MAX_VALUE_SIZE {
            return Err(Error::InvalidField(format!(
                "{what} has at most {MAX_VALUE_SIZE} bytes"
            )));
        }
        if !is_valid {
            return Err(Error::InvalidField(format!(
                "{text:?} is not {what} in ASCII"
            )));
        }
        Ok(Self(kind(Ia5String::new(text)?)))
    }

    /// The well-formed addresses and host names in an extension.
    pub(super) fn all_in(extension: SubjectAltName) -> Vec<Self> {
        let known = |name: &GeneralName| match name {
            GeneralName::Rfc822Name(address) => Self::email(address.as_str()).ok(),
            GeneralName::DnsName(name) => Self::host(name.as_str()).ok(),
            _ => None,
        };
        extension.0.iter().filter_map(known).collect()
    }

    pub(super) fn extension(names: &[Self]) -> Result<Option<SubjectAltName>, Error> {
        if names.len() > MAX_ALTERNATIVE_NAMES {
            return Err(Error::InvalidField(format!(
                "a subject has at most {MAX_ALTERNATIVE_NAMES} e-mail addresses and host names"
            )));
        }
        let general = names.iter().map(|name| name.0.clone());
        Ok((!names.is_empty()).then(|| SubjectAltName(general.collect())))
    }
}

fn is_host_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
    name.split('.')
        .all(|label| !label.is_empty() && label.bytes().all(is_allowed))
}

impl fmt::Display for AlternativeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            GeneralName::Rfc822Name(text) | GeneralName::DnsName(text) => text.fmt(f),
            _ => unreachable!("no other kind is ever made"),
        }
    }
}
