//! `pointer`, `value` and `when`, which narrow a retirement to some uses of a name.

use std::collections::HashMap;
use std::sync::Arc;

use toml::Spanned;

use super::settings::RetiredSettings;
use crate::digest::Digest;
use crate::error::Result;
use crate::rules::traversal::{Cursor, Step};
use crate::settings::{SettingsFile, Text};
use crate::syntax::{self, Digester, Value, pointer};

const ANY: &str = "*";

#[derive(Debug)]
pub struct Conditions {
    /// The parts of the pointer. The last one is the field.
    pointer: Option<Vec<String>>,
    value: Option<Values>,
    /// The key and the values of `when`.
    when: Option<(String, Values)>,
    /// Each condition in words, as in "at `/a/b`".
    pub phrases: Vec<String>,
}

/// The values that a setting matches, each with how it is written.
#[derive(Debug)]
struct Values(Vec<(Digest, String)>);

impl Values {
    /// A list matches each of its items, and also an array that equals the whole list.
    fn new(setting: &toml::Value) -> Self {
        let values = setting.as_array().into_iter().flatten().chain([setting]);
        Self(values.map(|value| (digest_of(value), value.to_string())).collect())
    }

    fn position(&self, value: Digest) -> Option<usize> {
        self.0.iter().position(|(own, _)| *own == value)
    }
}

/// Whether an object has the rule's `when` member, by the object's id.
pub type WhenCache = HashMap<usize, bool, foldhash::fast::RandomState>;

impl Conditions {
    pub(super) fn new(file: &Arc<SettingsFile>, settings: &RetiredSettings) -> Result<Self> {
        let value = settings.value.as_ref().map(Spanned::get_ref);
        let when = settings.when.as_ref().map(Spanned::get_ref);
        let phrases = [
            settings.pointer.as_ref().map(|pointer| format!("at `{}`", pointer.get_ref())),
            value.map(|value| format!("with the value {}", in_words(value))),
            when.map(|when| format!("where `{}` is {}", when.key, in_words(&when.value))),
        ];
        Ok(Self {
            pointer: settings
                .pointer
                .as_ref()
                .map(|pointer| parts_of(file, pointer))
                .transpose()?,
            value: value.map(Values::new),
            when: when.map(|when| (when.key.clone(), Values::new(&when.value))),
            phrases: phrases.into_iter().flatten().collect(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.phrases.is_empty()
    }

    pub fn pointed_field(&self) -> Option<&String> {
        self.pointer.as_ref()?.last()
    }

    /// The values that the field is retired with. One `None` stands for any value.
    pub fn written_values(&self) -> impl Iterator<Item = Option<&str>> {
        let listed = self.value.iter().flat_map(|values| &values.0);
        listed
            .map(|(_, written)| Some(written.as_str()))
            .chain(self.value.is_none().then_some(None))
    }

    /// Whether the pointer spells out the key above the field. With `/properties/a`, the user means
    /// that place, although a map called `properties` usually only describes fields.
    pub fn names_container(&self) -> bool {
        self.pointer
            .as_ref()
            .and_then(|parts| parts.iter().nth_back(1))
            .is_some_and(|part| part != ANY)
    }

    /// If the conditions hold, gives the position of the value in [`Self::written_values`]. The
    /// cursor is at `value`, which stands under the field.
    pub fn hold(&self, cursor: &Cursor, value: Value, cache: &mut WhenCache) -> Option<usize> {
        let position = match &self.value {
            Some(values) => values.position(cursor.digest(value))?,
            None => 0,
        };
        (self.is_at_pointer(cursor) && self.is_under_when(cursor, cache)).then_some(position)
    }

    /// A key that stands alone in text has no known place, and nor has one in a cut document.
    fn is_at_pointer(&self, cursor: &Cursor) -> bool {
        let Some(parts) = &self.pointer else { return true };
        cursor.fragment.is_none()
            && !cursor.is_cut_out
            && parts.len() == cursor.steps().len()
            && parts.iter().zip(cursor.steps()).all(|(part, step)| names_step(part, step))
    }

    fn is_under_when(&self, cursor: &Cursor, cache: &mut WhenCache) -> bool {
        let Some((key, values)) = &self.when else { return true };
        let is_wanted = |value| values.position(cursor.digest(value)).is_some();
        let mut containers = cursor.steps().iter().map(|step| step.container);
        cursor.fragment.is_none()
            && containers.any(|container| {
                let has_member = || container.get_all(key).any(is_wanted);
                *cache.entry(container.id()).or_insert_with(has_member)
            })
    }
}

/// Whether one part of a pointer matches the key or index of a step.
fn names_step(part: &str, step: &Step) -> bool {
    match step.key.as_deref() {
        _ if part == ANY => true,
        Some(key) => key == part.as_bytes(),
        None => part.parse() == Ok(step.index),
    }
}

/// A list reads as `"a" or "b"`.
fn in_words(setting: &toml::Value) -> String {
    match setting.as_array().filter(|items| !items.is_empty()) {
        Some(items) => Vec::from_iter(items.iter().map(ToString::to_string)).join(" or "),
        None => setting.to_string(),
    }
}

fn parts_of(file: &Arc<SettingsFile>, setting: &Text) -> Result<Vec<String>> {
    let refuse = |cause: &str, remedy: &str| Err(file.origin(setting).error(cause, remedy));
    let Some(parts) = pointer::split(setting.get_ref()) else {
        return refuse(
            "`pointer` is not a JSON Pointer",
            "Write it as in `/users/*/id`, with `~1` for a slash in a key and `~0` for a tilde.",
        );
    };
    if parts.last().is_none_or(|last| last == ANY || last.bytes().all(|byte| byte.is_ascii_digit()))
    {
        return refuse(
            "`pointer` does not end with the name of a key",
            "End it with the retired key.",
        );
    }
    if parts.iter().any(|part| part != ANY && part.contains(ANY)) {
        return refuse(
            "in `pointer`, a `*` stands only for one whole key or index",
            "Spell each level out, or use `field` for any depth.",
        );
    }
    Ok(parts)
}

/// The digest that an equal value has in any checked file.
fn digest_of(value: &toml::Value) -> Digest {
    let document = syntax::toml::parse(&format!("value = {value}"));
    let digest = |document: syntax::Document| {
        Some(Digester::default().digest(document.roots().next()?.get("value")?))
    };
    document.ok().and_then(digest).unwrap_or_default()
}
