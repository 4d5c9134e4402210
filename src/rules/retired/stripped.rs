//! Finds records that equal a removed one, but for its retired field.
//!
//! While the base of a change is checked, each record with a retired field notes the digest that
//! it would have without it. If such a record is gone from the head, this search digests every
//! object of the changed files, and reports those with one of the noted digests.

use std::collections::HashSet;

use foldhash::fast::RandomState;

use super::Retired;
use crate::digest::{Digest, combine, digest_bytes};
use crate::finding::{Severity, Violation};
use crate::input::{Chunk, FileKind, Unread};
use crate::rules::traversal::{Checker, Cursor, Sink, Visit, Visitor, traverse};
use crate::rules::{FileCheck, FileRules};
use crate::syntax::{Digester, Value};

impl Retired {
    pub(super) fn digester_without_field(&self) -> Digester {
        Digester::omitting(self.omissions.clone())
    }

    /// The digest of a record without the field. The record is the cursor's value, or a container
    /// on the way to it.
    pub(super) fn as_stripped(
        &self,
        record: Value,
        digester: &mut Digester,
        cursor: &Cursor,
        path: &[u8],
    ) -> Digest {
        match digester.digest(record) {
            // Any `{}` equals a record that had nothing else, so there the place must match too.
            Digester::EMPTY_OBJECT => {
                combine(digest_bytes(path), digest_bytes(cursor.pointer_to(record).as_bytes()))
            }
            digest => digest,
        }
    }

    /// The digest of the `stripped` finding for a record.
    pub(super) fn stripped_digest(&self, record: Digest) -> Digest {
        Violation::digest_of(&self.stripped.name, self.only_field().as_bytes(), record)
    }

    /// Empty if the rule has several fields.
    fn only_field(&self) -> &str {
        self.fields.keys().next().filter(|_| self.fields.len() == 1).map_or("", String::as_str)
    }

    pub fn is_field_of(&self, record: Value) -> bool {
        let is_retired =
            |(key, _): (Value, Value)| key.text().is_some_and(|name| self.field(&name).is_some());
        record.members().any(|(key, value)| {
            is_retired((key, value))
                || key.is_any_of(&self.wrappers) && value.members().any(is_retired)
        })
    }
}

/// Searches one file for the `stripped` findings that have one of the wanted digests.
pub struct StrippedSearch<'a> {
    pub file: FileRules<'a>,
    pub wanted: &'a HashSet<Digest, RandomState>,
}

impl FileCheck for StrippedSearch<'_> {
    fn kind(&self) -> FileKind {
        self.file.kind()
    }

    fn scan(&self, chunk: &Chunk) -> Vec<Violation> {
        traverse(self, self.kind(), chunk).violations
    }

    /// The ordinary check of the same file reports that.
    fn unread(&self, _: &Unread) -> Option<Violation> {
        None
    }
}

impl Visitor for StrippedSearch<'_> {
    /// A stripped record holds none of the rules' words, so every value is of interest.
    fn next_word(&self, text: &[u8], start: usize) -> Option<usize> {
        (start < text.len()).then_some(start)
    }

    fn checkers(&self) -> Vec<Box<dyn Checker + '_>> {
        let rules = self.file.context().rules_of_kind::<Retired>();
        let checker = |rule| {
            let digester = Retired::digester_without_field(rule);
            Box::new(StrippedChecker { search: self, rule, digester }) as Box<dyn Checker>
        };
        rules.filter(|rule| rule.stripped.severity != Severity::Off).map(checker).collect()
    }
}

struct StrippedChecker<'a> {
    search: &'a StrippedSearch<'a>,
    rule: &'a Retired,
    digester: Digester,
}

impl Checker for StrippedChecker<'_> {
    fn visit<'doc>(&mut self, visit: Visit<'doc, '_>, cursor: &Cursor<'doc>, sink: &mut Sink) {
        let (Visit::Object(object), Self { search, rule, digester }) = (visit, self) else {
            return;
        };
        let record = rule.as_stripped(object, digester, cursor, search.file.context().path);
        if !search.wanted.contains(&rule.stripped_digest(record)) || rule.is_field_of(object) {
            return;
        }
        let message = match rule.only_field() {
            "" => "an existing record was rewritten without its retired fields".to_owned(),
            name => format!("an existing record was rewritten without `{name}`"),
        };
        let name = rule.only_field().as_bytes();
        sink.report(
            cursor,
            &[],
            Violation::new(&rule.stripped, object.span(), name, record, message),
        );
    }
}
