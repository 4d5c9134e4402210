//! The one interface between a kind of rule and the rest of the program.

use std::any::Any;
use std::fmt::Debug;

use super::info::RuleInfo;
use super::traversal::Checker;
use super::words::Word;
use crate::finding::Violation;
use crate::input::{Chunk, FileKind};
use crate::syntax::code::{Section, Site};

/// One rule, validated and ready to run. Only the first four methods are required.
pub trait Rule: Any + Debug + Send + Sync {
    fn info(&self) -> &RuleInfo;

    /// Text that has none of these words cannot break the rule, so it is never parsed.
    fn words(&self) -> Vec<Word>;

    /// A checker for one document. It is made only for a document that holds some rule's word.
    fn checker<'a>(&'a self, file: FileContext<'a>) -> Box<dyn Checker + 'a>;

    /// What the rule demands, as the start of a sentence: "Retires `uid`".
    fn summary(&self) -> String;

    /// More sentences about the rule, for `driftgate rules`.
    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }

    /// The fields or tokens that `driftgate explain` can be asked about.
    fn names(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The paragraphs that `driftgate explain` prints for a name. Empty for a name it lacks.
    fn explain(&self, _name: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether text that does not parse could hide a violation of this rule.
    fn is_mentioned_in(&self, text: &[u8]) -> bool {
        self.words().iter().any(|word| word.is_spelled_in(text))
    }

    /// Text that only real output has, which tells that output from prose.
    fn marker(&self) -> Option<&str> {
        None
    }

    /// Checks the rule's [`RuleInfo::only_file`] as a whole, once it has parsed.
    fn check_file(&self, _chunk: &Chunk) -> Option<Violation> {
        None
    }

    /// Whether a name or a string in source code could be a violation, as a written key or as a
    /// string. Source code is parsed only if it has such a name or string.
    fn looks_for_in_code(&self, _file: FileContext, _content: &[u8], _as: Section) -> bool {
        false
    }

    /// Checks a name or a string that the parser has found in the source code `text`.
    fn check_code(&self, _file: FileContext, _site: &Site, _text: &[u8]) -> Option<Violation> {
        None
    }
}

impl dyn Rule {
    /// The rule as its own type, if it is of the kind `R`.
    pub fn as_kind<R: Rule>(&self) -> Option<&R> {
        (self as &dyn Any).downcast_ref()
    }

    /// What the rule demands, in which files, and where that is written.
    pub fn describe(&self) -> String {
        let first = format!("{}{}", self.summary(), self.info().describe_scope());
        [vec![first], self.remarks()].concat().join(" ")
    }
}

/// What a rule may know about the file that it checks.
#[derive(Clone, Copy)]
pub struct FileContext<'a> {
    pub path: &'a [u8],
    pub kind: FileKind,
    /// The file is the earlier version in a change.
    pub is_in_base: bool,
    pub(super) all_rules: &'a [Box<dyn Rule>],
    /// Indexes of the rules that apply to the file.
    pub(super) applying: &'a [usize],
}

impl<'a> FileContext<'a> {
    pub fn rules(self) -> impl Iterator<Item = &'a dyn Rule> {
        self.applying.iter().map(move |index| &*self.all_rules[*index])
    }

    pub fn rules_of_kind<R: Rule>(self) -> impl Iterator<Item = &'a R> {
        self.rules().filter_map(|rule| rule.as_kind())
    }
}
