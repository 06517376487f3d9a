//! The templates of `C_GenerateKeyPair`.

use cryptoki_sys::*;
use token_client::{Info, KeySummary, Origin, Policy};
use token_keys::Algorithm;

use super::stored::key_pair_attributes;
use super::{Attributes, CKA_PQTOKEN_NO_TOUCH};
use crate::failure::{Failure, Result};
use crate::mechanism::Scheme;

pub struct KeyPairRequest {
    pub name: String,
    pub algorithm: Algorithm,
    pub policy: Policy,
    templates: [Attributes; 2],
}

impl KeyPairRequest {
    pub fn new(scheme: &Scheme, public: Attributes, private: Attributes) -> Result<Self> {
        let missing =
            |what| Failure::new(CKR_TEMPLATE_INCOMPLETE, format!("a key pair needs {what}"));
        let parameter_set = public.number(CKA_PARAMETER_SET)?;
        let parameter_set = parameter_set.ok_or_else(|| missing("CKA_PARAMETER_SET"))?;
        let algorithm = scheme.algorithm(parameter_set);
        // Left out, it means a key that ends with its session, which the token does not have.
        let on_token = private.flag(CKA_TOKEN)?;
        on_token.ok_or_else(|| missing("CKA_TOKEN set to true"))?;
        let name = given(&private, CKA_LABEL).or(given(&public, CKA_LABEL));
        let name = name.ok_or_else(|| missing("a CKA_LABEL"))?.to_vec();
        Ok(Self {
            algorithm: algorithm.ok_or(CKR_PARAMETER_SET_NOT_SUPPORTED)?,
            policy: Policy {
                no_touch: private.flag(CKA_PQTOKEN_NO_TOUCH)?.unwrap_or(false),
                for_restore: false,
            },
            templates: [public, private].map(|template| named(template, &name)),
            name: String::from_utf8(name).map_err(Failure::with(CKR_ATTRIBUTE_VALUE_INVALID))?,
        })
    }

    /// No key is made unless it will be exactly as the templates say.
    pub fn check_templates(&self, token: &Info) -> Result {
        let key = KeySummary {
            name: self.name.clone(),
            algorithm: self.algorithm,
            policy: self.policy,
            origin: Origin::Generated,
        };
        let halves = key_pair_attributes(&key, token);
        let mut pairs = halves.iter().zip(&self.templates);
        pairs.try_for_each(|(half, template)| half.satisfy(template))
    }
}

/// Libraries send an empty label or ID where their caller gave none.
fn given(template: &Attributes, kind: CK_ATTRIBUTE_TYPE) -> Option<&[u8]> {
    template.get(kind).filter(|value| !value.is_empty())
}

fn named(mut template: Attributes, name: &[u8]) -> Attributes {
    for kind in [CKA_LABEL, CKA_ID] {
        if given(&template, kind).is_none() {
            template = template.with(kind, name);
        }
    }
    template
}
