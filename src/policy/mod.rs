//! The rules and the configuration, validated: what to look for, where, and what to waive.

mod codes;
mod edit;
mod load;
mod loader;
mod origin;
mod patterns;
mod pin;
mod retired;
mod search;
pub mod syntax;
mod vocabulary;
mod words;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use bstr::{BString, ByteSlice};

pub use self::edit::with_pins;
pub use self::load::Files;
pub use self::loader::Loader;
pub use self::origin::{Origin, PolicyFile};
use self::patterns::Patterns;
pub use self::pin::{Pin, Seal};
pub use self::retired::Retired;
pub use self::vocabulary::{NEAR, Token, Vocabulary};
use self::words::Words;
use crate::document::{Format, Omissions};
use crate::finding::{Code, Finding};

pub const CONFIG_NAME: &str = "driftgate.toml";

#[derive(Debug)]
pub struct Policy {
    pub retired: Vec<Retired>,
    pub vocabularies: Vec<Vocabulary>,
    pub loaders: Vec<Loader>,
    pub codes: Vec<Arc<Code>>,
    pub frozen_changed: Arc<Code>,
    pub loosened: Arc<Code>,
    pub unreadable: Arc<Code>,
    pub words: Words,
    /// What stripping a record takes out of it or changes.
    pub omissions: Omissions,
    pub optional_row_keys: Vec<String>,
    pub pins: BTreeMap<BString, Pin>,
    pub allows: Vec<syntax::Allow>,
    allowed_paths: Patterns,
    exclude: Patterns,
    include: Patterns,
    rule_patterns: Patterns,
    severities: Vec<(String, Origin)>,
    not_artifacts: HashSet<BString>,
    /// The Markdown files that vocabularies were read from.
    sources: HashSet<BString>,
}

impl Policy {
    /// Whether a change to this file could change the policy.
    pub fn depends_on(&self, path: &[u8]) -> bool {
        self.sources.contains(path.as_bstr())
            || self.is_own_file(path)
            || self.rule_patterns.is_match(path)
    }

    /// For tests: the same policy, parsing and visiting everything.
    #[doc(hidden)]
    pub fn without_prefilter(mut self) -> Self {
        self.words.stop_everywhere();
        self
    }

    pub fn is_in_scope(&self, path: &[u8]) -> bool {
        self.is_artifact(path) && !self.exclude.is_match(path)
    }

    /// In scope, were it not for `exclude`.
    pub fn is_artifact(&self, path: &[u8]) -> bool {
        let has_artifact_extension =
            Format::by_extension(path).is_some_and(|format| format != Format::Markdown);
        (has_artifact_extension || self.include.is_match(path)) && !self.is_own_file(path)
    }

    /// The configuration, or a rule file.
    pub fn is_own_file(&self, path: &[u8]) -> bool {
        self.not_artifacts.contains(path.as_bstr())
    }

    /// Whether `exclude` covers all that the folder could hold.
    pub fn excludes_folder(&self, folder: &[u8]) -> bool {
        // No pattern spells NUL, so only one that takes any name at any depth matches both.
        ["/\0", "/\0\0/\0\0"]
            .iter()
            .all(|inside| self.exclude.is_match(&[folder, inside.as_bytes()].concat()))
    }

    pub fn retired_of(&self, code: &Code) -> Option<&Retired> {
        self.retired.iter().find(|rule| rule.id == code.rule())
    }

    pub fn loader_of(&self, path: &[u8]) -> Option<&Loader> {
        self.loaders.iter().find(|loader| loader.reads(path))
    }

    /// The vocabulary with the longest prefix that the text has, letter case aside.
    pub fn vocabulary_of(&self, text: &[u8]) -> Option<&Vocabulary> {
        let candidates = self.vocabularies.iter().filter(|vocabulary| vocabulary.has_prefix(text));
        candidates
            .max_by_key(|vocabulary| (vocabulary.member(text).is_some(), vocabulary.prefix.len()))
    }

    /// Whether text that does not parse could hold a finding.
    pub fn could_hide_in(&self, text: &[u8], format: Format) -> bool {
        text.contains(&0) || self.words.are_in(text, format, &self.vocabularies)
    }

    /// The positions in [`Policy::allows`] of the entries that waive the finding.
    pub fn allows_for(&self, finding: &Finding) -> impl Iterator<Item = usize> {
        let is_for_code =
            |position: &usize| finding.code.is_named(self.allows[*position].code.get_ref());
        self.allowed_paths.matching(&finding.path).filter(is_for_code)
    }

    pub fn allow_origin(&self, position: usize) -> &Origin {
        self.allowed_paths.origin(position)
    }

    /// The setting that takes a path out of scope.
    pub fn exclusion_origin(&self, path: &[u8]) -> Option<&Origin> {
        self.exclude.first_match(path).or_else(|| self.rule_patterns.first_match(path))
    }

    /// The setting that gives a code its severity.
    pub fn severity_origin(&self, code: &Code) -> Option<&Origin> {
        let settings = self.severities.iter().filter(|(name, _)| code.is_named(name));
        settings.max_by_key(|(name, _)| name.len()).map(|(_, origin)| origin)
    }
}

/// Insertions, deletions, substitutions and swaps of neighbours, letter case aside.
pub fn edits(one: &str, other: &str) -> usize {
    strsim::osa_distance(&one.to_ascii_uppercase(), &other.to_ascii_uppercase())
}

pub fn nearest<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    names.into_iter().min_by_key(|name| edits(text, name))
}
