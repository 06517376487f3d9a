//! A set of attributes: an object's own, or a caller's template.

use std::collections::BTreeMap;

use cryptoki_sys::*;
use zeroize::Zeroizing;

use crate::failure::{Failure, Result, require};

/// Values are kept as the caller sees them, so that matching is comparing bytes.
#[derive(Clone, Default, PartialEq)]
pub struct Attributes(BTreeMap<CK_ATTRIBUTE_TYPE, Zeroizing<Vec<u8>>>);

impl Attributes {
    /// A template may repeat an attribute, but not contradict itself.
    pub fn add_consistent(&mut self, kind: CK_ATTRIBUTE_TYPE, value: &[u8]) -> Result {
        let earlier = self.0.entry(kind).or_insert_with(|| value.to_vec().into());
        require(**earlier == value, CKR_TEMPLATE_INCONSISTENT)
    }

    pub fn with(mut self, kind: CK_ATTRIBUTE_TYPE, value: impl AsRef<[u8]>) -> Self {
        self.0.insert(kind, value.as_ref().to_vec().into());
        self
    }

    pub fn with_number(self, kind: CK_ATTRIBUTE_TYPE, number: CK_ULONG) -> Self {
        self.with(kind, number.to_ne_bytes())
    }

    pub fn with_flag(self, kind: CK_ATTRIBUTE_TYPE, flag: bool) -> Self {
        self.with(kind, [CK_BBOOL::from(flag)])
    }

    pub fn with_false(self, kinds: &[CK_ATTRIBUTE_TYPE]) -> Self {
        let add = |all: Self, &kind| all.with_flag(kind, false);
        kinds.iter().fold(self, add)
    }

    pub fn with_empty(self, kinds: &[CK_ATTRIBUTE_TYPE]) -> Self {
        kinds.iter().fold(self, |all, &kind| all.with(kind, []))
    }

    pub fn get(&self, kind: CK_ATTRIBUTE_TYPE) -> Option<&[u8]> {
        self.0.get(&kind).map(|value| value.as_slice())
    }

    pub fn number(&self, kind: CK_ATTRIBUTE_TYPE) -> Result<Option<CK_ULONG>> {
        Ok(self.sized(kind)?.map(CK_ULONG::from_ne_bytes))
    }

    pub fn flag(&self, kind: CK_ATTRIBUTE_TYPE) -> Result<Option<bool>> {
        Ok(self.sized(kind)?.map(|[byte]| byte != CK_FALSE))
    }

    pub fn is_true(&self, kind: CK_ATTRIBUTE_TYPE) -> bool {
        matches!(self.flag(kind), Ok(Some(true)))
    }

    fn sized<const SIZE: usize>(&self, kind: CK_ATTRIBUTE_TYPE) -> Result<Option<[u8; SIZE]>> {
        let value = self.get(kind).map(<[u8; SIZE]>::try_from).transpose();
        value.map_err(|_| refusal(CKR_ATTRIBUTE_VALUE_INVALID, kind, "has the wrong size"))
    }

    /// Succeeds if every attribute of `template` is here, with the same value.
    pub fn satisfy(&self, template: &Self) -> Result {
        let mut wanted = template.0.iter();
        wanted.try_for_each(|(&kind, value)| match self.0.get(&kind) {
            Some(ours) if ours == value => Ok(()),
            Some(_) => Err(refusal(
                CKR_TEMPLATE_INCONSISTENT,
                kind,
                "cannot have that value",
            )),
            None => Err(refusal(CKR_ATTRIBUTE_TYPE_INVALID, kind, "cannot be set")),
        })
    }
}

fn refusal(code: CK_RV, kind: CK_ATTRIBUTE_TYPE, problem: &str) -> Failure {
    Failure::new(code, format!("attribute {kind:#x} {problem}"))
}
