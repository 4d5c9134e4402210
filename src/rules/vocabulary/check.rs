//! Uses of tokens: in slots that must hold one, under token keys, and as misspellings anywhere.

use std::collections::HashSet;

use super::Vocabulary;
use crate::digest::Digest;
use crate::input::Syntax;
use crate::rules::matches::describe;
use crate::rules::traversal::{Cursor, Sink};
use crate::rules::{FileRules, Violation};
use crate::syntax::{Kind, MERGE_KEY, Value};

/// Values are known by their ids. What one check has answered for, the others leave
/// alone, so that one mistake gives one finding.
#[derive(Default)]
pub struct State {
    /// Values that a vocabulary has judged, each with that vocabulary's position.
    judged: HashSet<(usize, usize)>,
    /// The values in rows that a loader rejects.
    pub rejected: HashSet<usize>,
    /// Rows whose category a loader's check has judged.
    pub judged_categories: HashSet<usize>,
    /// Each table with the tokens that it has listed so far.
    pub(super) listed: HashSet<(usize, String)>,
}

pub struct Check<'a, 'doc> {
    pub file: &'a FileRules<'a>,
    pub cursor: &'a Cursor<'doc>,
    pub state: &'a mut State,
    pub sink: &'a mut Sink,
}

impl<'doc> Check<'_, 'doc> {
    pub fn object(&mut self, object: Value<'doc>) {
        for vocabulary in self.file.vocabularies() {
            for slot in &vocabulary.slots {
                if object.has_member(&slot.when.key, &slot.when.value) {
                    self.follow_slot(vocabulary, object, &slot.path, &[], object);
                }
            }
        }
        self.row_with_token_key(object);
    }

    pub fn member(&mut self, key: Value<'doc>, value: Value<'doc>) {
        self.row_keyed_by_token(key, value);
        let name = key.text().unwrap_or_default();
        for vocabulary in self.file.vocabularies() {
            if vocabulary.prefix.is_none() && vocabulary.is_token_key(&name) {
                self.require_members(vocabulary, value, "");
            }
        }
    }

    /// With no prefix, a string holds none of the rule's words, so it is reached from its key.
    /// `below` is the pointer from there to `value`.
    fn require_members(&mut self, vocabulary: &Vocabulary, value: Value<'doc>, below: &str) {
        for (index, item) in value.items().enumerate() {
            self.require_members(vocabulary, item, &format!("{below}/{index}"));
        }
        if let (Some(text), Some(record)) = (value.text(), self.cursor.container())
            && vocabulary.member(&text).is_none()
            && self.claim(vocabulary, value)
            && let Some(found) = self.unknown(vocabulary, value, self.cursor.digest(record))
        {
            let pointer = format!("{}{below}", self.cursor.pointer(&[])).into();
            self.sink.matches.push(Violation { pointer, ..found });
        }
    }

    pub fn string(&mut self, string: Value<'doc>, text: &[u8]) {
        let Some(vocabulary) = self.file.vocabulary_of(text) else { return };
        if vocabulary.member(text).is_some() {
            return;
        }
        // In a list, a string is under the list's key.
        let member = self.cursor.steps().iter().rfind(|step| step.key.is_some());
        let is_under_token_key = member
            .and_then(|step| step.key.as_ref())
            .is_some_and(|key| vocabulary.is_token_key(key));
        let is_meant_as_token = is_under_token_key && text.starts_with(vocabulary.prefix())
            || self.cursor.fragment.is_none() && vocabulary.is_misspelling(text);
        if is_meant_as_token && self.claim(vocabulary, string) {
            let record = self.cursor.digest(member.map_or(string, |step| step.container));
            self.report_unknown(vocabulary, string, &[], record);
        }
    }

    /// Goes from `value`, which `keys` led to from the `record`, along the rest of a slot's `path`.
    fn follow_slot(
        &mut self,
        vocabulary: &Vocabulary,
        record: Value<'doc>,
        path: &[String],
        keys: &[Value<'doc>],
        value: Value<'doc>,
    ) {
        if value.kind() == Kind::Alias {
            return;
        }
        let Some((name, rest)) = path.split_first() else {
            let is_member = value.text().is_some_and(|text| vocabulary.member(&text).is_some());
            if !is_member && self.claim(vocabulary, value) {
                self.report_unknown(vocabulary, value, keys, self.cursor.digest(record));
            }
            return;
        };
        for (key, child) in value.members().filter(|(key, _)| key.is(name)) {
            self.follow_slot(vocabulary, record, rest, &[keys, &[key]].concat(), child);
        }
        // A record may lack the whole place, as a baton lacks its tombstone until the leg ends.
        if let Some(parent) = keys.last()
            && value.get(name).is_none()
            && value.kind() != Kind::Null
            && value.get(MERGE_KEY).is_none()
            && self.claim(vocabulary, value)
        {
            let message = format!(
                "{} has no `{name}`, which must be a token of the {} vocabulary",
                describe(*parent),
                vocabulary.info.id
            );
            let found = Violation::on(
                &vocabulary.unknown_token,
                *parent,
                self.cursor.digest(record),
                message,
            );
            self.sink.report(self.cursor, keys, found);
        }
    }

    /// Takes on the judging of a value, unless a check has done so. That covers the strings of a
    /// list too.
    pub(super) fn claim(&mut self, vocabulary: &Vocabulary, value: Value) -> bool {
        let position = self.file.rules.vocabularies.element_offset(vocabulary).unwrap_or_default();
        let is_first = !self.state.rejected.contains(&value.id())
            && self.state.judged.insert((position, value.id()));
        if is_first {
            self.state.judged.extend(value.ids().map(|id| (position, id)));
        }
        is_first
    }

    pub(super) fn report_unknown(
        &mut self,
        vocabulary: &Vocabulary,
        token: Value,
        keys: &[Value],
        record: Digest,
    ) {
        if let Some(found) = self.unknown(vocabulary, token, record) {
            self.sink.report(self.cursor, keys, found);
        }
    }

    fn unknown(&self, vocabulary: &Vocabulary, token: Value, record: Digest) -> Option<Violation> {
        let text = token.text().unwrap_or_default();
        let is_placeholder =
            self.file.kind.syntax == Syntax::Markdown && vocabulary.is_placeholder(&text);
        (!is_placeholder).then(|| vocabulary.unknown(token.span(), &text, &describe(token), record))
    }
}
