//! The rules: one folder for each kind, and the traversal that shows them a file.

mod codes;
mod file_rules;
mod load;
pub mod loader;
mod matches;
pub mod retired;
mod traversal;
pub mod vocabulary;
mod words;

use std::collections::HashSet;
use std::sync::Arc;

use bstr::BString;
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::codes::require_known;
pub use self::file_rules::{FileRules, ScanKey};
pub use self::load::RuleFile;
use self::loader::Loader;
pub use self::matches::Match;
use self::retired::Retired;
use self::vocabulary::Vocabulary;
use self::words::Words;
use crate::finding::Code;
use crate::input::{Chunk, FileKind, Unread};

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
    /// The files that rules read their tokens from.
    pub sources: HashSet<BString>,
    words: Words,
}

impl RuleSet {
    /// Gives each vocabulary the members that it has in a later version of the rules.
    pub fn adopt_members(&mut self, later: &Self) {
        for vocabulary in &mut self.vocabularies {
            if let Some(later) = later.vocabularies.iter().find(|later| later.id == vocabulary.id) {
                vocabulary.adopt_members(later);
            }
        }
    }

    /// The same rules, parsing and visiting everything. It shows that the search changes no finding.
    #[cfg(any(test, feature = "fuzzing"))]
    pub fn without_prefilter(self) -> Self {
        Self { words: Words::everywhere(), ..self }
    }
}

/// A search through one file: for what breaks the rules, or for stripped records.
pub trait Scanner: Sync {
    fn kind(&self) -> FileKind;
    /// The spans of the matches are in the chunk's text.
    fn scan(&self, chunk: &Chunk) -> Vec<Match>;
    /// What to report when the rest of the file cannot be read.
    fn unread(&self, why: &Unread) -> Option<Match>;
}

/// A member of an object.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    pub key: String,
    pub value: String,
}
