//! Reading and writing the caller's memory. Only lists need to be aligned.

use std::slice;

use cryptoki_sys::*;

use crate::failure::{Result, require};
use crate::mechanism::SignatureParameters;
use crate::objects::Attributes;

const MAX_TEMPLATE_ATTRIBUTES: CK_ULONG = 256;
/// The largest value that an object has is a certificate.
const MAX_VALUE_BYTES: CK_ULONG = token_client::limits::CERTIFICATE as CK_ULONG;

pub unsafe fn read<T>(pointer: *const T) -> Result<T> {
    require(!pointer.is_null(), CKR_ARGUMENTS_BAD)?;
    Ok(pointer.read_unaligned())
}

/// An empty list may be null.
pub unsafe fn list<'a, T>(start: *const T, count: CK_ULONG) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    let fits = count as usize <= isize::MAX as usize / size_of::<T>();
    let is_usable = fits && !start.is_null() && start.is_aligned();
    require(is_usable, CKR_ARGUMENTS_BAD)?;
    Ok(slice::from_raw_parts(start, count as usize))
}

pub unsafe fn template(start: *const CK_ATTRIBUTE, count: CK_ULONG) -> Result<Attributes> {
    require(count <= MAX_TEMPLATE_ATTRIBUTES, CKR_ARGUMENTS_BAD)?;
    let mut template = Attributes::default();
    for attribute in list(start, count)? {
        require(
            attribute.ulValueLen <= MAX_VALUE_BYTES,
            CKR_ATTRIBUTE_VALUE_INVALID,
        )?;
        let value = list(attribute.pValue.cast(), attribute.ulValueLen)?;
        template.add_consistent(attribute.type_, value)?;
    }
    Ok(template)
}

/// Reads a mechanism that takes no parameter, once `accept` has accepted its type.
pub unsafe fn plain_mechanism<T>(
    mechanism: *const CK_MECHANISM,
    accept: impl FnOnce(CK_MECHANISM_TYPE) -> Result<T>,
) -> Result<T> {
    let mechanism = read(mechanism)?;
    let accepted = accept(mechanism.mechanism)?;
    require(mechanism.ulParameterLen == 0, CKR_MECHANISM_PARAM_INVALID)?;
    Ok(accepted)
}

pub unsafe fn signature_mechanism<'a>(
    mechanism: *const CK_MECHANISM,
) -> Result<SignatureParameters<'a>> {
    let mechanism = read(mechanism)?;
    require(mechanism.mechanism == CKM_ML_DSA, CKR_MECHANISM_INVALID)?;
    if mechanism.ulParameterLen == 0 {
        return SignatureParameters::new(CKH_HEDGE_PREFERRED, &[]);
    }
    let given = mechanism.pParameter.cast::<CK_SIGN_ADDITIONAL_CONTEXT>();
    let fits = mechanism.ulParameterLen as usize == size_of::<CK_SIGN_ADDITIONAL_CONTEXT>();
    require(fits && !given.is_null(), CKR_MECHANISM_PARAM_INVALID)?;
    let given = read(given)?;
    let context = list(given.pContext, given.ulContextLen);
    let context = context.map_err(|_| CKR_MECHANISM_PARAM_INVALID)?;
    SignatureParameters::new(given.hedgeVariant, context)
}

/// A place for a result, checked before any work is done.
pub struct Out<T>(*mut T);

impl<T: Copy> Out<T> {
    pub unsafe fn new(pointer: *mut T) -> Result<Self> {
        require(!pointer.is_null(), CKR_ARGUMENTS_BAD)?;
        Ok(Self(pointer))
    }

    pub unsafe fn set(self, value: T) -> Result {
        self.0.write_unaligned(value);
        Ok(())
    }

    /// There must be room for all of them.
    pub unsafe fn set_all(self, values: &[T]) {
        let bytes = values.as_ptr().cast::<u8>();
        bytes.copy_to_nonoverlapping(self.0.cast(), size_of_val(values));
    }
}

/// The standard's convention for output of variable length, which always reports that length.
pub enum Room<T> {
    Enough(Out<T>),
    /// The call ends with this result, and may be repeated.
    Lacking(Result),
}

impl<T: Copy> Room<T> {
    pub unsafe fn new(start: *mut T, length: *mut CK_ULONG, needed: usize) -> Result<Self> {
        let is_too_small = !start.is_null() && (read(length)? as usize) < needed;
        Out::new(length)?.set(needed as CK_ULONG)?;
        Ok(match Out::new(start) {
            Err(_) => Self::Lacking(Ok(())),
            Ok(_) if is_too_small => Self::Lacking(Err(CKR_BUFFER_TOO_SMALL.into())),
            Ok(out) => Self::Enough(out),
        })
    }
}

pub unsafe fn write_list<T: Copy>(start: *mut T, length: *mut CK_ULONG, values: &[T]) -> Result {
    match Room::new(start, length, values.len())? {
        Room::Enough(out) => out.set_all(values),
        Room::Lacking(result) => result?,
    }
    Ok(())
}
