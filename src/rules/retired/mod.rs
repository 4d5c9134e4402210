//! `[[retired]]` rules: fields that new output must not carry.
//!
//! `settings` is what a user writes, and `load` validates it. `from_schema` loads a rule's `source`
//! into a `schema`, and `wording` has what findings say.
//!
//! `check` shows each member of a document to a `matcher`. That knows the names, and asks
//! `conditions` whether the rule is narrower, `schema` whether the object fits, and `describing`
//! whether the name only describes a field. `marker` finds the field's value under another key.
//! `stripped` finds old records that a change took the field out of, among the `originals`.

mod check;
mod conditions;
mod describing;
mod from_schema;
mod load;
mod marker;
mod matcher;
mod originals;
mod schema;
mod settings;
mod stripped;
mod wording;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::check::RetiredChecker;
use self::conditions::Conditions;
pub use self::originals::Originals;
use self::schema::{Reach, Schema};
pub use self::settings::RetiredSettings;
pub use self::stripped::StrippedSearch;
use self::wording::{MOST_LISTED, Wording};
use super::Marker;
use super::info::{RuleInfo, list};
use super::rule::{FileContext, Rule};
use super::traversal::Checker;
use super::words::Word;
use crate::finding::{Code, Help, Violation, quote};
use crate::syntax::Omissions;
use crate::syntax::code::{Section, Site};

#[derive(Debug)]
pub struct Retired {
    info: RuleInfo,
    /// The retired fields, by name.
    fields: BTreeMap<String, Field>,
    /// Absent if the rule has no `source`, or if no file of the change needs it.
    schema: Option<Schema>,
    conditions: Conditions,
    wording: Wording,
    /// Findings are counted, and not told apart by their records.
    is_hand_edited: bool,
    /// In source code, a string literal that is the name counts even if it is not written as a key.
    finds_literals: bool,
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
    reach: Reach,
    /// One for each of [`Conditions::written_values`].
    messages: Vec<Arc<str>>,
    /// The property's description, where the rule has no help of its own.
    help: Option<Arc<Help>>,
}

impl Retired {
    /// The field of this name, unless the schema also has a live member of that name.
    fn field(&self, name: &[u8]) -> Option<&Field> {
        self.fields.get(str::from_utf8(name).ok()?).filter(|field| field.reach != Reach::Nowhere)
    }
}

impl Rule for Retired {
    fn info(&self) -> &RuleInfo {
        &self.info
    }

    fn words(&self) -> Vec<Word> {
        // A marker that holds a field's name is found by that name already.
        let marker =
            self.marker().filter(|marker| !self.fields.keys().any(|name| marker.contains(name)));
        self.fields.keys().map(String::as_str).chain(marker).map(Word::exact).collect()
    }

    fn checker<'a>(&'a self, file: FileContext<'a>) -> Box<dyn Checker + 'a> {
        Box::new(RetiredChecker::new(self, file))
    }

    fn summary(&self) -> String {
        let fields = format!("Retires {}", list(&self.names(), MOST_LISTED));
        [&[fields], &self.conditions.phrases[..]].concat().join(" ")
    }

    fn remarks(&self) -> Vec<String> {
        let schema =
            self.schema.iter().flat_map(|schema| from_schema::remarks(schema, &self.fields));
        let counting = self
            .is_hand_edited
            .then(|| "Its findings are counted, so only one more is new.".to_owned());
        schema.chain(counting).collect()
    }

    fn names(&self) -> Vec<&str> {
        self.fields.keys().map(String::as_str).collect()
    }

    fn explain(&self, name: &str) -> Vec<String> {
        let RuleInfo { id, about, .. } = &self.info;
        let Some(field) = self.fields.get(name) else { return Vec::new() };
        let place = match field.reach {
            Reach::Anywhere => "",
            Reach::SourceCode | Reach::Nowhere => {
                " in objects that fit a schema which deprecates it"
            }
        };
        let what = format!("`{name}` is a retired field{place}, under the rule {id}.");
        let help = field.help.as_deref().unwrap_or(&self.emitted.help);
        let remedy = format!("What to do: {}", help.words(None));
        [what, <dyn Rule>::describe(self)]
            .into_iter()
            .chain(about.clone())
            .chain([remedy])
            .collect()
    }

    fn marker(&self) -> Option<&str> {
        Some(&self.value_marker.as_ref()?.value)
    }

    fn looks_for_in_code(&self, _: FileContext, content: &[u8], section: Section) -> bool {
        (section == Section::Writes || self.finds_literals) && self.field(content).is_some()
    }

    fn check_code(&self, _: FileContext, site: &Site, text: &[u8]) -> Option<Violation> {
        let name = &text[site.content.clone()];
        let counts = site.is_write || site.is_string && self.finds_literals;
        let code = self.written.as_ref().filter(|_| counts && self.field(name).is_some())?;
        let verb = if site.is_write { "writes" } else { "names" };
        let message = format!("this code {verb} the retired field {}", quote(name));
        Some(Violation::counted(code, site.span.clone(), name, message))
    }
}
