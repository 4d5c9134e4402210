//! `pointer`, `value` and `when`: what narrows a retirement to some uses of a name.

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
    /// The parts of the pointer, the field last.
    pointer: Option<Vec<String>>,
    value: Option<Digest>,
    when: Option<(String, Digest)>,
    /// For people, as in "at `/a/b`".
    pub phrases: Vec<String>,
}

/// Whether an object has the rule's `when` member, by the object's id.
pub type WhenCache = HashMap<usize, bool, foldhash::fast::RandomState>;

impl Conditions {
    pub(super) fn new(file: &Arc<SettingsFile>, settings: &RetiredSettings) -> Result<Self> {
        let value = settings.value.as_ref().map(Spanned::get_ref);
        let when = settings.when.as_ref().map(Spanned::get_ref);
        let phrases = [
            settings.pointer.as_ref().map(|pointer| format!("at `{}`", pointer.get_ref())),
            value.map(|value| format!("with the value {value}")),
            when.map(|when| format!("where `{}` is {}", when.key, when.value)),
        ];
        Ok(Self {
            pointer: settings
                .pointer
                .as_ref()
                .map(|pointer| parts_of(file, pointer))
                .transpose()?,
            value: value.map(digest_of),
            when: when.map(|when| (when.key.clone(), digest_of(&when.value))),
            phrases: phrases.into_iter().flatten().collect(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.phrases.is_empty()
    }

    pub fn pointed_field(&self) -> Option<&String> {
        self.pointer.as_ref()?.last()
    }

    /// A pointer such as `/properties/a` means that very place, whatever maps of that name usually
    /// hold.
    pub fn names_container(&self) -> bool {
        self.pointer
            .as_ref()
            .and_then(|parts| parts.iter().nth_back(1))
            .is_some_and(|part| part != ANY)
    }

    /// The cursor is at `value`, which stands under the field.
    pub fn hold(&self, cursor: &Cursor, value: Value, cache: &mut WhenCache) -> bool {
        if cursor.fragment.is_some() {
            return self.is_empty();
        }
        let steps = cursor.steps();
        let is_at = |parts: &Vec<String>| {
            !cursor.is_cut_out
                && parts.len() == steps.len()
                && parts.iter().zip(steps).all(|(part, step)| leads(part, step))
        };
        let is_under = |(key, wanted): &(String, Digest)| {
            steps.iter().any(|Step { container, .. }| {
                let has_member =
                    || container.get_all(key).any(|value| cursor.digest(value) == *wanted);
                *cache.entry(container.id()).or_insert_with(has_member)
            })
        };
        self.pointer.as_ref().is_none_or(is_at)
            && self.value.is_none_or(|wanted| cursor.digest(value) == wanted)
            && self.when.as_ref().is_none_or(is_under)
    }
}

fn leads(part: &str, step: &Step) -> bool {
    part == ANY
        || step
            .key
            .as_deref()
            .map_or_else(|| part.parse() == Ok(step.index), |key| key == part.as_bytes())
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

/// The same as that of an equal value in any checked file.
fn digest_of(value: &toml::Value) -> Digest {
    let document = syntax::toml::parse(&format!("value = {value}"));
    let digest = |document: syntax::Document| {
        Some(Digester::default().digest(document.roots().next()?.get("value")?))
    };
    document.ok().and_then(digest).unwrap_or_default()
}
