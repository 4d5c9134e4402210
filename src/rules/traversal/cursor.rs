//! Where a walk stands in a document.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::digest::Digest;
use crate::syntax::{Digester, Value};

/// A longer key is cut in pointers, or one huge key could be repeated in every finding below it.
const LONGEST_POINTER_KEY: usize = 1024;

/// One step down from a container.
pub struct Step<'a> {
    pub container: Value<'a>,
    /// The member's key. An item of an array has none.
    pub key: Option<Cow<'a, [u8]>>,
    pub index: usize,
}

/// A member that stands in text outside any document. It is shown as an object of its own.
#[derive(Clone, Copy)]
pub struct Fragment {
    /// The digest of the brackets around it, or else of its string, line or paragraph.
    pub record: Digest,
}

pub struct Cursor<'a> {
    /// From the root to the value being visited.
    pub(super) steps: Vec<Step<'a>>,
    outer_key: Option<Vec<u8>>,
    /// If the document is in a string, the keys above that string that could be a rule's field.
    keys_above_string: Vec<Vec<u8>>,
    pub fragment: Option<Fragment>,
    /// The document is an inner part of one that was cut, so its root is not the true one.
    pub is_cut_out: bool,
    digester: RefCell<Digester>,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(
        outer_key: Option<Vec<u8>>,
        keys_above_string: Vec<Vec<u8>>,
        fragment: Option<Fragment>,
        is_cut_out: bool,
    ) -> Self {
        Self {
            steps: Vec::new(),
            outer_key,
            keys_above_string,
            fragment,
            is_cut_out,
            digester: RefCell::default(),
        }
    }

    /// The key that the container stands under, in the document or in the text above it.
    pub fn container_key(&self) -> Option<&[u8]> {
        self.steps.iter().nth_back(1).map_or(self.outer_key.as_deref(), |step| step.key.as_deref())
    }

    /// The key that the text shows the whole document to stand under.
    pub fn outer_key(&self) -> Option<&[u8]> {
        self.outer_key.as_deref()
    }

    /// The keys on the way to the value: in the document, in the text above it, and above the
    /// string that holds that text. Of the last, only those with a rule's word are known.
    pub fn keys_above(&self) -> impl Iterator<Item = &[u8]> {
        let own = self.steps.iter().filter_map(|step| step.key.as_deref());
        own.chain(self.outer_key()).chain(self.keys_above_string.iter().map(Vec::as_slice))
    }

    /// The object that has the container as a member.
    pub fn owner(&self) -> Option<Value<'a>> {
        self.steps.iter().nth_back(1).map(|step| step.container)
    }

    pub fn steps(&self) -> &[Step<'a>] {
        &self.steps
    }

    /// The object or array that holds the value.
    pub fn container(&self) -> Option<Value<'a>> {
        self.steps.last().map(|step| step.container)
    }

    /// The object that has the container under one of these keys.
    pub fn owner_under(&self, keys: &[impl AsRef<str>]) -> Option<Value<'a>> {
        let step = self.steps.iter().nth_back(1)?;
        let key = step.key.as_deref()?;
        keys.iter().any(|wanted| wanted.as_ref().as_bytes() == key).then_some(step.container)
    }

    /// The digest of any value of the document. A fragment's own object stands for its record.
    pub fn digest(&self, value: Value) -> Digest {
        match self.fragment {
            Some(fragment) if value.id() == 0 => fragment.record,
            _ => self.digester.borrow_mut().digest(value),
        }
    }

    /// A JSON Pointer to the value, and on through `keys`.
    pub fn pointer(&self, keys: &[Value]) -> Arc<str> {
        let mut pointer = pointer_through(&self.steps);
        keys.iter().for_each(|key| push_key(&mut pointer, &key.text().unwrap_or_default()));
        pointer.into()
    }

    /// A JSON Pointer to the value, or to a container on the way to it.
    pub fn pointer_to(&self, value: Value) -> String {
        let above = self.steps.iter().position(|step| step.container.id() == value.id());
        pointer_through(&self.steps[..above.unwrap_or(self.steps.len())])
    }
}

fn pointer_through(steps: &[Step]) -> String {
    let mut pointer = String::new();
    for step in steps {
        match &step.key {
            Some(key) => push_key(&mut pointer, key),
            None => push_key(&mut pointer, step.index.to_string().as_bytes()),
        }
    }
    pointer
}

fn push_key(pointer: &mut String, key: &[u8]) {
    pointer.push('/');
    for character in key.chars().take(LONGEST_POINTER_KEY) {
        match character {
            '~' => pointer.push_str("~0"),
            '/' => pointer.push_str("~1"),
            _ => pointer.push(character),
        }
    }
}
