//! Finding, reading and destroying objects.

use cryptoki_sys::*;

use super::guard;
use super::pointers::{self, Out, list, write_list};
use crate::failure::{Result, require};
use crate::module::Module;
use crate::objects::Object;

pub unsafe extern "C" fn C_FindObjectsInit(
    session: CK_SESSION_HANDLE,
    template: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        let mut operations = session.operations();
        require(operations.search.is_none(), CKR_OPERATION_ACTIVE)?;
        let found = match pointers::template(template, count) {
            // No object has two values for one attribute.
            Err(failure) if failure.code == CKR_TEMPLATE_INCONSISTENT => Vec::new(),
            template => session.search(&template?)?,
        };
        operations.search = Some(found.into_iter());
        Ok(())
    })
}

pub unsafe extern "C" fn C_FindObjects(
    session: CK_SESSION_HANDLE,
    objects: *mut CK_OBJECT_HANDLE,
    capacity: CK_ULONG,
    count: *mut CK_ULONG,
) -> CK_RV {
    guard(|| {
        let session = Module::session(session)?;
        let (objects, count) = (Out::new(objects)?, Out::new(count)?);
        let mut operations = session.operations();
        let search = operations.search.as_mut();
        let search = search.ok_or(CKR_OPERATION_NOT_INITIALIZED)?;
        let next: Vec<_> = search.take(capacity as usize).collect();
        objects.set_all(&next);
        count.set(next.len() as CK_ULONG)
    })
}

pub unsafe extern "C" fn C_FindObjectsFinal(session: CK_SESSION_HANDLE) -> CK_RV {
    guard(|| {
        let search = Module::session(session)?.operations().search.take();
        require(search.is_some(), CKR_OPERATION_NOT_INITIALIZED)
    })
}

/// One attribute's failure does not stop the others from being filled in.
pub unsafe extern "C" fn C_GetAttributeValue(
    session: CK_SESSION_HANDLE,
    object: CK_OBJECT_HANDLE,
    template: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
) -> CK_RV {
    guard(|| {
        let object = Module::session(session)?.object(object);
        let object = object.ok_or(CKR_OBJECT_HANDLE_INVALID)?;
        let mut result = Ok(());
        for index in 0..list(template, count)?.len() {
            result = result.and(fill_in(template.add(index), &object));
        }
        result
    })
}

unsafe fn fill_in(attribute: *mut CK_ATTRIBUTE, object: &Object) -> Result {
    let length = &raw mut (*attribute).ulValueLen;
    object
        .attribute((*attribute).type_)
        .and_then(|value| write_list((*attribute).pValue.cast(), length, value))
        .inspect_err(|_| length.write_unaligned(CK_UNAVAILABLE_INFORMATION))
}

pub unsafe extern "C" fn C_DestroyObject(
    session: CK_SESSION_HANDLE,
    object: CK_OBJECT_HANDLE,
) -> CK_RV {
    guard(|| Module::session(session)?.destroy(object))
}
