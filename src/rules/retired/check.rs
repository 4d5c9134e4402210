//! Finds records that have a retired field.

use bstr::ByteSlice;

use super::Retired;
use super::describing::DescribingMaps;
use super::stripped::RemainderDigests;
use crate::finding::Subject;
use crate::rules::traversal::{Cursor, Sink};
use crate::rules::{FileRules, Match};
use crate::syntax::Value;

#[derive(Default)]
pub struct State {
    remainders: RemainderDigests,
    maps: DescribingMaps,
}

pub struct Check<'a, 'doc> {
    pub file: &'a FileRules<'a>,
    pub cursor: &'a Cursor<'doc>,
    pub state: &'a mut State,
    pub sink: &'a mut Sink,
}

impl<'doc> Check<'_, 'doc> {
    pub fn member(&mut self, key: Value<'doc>, value: Value<'doc>) {
        let Some(holder) = self.cursor.container() else { return };
        for (position, rule) in self.file.rules.retired.iter().enumerate() {
            if key.is(&rule.field)
                && !self.is_prose(rule)
                && !self.state.maps.describes(self.cursor, position, rule, value)
            {
                self.report(position, rule, holder, key);
            }
        }
    }

    /// A key with no quotes is output only with the rule's marker on its line, outside inline code.
    fn is_prose(&self, rule: &Retired) -> bool {
        let Some(line) = self.cursor.fragment.and_then(|fragment| fragment.bare_line) else {
            return false;
        };
        let mut plain = line.split_str("`").step_by(2);
        !rule
            .value_marker
            .as_ref()
            .is_some_and(|marker| plain.any(|part| part.contains_str(&marker.value)))
    }

    fn report(&mut self, position: usize, rule: &Retired, holder: Value<'doc>, key: Value<'doc>) {
        let record = self.cursor.owner_under(&rule.wrappers).unwrap_or(holder);
        let mut found =
            Match::on(&rule.emitted, key, self.cursor.digest(record), rule.message.clone());
        if self.file.keeps_remainders && self.cursor.fragment.is_none() {
            let remainder = self.state.remainders.of(self.file, position, record, self.cursor);
            found.subject = Subject::Evidence(Box::new(remainder));
        }
        self.sink.report(self.cursor, &[], found);
    }
}
