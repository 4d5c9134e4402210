//! The rules: one folder for each kind, and the traversal that shows them a file.

mod code;
mod dispatch;
mod file_rules;
mod info;
mod load;
pub mod loader;
mod matches;
mod registry;
pub mod retired;
mod selection;
mod source;
mod traversal;
mod unreadable;
pub mod vocabulary;
mod words;

use std::collections::HashSet;
use std::sync::Arc;

use bstr::BString;
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::file_rules::{FileRules, ScanKey};
pub use self::info::RuleInfo;
pub use self::load::RuleFile;
use self::loader::Loader;
pub use self::matches::Violation;
pub use self::registry::{CodeFilter, require_known};
use self::retired::Retired;
use self::selection::Selections;
use self::vocabulary::Vocabulary;
use crate::finding::Code;
use crate::input::{Chunk, FileKind, Unread};
use crate::settings::{Origin, UnusedSetting};

/// The built-in rules and the user's own, validated.
#[derive(Debug)]
pub struct RuleSet {
    pub retired: Vec<Retired>,
    pub vocabularies: Vec<Vocabulary>,
    pub loaders: Vec<Loader>,
    /// Every code, in the order of the rules.
    pub codes: Vec<Arc<Code>>,
    pub frozen_changed: Arc<Code>,
    pub loosened: Arc<Code>,
    pub unreadable: Arc<Code>,
    example: Arc<Code>,
    pub ignored: Arc<Code>,
    /// The files that rules read their fields and tokens from.
    pub sources: HashSet<BString>,
    pub unused_settings: Vec<UnusedSetting>,
    selections: Selections,
}

impl RuleSet {
    pub fn infos(&self) -> impl Iterator<Item = &RuleInfo> {
        self.retired
            .iter()
            .map(|rule| &rule.info)
            .chain(self.vocabularies.iter().map(|rule| &rule.info))
    }

    /// The setting of a rule that keeps it from failing the file at `path`.
    pub fn leniency(&self, id: &str, path: &[u8]) -> Option<&Origin> {
        let info = self.infos().find(|info| info.id == id)?;
        let paths =
            info.paths.as_ref().filter(|_| !info.applies_to(path)).map(|paths| &paths.origin);
        let deadline = self
            .retired
            .iter()
            .find(|rule| rule.info.id == id)
            .and_then(|rule| rule.deadline.as_ref());
        paths
            .or(deadline.filter(|day| !day.is_over).map(|day| &day.origin))
            .or(info.origin.as_ref())
    }

    /// Gives each vocabulary the members that it has in a later version of the rules.
    pub fn adopt_members(&mut self, later: &Self) {
        for vocabulary in &mut self.vocabularies {
            if let Some(later) =
                later.vocabularies.iter().find(|later| later.info.id == vocabulary.info.id)
            {
                vocabulary.adopt_members(later);
            }
        }
    }

    /// The same rules, parsing and visiting everything. It shows that the search changes no
    /// finding.
    #[cfg(any(test, feature = "fuzzing"))]
    pub fn without_prefilter(self) -> Self {
        let mut selections = Selections::default();
        selections.finds_words_everywhere = true;
        Self { selections, ..self }
    }
}

/// A search through one file: for what breaks the rules, or for stripped records.
pub trait FileCheck: Sync {
    fn kind(&self) -> FileKind;
    /// The spans of the matches are in the chunk's text.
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
