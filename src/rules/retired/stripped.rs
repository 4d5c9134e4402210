//! Finds records that equal a removed one but for its retired field.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Retired;
use crate::digest::{combine, digest_bytes};
use crate::finding::{Remainder, Subject};
use crate::input::{Chunk, FileKind, Unread};
use crate::rules::traversal::{Cursor, Sink, Visitor, traverse};
use crate::rules::{FileCheck, FileRules, Violation};
use crate::syntax::{Digester, Value};

/// Works out remainders within one document. Each rule has a digester that omits only what it says.
#[derive(Default)]
pub struct RemainderDigests(HashMap<usize, Digester, foldhash::fast::RandomState>);

impl RemainderDigests {
    /// `record` is the cursor's value, or a container on the way to it.
    pub(super) fn of(
        &mut self,
        file: &FileRules,
        rule: usize,
        record: Value,
        cursor: &Cursor,
    ) -> Remainder {
        let new_digester = || Digester::omitting(file.rules.retired[rule].omissions.clone());
        let mut digest = self.0.entry(rule).or_insert_with(new_digester).digest(record);
        // Any `{}` equals a record that had nothing else, so there the place must match too.
        if digest == Digester::EMPTY_OBJECT {
            digest = combine(
                digest_bytes(file.path),
                digest_bytes(cursor.pointer_to(record).as_bytes()),
            );
        }
        Remainder { rule, digest }
    }
}

/// The remainders of the records that a change removed.
#[derive(Default)]
pub struct Remainders {
    all: HashSet<Remainder, foldhash::fast::RandomState>,
    rules: BTreeSet<usize>,
}

impl FromIterator<Remainder> for Remainders {
    fn from_iter<I: IntoIterator<Item = Remainder>>(remainders: I) -> Self {
        let all: HashSet<_, _> = remainders.into_iter().collect();
        Self { rules: all.iter().map(|remainder: &Remainder| remainder.rule).collect(), all }
    }
}

impl Remainders {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn search_in<'a>(&'a self, file: FileRules<'a>) -> impl FileCheck + 'a {
        StrippedSearch { file, wanted: self }
    }
}

struct StrippedSearch<'a> {
    file: FileRules<'a>,
    wanted: &'a Remainders,
}

impl FileCheck for StrippedSearch<'_> {
    fn kind(&self) -> FileKind {
        self.file.kind
    }

    fn scan(&self, chunk: &Chunk) -> Vec<Violation> {
        traverse(self, self.file.kind, chunk).matches
    }

    /// The check of the same file has reported that.
    fn unread(&self, _: &Unread) -> Option<Violation> {
        None
    }
}

impl Visitor for StrippedSearch<'_> {
    type State = RemainderDigests;

    /// A stripped record holds none of the rules' words, so every value is of interest.
    fn next_word(&self, text: &[u8], start: usize) -> Option<usize> {
        (start < text.len()).then_some(start)
    }

    fn object<'a>(
        &self,
        object: Value<'a>,
        cursor: &Cursor<'a>,
        digests: &mut RemainderDigests,
        sink: &mut Sink,
    ) {
        for (position, rule) in self.file.retired().filter(|(at, _)| self.wanted.rules.contains(at))
        {
            let remainder = digests.of(&self.file, position, object, cursor);
            if self.wanted.all.contains(&remainder) && !has_field(rule, object) {
                let name = rule.names().next().filter(|_| rule.fields.len() == 1);
                let lost = name.map_or("its retired fields".to_owned(), |name| format!("`{name}`"));
                let message = format!("an existing record was rewritten without {lost}");
                let found = Violation::new(
                    &rule.stripped,
                    object.span(),
                    name.unwrap_or_default().as_bytes(),
                    remainder.digest,
                    message,
                );
                sink.report(
                    cursor,
                    &[],
                    Violation { subject: Subject::Stripped(Box::new(remainder)), ..found },
                );
            }
        }
    }
}

fn has_field(rule: &Retired, record: Value) -> bool {
    let is_retired = |(key, _): (Value, Value)| key.text().is_some_and(|name| rule.retires(&name));
    record.members().any(|(key, value)| {
        is_retired((key, value)) || key.is_any_of(&rule.wrappers) && value.members().any(is_retired)
    })
}
