//! `[[retired]]` rules: fields that new output must not carry.

mod check;
mod conditions;
mod describing;
mod load;
mod schema;
mod settings;
mod stripped;
mod wording;

use std::collections::BTreeMap;
use std::sync::Arc;

use bstr::BString;

pub(super) use self::check::{Check, State};
use self::conditions::Conditions;
pub use self::settings::RetiredSettings;
pub use self::stripped::Remainders;
use super::{Marker, RuleInfo, Violation};
use crate::digest::Digest;
use crate::finding::{Advice, Code, quote};
use crate::location::Span;
use crate::settings::Day;
use crate::syntax::Omissions;

#[derive(Debug)]
pub struct Retired {
    pub info: RuleInfo,
    /// By name. There is one, unless a schema gives them.
    fields: BTreeMap<String, Field>,
    /// Names that the schema deprecates in one place and keeps in another, so that they are not
    /// retired.
    pub still_live: Vec<String>,
    /// The schema's own keywords and examples are not output.
    schema_path: Option<BString>,
    pub conditions: Conditions,
    pub deadline: Option<Day>,
    wrappers: Vec<String>,
    describing_maps: Vec<String>,
    record_flag: Option<String>,
    value_marker: Option<Marker>,
    /// What stripping a record takes out of it or changes.
    omissions: Arc<Omissions>,
    emitted: Arc<Code>,
    stripped: Arc<Code>,
    /// Present if the rule reads source code.
    written: Option<Arc<Code>>,
}

#[derive(Debug)]
struct Field {
    message: Arc<str>,
    /// The property's description, where the rule has no help of its own.
    advice: Option<Arc<Advice>>,
}

impl Retired {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str)
    }

    fn field(&self, name: &[u8]) -> Option<&Field> {
        self.fields.get(str::from_utf8(name).ok()?)
    }

    pub(super) fn retires(&self, name: &[u8]) -> bool {
        self.field(name).is_some()
    }

    /// For source code that writes the key `name`.
    pub(super) fn written(&self, span: Span, name: &[u8], record: Digest) -> Option<Violation> {
        let code = self.written.as_ref().filter(|_| self.retires(name))?;
        Some(Violation::new(
            code,
            span,
            name,
            record,
            format!("this code writes the retired field {}", quote(name)),
        ))
    }

    /// What to do about one of its fields.
    pub fn help_for(&self, name: &str) -> Option<&str> {
        Some(
            self.fields
                .get(name)?
                .advice
                .as_ref()
                .map_or(&self.emitted.help, |advice| &advice.help),
        )
    }

    pub(super) fn applies_to(&self, path: &[u8]) -> bool {
        self.info.applies_to(path) && self.schema_path.as_ref().is_none_or(|own| own != path)
    }
}
