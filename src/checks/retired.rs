//! Retired fields: records that have one, and records that were stripped of one.

use super::Removed;
use super::walk::Walk;
use crate::document::{Kind, Value};
use crate::policy::Retired;

impl<'a> Walk<'a> {
    pub(super) fn check_retired(&mut self, key: Value<'a>, value: Value<'a>) {
        let Some(rule) = self.checker.policy.retired.iter().find(|rule| key.is(&rule.field)) else {
            return;
        };
        let Some(holder) = self.trail.last().map(|step| step.container) else { return };
        let owner_under =
            |keys| self.step_above().filter(|step| step.is_under(keys)).map(|step| step.container);
        let record = owner_under(&rule.wrappers).unwrap_or(holder);
        if owner_under(&rule.describing_maps).is_some() && !self.is_output(rule, holder, value) {
            return;
        }
        let content = self.contents.digest(record);
        let remainder = self.checker.is_base.then(|| self.remainders.digest(record));
        let message = format!("unsupported format: {}", rule.field);
        self.report(&rule.emitted, key, content, message).remainder = remainder;
    }

    /// Structured logs also call their payload `fields`, so such a map may be the real thing.
    fn is_output(&mut self, rule: &'a Retired, map: Value, value: Value) -> bool {
        let is_flagged = rule.record_flag.as_ref().is_some_and(|flag| {
            let has_flag = || map.get_all(flag).any(|flag| flag.kind() == Kind::Boolean);
            *self.flagged.entry((map.id(), flag)).or_insert_with(has_flag)
        });
        is_flagged
            || rule
                .value_marker
                .as_ref()
                .is_some_and(|marker| value.has_member(&marker.key, &marker.value))
    }

    pub(super) fn check_twin(&mut self, object: Value<'a>, removed: &Removed) {
        let remainder = self.remainders.digest(object);
        for rule in
            removed.0.get(&remainder).into_iter().flatten().filter(|rule| !has_field(rule, object))
        {
            let message = format!("an existing record was rewritten without `{}`", rule.field);
            self.report(&rule.stripped, object, remainder, message).remainder = Some(remainder);
        }
    }
}

fn has_field(rule: &Retired, record: Value) -> bool {
    record.members().any(|(key, value)| {
        key.is(&rule.field) || key.is_any_of(&rule.wrappers) && value.get(&rule.field).is_some()
    })
}
