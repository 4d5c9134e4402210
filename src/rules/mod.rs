//! The rules: what makes a file's content a finding.
//!
//! Each kind of rule is one folder that implements [`Rule`], and one row in `kinds`. Nothing else
//! here knows a particular kind.
//!
//! - **Loading.** `load` hands each table of a settings file to its kind, with a `context` that
//!   reads `source` files and makes codes through the `registry`. The result is a [`RuleSet`].
//!   Where a source is a schema, `references` follows each `$ref`.
//! - **Checking.** `selection` picks the rules for a path, and `file_rules` runs them. `words`
//!   skips text that holds none of their words. `traversal` parses the rest and shows it to each
//!   rule's checker, and `code` does the same for source code. `unreadable` reports text that
//!   could not be parsed and could hide a finding.

mod code;
mod context;
mod file_rules;
mod info;
mod kinds;
mod load;
mod one_or_more;
mod references;
mod registry;
pub mod retired;
mod rule;
mod selection;
mod signature;
mod source;
mod syntax_check;
mod traversal;
mod unreadable;
pub mod vocabulary;
mod words;

use std::collections::HashSet;
use std::sync::Arc;

use bstr::BString;
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::context::ChangedFiles;
pub use self::file_rules::{FileRules, ScanKey};
pub use self::kinds::KINDS;
pub use self::load::RuleFile;
pub use self::registry::{CodeFilter, require_known};
pub use self::rule::Rule;
use self::selection::Selections;
pub use self::syntax_check::SyntaxCheck;
use crate::finding::{Code, Violation};
use crate::input::{Chunk, FileKind, Unread};
use crate::settings::UnusedSetting;

/// The built-in rules and the user's own, validated.
#[derive(Debug)]
pub struct RuleSet {
    pub rules: Vec<Box<dyn Rule>>,
    /// Every code, in the order in which to list them.
    pub codes: Vec<Arc<Code>>,
    pub frozen_changed: Arc<Code>,
    pub loosened: Arc<Code>,
    pub unreadable: Arc<Code>,
    pub example: Arc<Code>,
    pub ignored: Arc<Code>,
    pub unused: Arc<Code>,
    /// The files that rules read their fields and tokens from.
    pub sources: HashSet<BString>,
    /// The ids of the rules whose source was not read, as no file of the change needs it.
    pub unread_rules: HashSet<String>,
    pub unused_settings: Vec<UnusedSetting>,
    selections: Selections,
}

impl RuleSet {
    pub fn with_id(&self, id: &str) -> Option<&dyn Rule> {
        self.rules.iter().find(|rule| rule.info().id == id).map(Box::as_ref)
    }

    /// Makes the rules parse and visit everything, to show that the prefilter changes no finding.
    #[cfg(any(test, feature = "fuzzing"))]
    pub fn turn_off_prefilter(&mut self) {
        self.selections.finds_words_everywhere = true;
    }
}

/// A search through one file: for what breaks the rules, or for stripped records.
pub trait FileCheck: Sync {
    fn kind(&self) -> FileKind;
    /// The spans of the violations are in the chunk's text.
    fn scan(&self, chunk: &Chunk) -> Vec<Violation>;
    /// What to report when the rest of the file cannot be read.
    fn unread(&self, why: &Unread) -> Option<Violation>;
}

/// A member of an object.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    pub key: String,
    pub value: String,
}
