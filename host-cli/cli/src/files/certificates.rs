//! `csr` and `cert`, and the certificates that other commands need.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use token_client::{Hedging, Key, Token};
use token_keys::cms;
use token_keys::x509::{AlternativeName, Certificate, Name, Request, Role};

use super::issue::Issue;
use crate::context::Context;
use crate::error::{Error, Status};
use crate::output::{Contents, Output};
use crate::{input, paths};

#[derive(clap::Args)]
pub struct OtherNames {
    /// An e-mail address of the subject (repeat for several)
    #[arg(long, value_name = "ADDRESS", value_parser = AlternativeName::email)]
    email: Vec<AlternativeName>,
    /// A host name of the subject (repeat for several)
    #[arg(long, value_name = "HOST", value_parser = AlternativeName::host)]
    dns: Vec<AlternativeName>,
}

impl OtherNames {
    pub fn all(&self) -> Vec<AlternativeName> {
        [&self.email[..], &self.dns].concat()
    }
}

#[derive(clap::Args)]
pub struct Csr {
    /// The ML-DSA key's name on the token
    #[arg(short, long, value_name = "NAME")]
    key: String,
    /// Such as "CN=Ada,O=Example" or "/O=Example/CN=Ada"
    #[arg(short, long, value_name = "DN")]
    subject: Name,
    #[command(flatten)]
    names: OtherNames,
    /// Write the PEM to FILE
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Csr {
    pub fn run(self, context: &Context) -> Result<(), Error> {
        let output = PemOutput::begin(context, self.output.as_deref())?;
        let mut token = context.open_token()?;
        let key = token.key(&self.key)?;
        let draft = Request::draft(&self.subject, &key.public_key, &self.names.all());
        let draft = draft.map_err(|cause| match cause {
            token_keys::Error::WrongPurpose { .. } => Error::from(cause).with_hint(
                "a request is signed: have the CA run `cert --subject DN --pubkey PUB` instead",
            ),
            _ => cause.into(),
        })?;
        context.unlock(&mut token)?;
        let signature = token.sign_one(&key, draft.mu(), Hedging::Hedged)?;
        let result = json!({ "key": key.name, "subject": self.subject.to_string() });
        output.finish(context, result, draft.finish(&signature)?.to_pem())
    }
}

#[derive(clap::Args)]
pub struct Cert {
    /// The key on the token that signs, or whose certificate is stored or printed
    #[arg(short, long, value_name = "NAME")]
    key: String,
    #[command(flatten)]
    issue: Issue,
    /// Store the key's certificate from FILE on the token, in place of any other
    #[arg(long, value_name = "FILE", conflicts_with_all = ["subject", "csr", "output"])]
    import: Option<PathBuf>,
    /// Write the PEM to FILE
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Cert {
    pub fn run(self, context: &Context) -> Result<(), Error> {
        if let Some(file) = &self.import {
            return import(context, &self.key, file);
        }
        paths::check_distinct(self.issue.inputs(), &self.output)?;
        let output = PemOutput::begin(context, self.output.as_deref())?;
        if self.issue.is_requested() {
            return self.issue.run(context, &self.key, output);
        }
        let mut token = context.open_token()?;
        let key = token.key(&self.key)?;
        let certificate = own_certificate(&mut token, &key, &[])?;
        output.finish(context, to_json(&certificate), certificate.to_pem())
    }
}

fn import(context: &Context, name: &str, file: &Path) -> Result<(), Error> {
    let certificates = input::decode(file, Certificate::decode_all)?;
    let mut token = context.open_token()?;
    let key = token.key(name)?;
    let certificate = find(&certificates, &key)
        .ok_or_else(|| Error::from(token_keys::Error::CertificateForOtherKey).in_file(file))?;
    context.unlock(&mut token)?;
    token.set_certificate(Some(&key), certificate.as_der())?;
    let text = format!(
        "Stored the certificate of {} with the key \"{name}\".",
        holder(certificate)
    );
    context.console.print(&to_json(certificate), text)
}

/// PEM for a file, or else for standard output. A JSON result holds it either way.
pub struct PemOutput(Option<Output>);

impl PemOutput {
    fn begin(context: &Context, path: Option<&Path>) -> Result<Self, Error> {
        let output = path.map(|path| context.output(path, Contents::Public));
        Ok(Self(output.transpose()?))
    }

    pub fn finish(self, context: &Context, mut result: Value, pem: String) -> Result<(), Error> {
        result["pem"] = pem.as_str().into();
        match self.0 {
            Some(output) => {
                output.finish(pem.as_bytes())?;
                context.console.print(&result, "")
            }
            None => context.console.print(&result, pem),
        }
    }
}

fn find<'a>(certificates: &'a [Certificate], key: &Key) -> Option<&'a Certificate> {
    certificates
        .iter()
        .find(|certificate| certificate.is_for(&key.public_key))
}

/// The key's certificate: from among `given`, or else the one on the token.
pub fn own_certificate(
    token: &mut Token,
    key: &Key,
    given: &[Certificate],
) -> Result<Certificate, Error> {
    if let Some(certificate) = find(given, key) {
        return Ok(certificate.clone());
    }
    let Some(der) = token.certificate(Some(key))? else {
        let also = if given.is_empty() {
            ""
        } else {
            ", and those given are for other keys"
        };
        let message = format!(
            "the key \"{}\" has no certificate on the token{also}",
            key.name
        );
        return Err(
            Error::new(Status::Usage, "no_certificate", message).with_hint(
                "make one with `cert --subject DN`, or store one with `cert --import FILE`",
            ),
        );
    };
    let stored = Certificate::from_der(&der)?;
    // Other certificates are meant as the chain above it. If not, they were named by mistake.
    if !given.is_empty() && !given.iter().any(|other| other.subject() == stored.issuer()) {
        return Err(token_keys::Error::CertificateForOtherKey.into());
    }
    Ok(stored)
}

pub fn cms_signer(token: &mut Token, key: &Key, files: &[PathBuf]) -> Result<cms::Signer, Error> {
    let given = input::certificates(files)?;
    Ok(cms::Signer::new(
        &own_certificate(token, key, &given)?,
        &given,
    )?)
}

/// The subject, with its other names in angle brackets.
pub fn holder(certificate: &Certificate) -> String {
    with_other_names(&certificate.subject(), certificate.alternative_names())
}

pub fn with_other_names(subject: &Name, names: &[AlternativeName]) -> String {
    names
        .iter()
        .fold(subject.to_string(), |text, name| format!("{text} <{name}>"))
}

pub fn to_json(certificate: &Certificate) -> Value {
    let names = certificate.alternative_names().iter();
    json!({
        "subject": certificate.subject().to_string(),
        "other_names": names.map(ToString::to_string).collect::<Vec<_>>(),
        "issuer": certificate.issuer().to_string(),
        "not_before": certificate.validity().start().to_string(),
        "not_after": certificate.validity().end().to_string(),
        "ca": certificate.role() != Role::Leaf,
        "fingerprint": certificate.fingerprint(),
    })
}
