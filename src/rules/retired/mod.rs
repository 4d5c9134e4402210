//! `[[retired]]` rules: fields that new output must not carry.
//!
//! `settings` is what a user writes, and `load` validates it, with `schema` for fields that come
//! from a schema and `wording` for what findings say. `check` finds the fields, unless
//! `conditions` narrow the rule or `describing` shows that the name only describes a field.
//! `stripped` finds old records that a change took the field out of.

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

use self::check::RetiredChecker;
use self::conditions::Conditions;
pub use self::settings::RetiredSettings;
pub use self::stripped::StrippedSearch;
use super::Marker;
use super::info::{RuleInfo, list};
use super::rule::{FileContext, Rule};
use super::traversal::Checker;
use super::words::Word;
use crate::finding::{Code, Help, Violation, quote};
use crate::syntax::Omissions;
use crate::syntax::code::{Section, Site};

/// A schema may deprecate hundreds of names, so a summary lists only this many.
const MOST_LISTED: usize = 12;

#[derive(Debug)]
pub struct Retired {
    info: RuleInfo,
    /// By name. There is one, unless a schema gives them.
    fields: BTreeMap<String, Field>,
    /// Names that the schema deprecates in one place and keeps in another. They are not retired.
    still_live: Vec<String>,
    conditions: Conditions,
    wrappers: Vec<String>,
    describing_maps: Vec<String>,
    record_flag: Option<String>,
    value_marker: Option<Marker>,
    /// The keys that stripping a record takes out of it or changes.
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
    help: Option<Arc<Help>>,
}

impl Retired {
    fn field(&self, name: &[u8]) -> Option<&Field> {
        self.fields.get(str::from_utf8(name).ok()?)
    }
}

impl Rule for Retired {
    fn info(&self) -> &RuleInfo {
        &self.info
    }

    fn words(&self) -> Vec<Word> {
        self.fields.keys().map(|name| Word::exact(name)).collect()
    }

    fn checker<'a>(&'a self, file: FileContext<'a>) -> Box<dyn Checker + 'a> {
        Box::new(RetiredChecker::new(self, file))
    }

    fn summary(&self) -> String {
        let fields = format!("Retires {}", list(&self.names(), MOST_LISTED));
        [&[fields], &self.conditions.phrases[..]].concat().join(" ")
    }

    fn remarks(&self) -> Vec<String> {
        let names = list(&self.still_live, usize::MAX);
        let remark = format!("Not retired, as they are also live properties: {names}.");
        Vec::from_iter((!self.still_live.is_empty()).then_some(remark))
    }

    fn names(&self) -> Vec<&str> {
        self.fields.keys().map(String::as_str).collect()
    }

    fn explain(&self, name: &str) -> Vec<String> {
        let RuleInfo { id, about, .. } = &self.info;
        let Some(field) = self.fields.get(name).filter(|_| id != name) else { return Vec::new() };
        let what = format!("`{name}` is a retired field, under the rule {id}.");
        let help = field.help.as_deref().unwrap_or(&self.emitted.help);
        let remedy = format!("What to do: {}", help.words(None));
        [what, <dyn Rule>::describe(self)]
            .into_iter()
            .chain(about.clone())
            .chain([remedy])
            .collect()
    }

    fn marker_of(&self, key: &[u8]) -> Option<&str> {
        self.field(key)?;
        Some(&self.value_marker.as_ref()?.value)
    }

    fn looks_for_in_code(&self, _: FileContext, content: &[u8], section: Section) -> bool {
        section == Section::Writes && self.field(content).is_some()
    }

    fn check_code(&self, _: FileContext, site: &Site, text: &[u8]) -> Option<Violation> {
        let name = &text[site.content.clone()];
        let code = self.written.as_ref().filter(|_| site.is_write && self.field(name).is_some())?;
        let message = format!("this code writes the retired field {}", quote(name));
        Some(Violation::counted(code, site.span.clone(), name, message))
    }
}
