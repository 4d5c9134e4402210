//! Finds records that have a retired field.

use bstr::ByteSlice;

use super::conditions::WhenCache;
use super::describing::DescribingMaps;
use super::stripped::RemainderDigests;
use super::{Field, Retired};
use crate::finding::{Severity, Subject};
use crate::rules::traversal::{Cursor, Sink};
use crate::rules::{FileRules, Violation};
use crate::syntax::Value;

#[derive(Default)]
pub struct State {
    remainders: RemainderDigests,
    maps: DescribingMaps,
    when: WhenCache,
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
        let name = key.text().unwrap_or_default();
        let (cursor, file) = (self.cursor, self.file);
        for (position, rule) in file.retired() {
            if let Some(field) = rule.field(&name)
                && !self.is_prose(rule)
                && rule.conditions.hold(cursor, value, position, &mut self.state.when)
                && (rule.conditions.names_container()
                    || !self.state.maps.describes(cursor, position, rule, value))
            {
                self.report(position, rule, field, holder, key);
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

    fn report(
        &mut self,
        position: usize,
        rule: &Retired,
        field: &Field,
        holder: Value<'doc>,
        key: Value<'doc>,
    ) {
        let record = self.cursor.owner_under(&rule.wrappers).unwrap_or(holder);
        let mut found =
            Violation::on(&rule.emitted, key, self.cursor.digest(record), field.message.clone());
        found.advice = field.advice.clone();
        let is_evidence = rule.stripped.severity != Severity::Off && self.cursor.fragment.is_none();
        if self.file.keeps_remainders && is_evidence {
            let remainder = self.state.remainders.of(self.file, position, record, self.cursor);
            found.subject = Subject::Evidence(Box::new(remainder));
        }
        self.sink.report(self.cursor, &[], found);
    }
}
