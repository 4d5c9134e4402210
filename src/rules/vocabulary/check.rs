//! Walks a document for one vocabulary, and finds the strings that are meant as tokens: those
//! under a token key, and misspelled members anywhere.

use std::collections::HashSet;

use super::Vocabulary;
use super::loader::{Loader, Review};
use crate::digest::Digest;
use crate::finding::Violation;
use crate::input::Syntax;
use crate::rules::rule::FileContext;
use crate::rules::traversal::{Checker, Cursor, Sink, Visit, describe};
use crate::syntax::Value;

/// One mistake must give one finding, so the checker remembers which values have been judged.
pub(super) struct VocabularyChecker<'a> {
    pub vocabulary: &'a Vocabulary,
    pub file: FileContext<'a>,
    /// The ids of the values that this checker has judged.
    judged: HashSet<usize>,
    /// The loader that reads this file, if there is one.
    pub loader: Option<&'a Loader>,
    /// What that loader reports in this document.
    pub loader_review: Review,
    /// The id of each table, with each token that it has listed so far.
    pub listed: HashSet<(usize, String)>,
}

impl Checker for VocabularyChecker<'_> {
    fn visit<'doc>(&mut self, visit: Visit<'doc, '_>, cursor: &Cursor<'doc>, sink: &mut Sink) {
        let vocabulary = self.vocabulary;
        match visit {
            Visit::FileRoot(root) => {
                self.loader = self.file.rules_of_kind().next();
                if let Some(loader) = self.loader {
                    self.loader_review =
                        loader.review(self.file, root, cursor, &mut Sink::default());
                }
            }
            Visit::Object(object) => {
                self.check_slots(object, cursor, sink);
                self.check_row_with_token_key(object, cursor, sink);
            }
            Visit::Member { key, value } => {
                self.check_row_keyed_by_token(key, value, cursor, sink);
                if vocabulary.prefix.is_none()
                    && vocabulary.is_token_key(&key.text().unwrap_or_default())
                {
                    self.require_members(value, "", cursor, sink);
                }
            }
            Visit::String { string, text } => self.check_string(string, text, cursor, sink),
        }
    }
}

impl<'a> VocabularyChecker<'a> {
    pub fn new(vocabulary: &'a Vocabulary, file: FileContext<'a>) -> Self {
        let (judged, loader_review, listed) = Default::default();
        Self { vocabulary, file, judged, loader: None, loader_review, listed }
    }

    /// With no prefix, a token holds none of the rule's words, so it is reached from its key.
    /// `below` is the pointer from that key's value to `value`.
    fn require_members(&mut self, value: Value, below: &str, cursor: &Cursor, sink: &mut Sink) {
        for (index, item) in value.items().enumerate() {
            self.require_members(item, &format!("{below}/{index}"), cursor, sink);
        }
        if let (Some(text), Some(record)) = (value.text(), cursor.container())
            && self.vocabulary.member(&text).is_none()
            && self.claim(value)
            && let Some(mut found) = self.unknown_token(value, cursor.digest(record))
        {
            found.pointer = format!("{}{below}", cursor.pointer(&[])).into();
            sink.violations.push(found);
        }
    }

    fn check_string(&mut self, string: Value, text: &[u8], cursor: &Cursor, sink: &mut Sink) {
        let vocabulary = self.vocabulary;
        if !vocabulary.owns(self.file, text) || vocabulary.member(text).is_some() {
            return;
        }
        // In a list, a string is under the list's key.
        let member = cursor.steps().iter().rfind(|step| step.key.is_some());
        let key = member.and_then(|step| step.key.as_ref());
        let is_under_token_key = key.is_some_and(|key| vocabulary.is_token_key(key));
        let is_meant_as_token = is_under_token_key && vocabulary.has_exact_prefix(text)
            || cursor.fragment.is_none() && vocabulary.is_misspelling(text);
        if is_meant_as_token
            && self.claim(string)
            && let Some(found) = self
                .unknown_token(string, cursor.digest(member.map_or(string, |step| step.container)))
        {
            sink.report(cursor, &[], found);
        }
    }

    /// Marks a value, and everything in it, as judged. This is false if it was judged already.
    pub fn claim(&mut self, value: Value) -> bool {
        let is_first = self.claim_alone(value);
        if is_first {
            self.judged.extend(value.ids());
        }
        is_first
    }

    /// Like [`Self::claim`], but what is in the value can still be claimed.
    pub fn claim_alone(&mut self, value: Value) -> bool {
        !self.loader_review.rejected.contains(&value.id()) && self.judged.insert(value.id())
    }

    /// The violation for a value that is no member, unless it is a placeholder in documentation.
    pub fn unknown_token(&self, token: Value, record: Digest) -> Option<Violation> {
        let (vocabulary, text) = (self.vocabulary, token.text().unwrap_or_default());
        if self.file.kind.syntax == Syntax::Markdown && vocabulary.is_placeholder(&text) {
            return None;
        }
        let message = vocabulary.unknown_message(&describe(token));
        let found = vocabulary.violation(token, &vocabulary.unknown_token, record, message);
        Some(vocabulary.with_advice(found, &text))
    }
}
