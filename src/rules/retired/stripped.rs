//! Finds old records that a change took the retired field out of.
//!
//! While the base of a change is checked, each record with a retired field notes what it would be
//! without it. If such an original is gone from the head, this search digests every object of the
//! changed files. It reports one that equals an original, wherever it is, and one in the place of
//! an original that keeps all of its other members, whatever it adds.

use std::sync::Arc;

use super::{Originals, Retired};
use crate::digest::{Digest, combine, digest_bytes};
use crate::finding::{Original, Severity, Violation};
use crate::input::{Chunk, FileKind, Unread};
use crate::rules::traversal::{Checker, Cursor, Sink, Visit, Visitor, traverse};
use crate::rules::{FileCheck, FileRules};
use crate::syntax::{Digester, Kind, Value};

impl Retired {
    pub(super) fn digester_without_field(&self) -> Digester {
        Digester::omitting(self.omissions.clone())
    }

    /// The record is the cursor's value, or a container on the way to it.
    pub(super) fn original(
        &self,
        record: Value,
        digester: &mut Digester,
        cursor: &Cursor,
        path: &[u8],
    ) -> Original {
        Original {
            digest_if_stripped: self.digest_if_stripped(record, digester, cursor, path),
            place: self.place(record, cursor, path),
            members: self.other_members(record, digester),
        }
    }

    fn digest_if_stripped(
        &self,
        record: Value,
        digester: &mut Digester,
        cursor: &Cursor,
        path: &[u8],
    ) -> Digest {
        let without_field = match digester.digest(record) {
            // Any `{}` equals a record that had nothing else, so there the place must match too.
            Digester::EMPTY_OBJECT => self.place(record, cursor, path),
            digest => digest,
        };
        Violation::digest_of(&self.stripped.name, self.only_field().as_bytes(), without_field)
    }

    fn place(&self, record: Value, cursor: &Cursor, path: &[u8]) -> Digest {
        Violation::digest_of(
            &self.stripped.name,
            path,
            digest_bytes(cursor.pointer_to(record).as_bytes()),
        )
    }

    /// The members of a wrapper count one by one, as something may be added there too.
    fn other_members(&self, record: Value, digester: &mut Digester) -> Vec<Digest> {
        let mut members = Vec::new();
        for (key, value) in record.members() {
            if key.is_any_of(&self.wrappers) && value.kind() == Kind::Object {
                let wrapper = digester.digest(key);
                let inner = value.members().filter_map(|(key, value)| digester.member(key, value));
                members.extend(inner.map(|member| combine(wrapper, member)));
            } else {
                members.extend(digester.member(key, value));
            }
        }
        members.sort_unstable();
        members.dedup();
        members
    }

    /// Empty if the rule has several fields.
    fn only_field(&self) -> &str {
        self.fields.keys().next().filter(|_| self.fields.len() == 1).map_or("", String::as_str)
    }

    /// Whether the record has the field, or its value under another key.
    pub fn is_field_of(&self, record: Value) -> bool {
        let is_retired = |(key, value): (Value, Value)| {
            key.text().is_some_and(|name| self.field(&name).is_some())
                || self.marker_in(value).is_some()
        };
        record.members().any(|(key, value)| {
            is_retired((key, value))
                || key.is_any_of(&self.wrappers) && value.members().any(is_retired)
        })
    }
}

/// Searches one file for what became of the originals.
pub struct StrippedSearch<'a> {
    pub file: FileRules<'a>,
    pub originals: &'a Originals,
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
        let (originals, path) = (search.originals, search.file.context().path);
        let equal = originals.with_digest(rule.digest_if_stripped(object, digester, cursor, path));
        let in_place = || {
            let place = originals.were_in(path).then(|| rule.place(object, cursor, path))?;
            originals.kept_in(place, || rule.other_members(object, digester))
        };
        let Some(original) = equal.or_else(in_place).filter(|_| !rule.is_field_of(object)) else {
            return;
        };
        let message = match rule.only_field() {
            "" => "an existing record was rewritten without its retired fields".to_owned(),
            name => format!("an existing record was rewritten without `{name}`"),
        };
        let mut found = Violation::new(&rule.stripped, object.span(), b"", 0, message);
        found.set_digest(original.digest_if_stripped);
        found.details_mut().original = Some(Arc::clone(original));
        sink.report(cursor, &[], found);
    }
}
