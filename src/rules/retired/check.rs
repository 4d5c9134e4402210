//! Finds records that have a retired field.

use std::collections::HashMap;

use super::Retired;
use super::stripped::RemainderDigests;
use crate::finding::Subject;
use crate::rules::traversal::{Cursor, Sink};
use crate::rules::{FileRules, Match};
use crate::syntax::{Kind, Value};

#[derive(Default)]
pub struct State {
    remainders: RemainderDigests,
    /// Whether a map has a rule's flag. It is cached, as a map may repeat the field without limit.
    is_flagged: HashMap<(usize, usize), bool>,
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
            if key.is(&rule.field) && !self.describes_field(position, rule, holder, value) {
                self.report(position, rule, holder, key);
            }
        }
    }

    /// Structured logs also call their payload `fields`, so such a map may be real output.
    fn describes_field(
        &mut self,
        position: usize,
        rule: &Retired,
        map: Value,
        value: Value,
    ) -> bool {
        if self.cursor.owner_under(&rule.describing_maps).is_none() {
            return false;
        }
        let has_flag = || {
            let mut flags = rule.record_flag.iter().flat_map(|flag| map.get_all(flag));
            flags.any(|flag| flag.kind() == Kind::Boolean)
        };
        let is_flagged =
            *self.state.is_flagged.entry((map.id(), position)).or_insert_with(has_flag);
        let is_marked = rule
            .value_marker
            .as_ref()
            .is_some_and(|marker| value.has_member(&marker.key, &marker.value));
        !is_flagged && !is_marked
    }

    fn report(&mut self, position: usize, rule: &Retired, holder: Value<'doc>, key: Value<'doc>) {
        let record = self.cursor.owner_under(&rule.wrappers).unwrap_or(holder);
        let mut found =
            Match::on(&rule.emitted, key, self.cursor.digest(record), rule.message.clone());
        if self.file.keeps_remainders {
            let remainder = self.state.remainders.of(self.file, position, record, self.cursor);
            found.subject = Subject::Evidence(Box::new(remainder));
        }
        self.sink.report(self.cursor, &[], found);
    }
}
