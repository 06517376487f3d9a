//! A slot's objects by handle.

use std::collections::BTreeMap;
use std::sync::Arc;

use cryptoki_sys::{CK_OBJECT_HANDLE, CK_SESSION_HANDLE, CKR_HOST_MEMORY};

use super::{Attributes, Object};
use crate::failure::{Failure, Result};
use crate::new_handle;

/// No secret is added past this. The objects on the token count too, but always find room.
const MAX_OBJECTS: usize = 16_384;

#[derive(Default)]
pub struct Objects(BTreeMap<CK_OBJECT_HANDLE, Entry>);

struct Entry {
    object: Arc<Object>,
    /// `None` for an object on the token.
    session: Option<CK_SESSION_HANDLE>,
}

impl Objects {
    pub fn require_room(&self) -> Result {
        if self.0.len() >= MAX_OBJECTS {
            let reason = format!("a slot has at most {MAX_OBJECTS} objects; destroy used secrets");
            return Err(Failure::new(CKR_HOST_MEMORY, reason));
        }
        Ok(())
    }

    pub fn insert(
        &mut self,
        object: Object,
        session: Option<CK_SESSION_HANDLE>,
    ) -> CK_OBJECT_HANDLE {
        let (handle, object) = (new_handle(), Arc::new(object));
        self.0.insert(handle, Entry { object, session });
        handle
    }

    pub fn get(&self, handle: CK_OBJECT_HANDLE, logged_in: bool) -> Option<Arc<Object>> {
        let object = &self.0.get(&handle)?.object;
        object.is_visible(logged_in).then(|| object.clone())
    }

    pub fn matching(&self, template: &Attributes, logged_in: bool) -> Vec<CK_OBJECT_HANDLE> {
        let matches = |object: &Object| {
            object.is_visible(logged_in) && object.attributes.satisfy(template).is_ok()
        };
        let entries = self.0.iter().filter(|(_, entry)| matches(&entry.object));
        entries.map(|(&handle, _)| handle).collect()
    }

    /// An object that is still on the token keeps its handle.
    pub fn replace_token_objects(&mut self, mut found: Vec<Object>) {
        self.0.retain(|_, entry| {
            let mut same = found.extract_if(.., |object| *object == *entry.object);
            entry.session.is_some() || same.next().is_some()
        });
        for object in found {
            self.insert(object, None);
        }
    }

    pub fn destroy(&mut self, handle: CK_OBJECT_HANDLE) {
        self.0.remove(&handle);
    }

    pub fn destroy_those_of(&mut self, session: CK_SESSION_HANDLE) {
        self.0.retain(|_, entry| entry.session != Some(session));
    }

    /// A logout destroys private session objects, and the handles of private keys for good.
    pub fn invalidate_private(&mut self) {
        let private = self.0.extract_if(.., |_, it| !it.object.is_visible(false));
        let on_token = private.filter(|(_, entry)| entry.session.is_none());
        let renamed: Vec<_> = on_token.map(|(_, entry)| (new_handle(), entry)).collect();
        self.0.extend(renamed);
    }
}
