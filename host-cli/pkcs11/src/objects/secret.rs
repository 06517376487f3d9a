//! An ML-KEM shared secret, as a secret key that lives in the host's memory for one session.

use cryptoki_sys::*;
use token_keys::SharedSecret;

use super::{Attributes, Object, common_attributes};
use crate::failure::{Result, require};
use crate::new_handle;

/// What the template may choose, and the defaults. No mechanism here takes a secret key, so the
/// usages are only recorded.
const FLAGS: [(CK_ATTRIBUTE_TYPE, bool); 11] = [
    (CKA_PRIVATE, false),
    (CKA_DESTROYABLE, true),
    (CKA_SENSITIVE, false),
    (CKA_EXTRACTABLE, true),
    (CKA_ENCRYPT, false),
    (CKA_DECRYPT, false),
    (CKA_SIGN, false),
    (CKA_VERIFY, false),
    (CKA_WRAP, false),
    (CKA_UNWRAP, false),
    (CKA_DERIVE, false),
];

/// A template that has been accepted, before anyone is asked for a touch.
pub struct SecretRequest(Attributes);

impl SecretRequest {
    pub fn new(template: &Attributes) -> Result<Self> {
        let key_type = template.number(CKA_KEY_TYPE)?.unwrap_or(CKK_GENERIC_SECRET);
        let fits = matches!(key_type, CKK_GENERIC_SECRET | CKK_AES);
        require(fits, CKR_TEMPLATE_INCONSISTENT)?;
        let mut attributes = common_attributes(CKO_SECRET_KEY)
            .with_number(CKA_KEY_TYPE, key_type)
            .with_number(CKA_VALUE_LEN, size_of::<SharedSecret>() as CK_ULONG)
            .with_number(CKA_KEY_GEN_MECHANISM, CK_UNAVAILABLE_INFORMATION)
            .with(CKA_LABEL, template.get(CKA_LABEL).unwrap_or_default())
            .with(CKA_ID, template.get(CKA_ID).unwrap_or_default())
            .with_false(&[CKA_TOKEN, CKA_LOCAL, CKA_TRUSTED, CKA_WRAP_WITH_TRUSTED])
            .with_false(&[CKA_ALWAYS_SENSITIVE, CKA_NEVER_EXTRACTABLE]);
        for (kind, default) in FLAGS {
            attributes = attributes.with_flag(kind, template.flag(kind)?.unwrap_or(default));
        }
        attributes.satisfy(template)?;
        Ok(Self(attributes))
    }

    pub fn holding(self, secret: &SharedSecret) -> Object {
        let unique_id = format!("secret:{}", new_handle());
        let mut attributes = self.0.with(CKA_UNIQUE_ID, unique_id);
        if attributes.is_true(CKA_EXTRACTABLE) && !attributes.is_true(CKA_SENSITIVE) {
            attributes = attributes.with(CKA_VALUE, secret);
        }
        Object {
            attributes,
            key: None,
        }
    }
}
