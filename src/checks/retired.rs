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
        let holder_is_under = |keys: &[String]| {
            self.step_above().filter(|step| step.key.is_some_and(|key| key.is_any_of(keys)))
        };
        if holder_is_under(&rule.describing_maps).is_some() && !is_output(rule, holder, value) {
            return;
        }
        let record = holder_is_under(&rule.wrappers).map_or(holder, |step| step.container);
        let content = self.contents.digest(record);
        let remainder = self.checker.is_base.then(|| self.remainders.digest(record));
        let message = format!("unsupported format: {}", rule.field);
        self.report(&rule.emitted, key, content, message).remainder = remainder;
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

/// Structured logs also call their payload `fields`, so such a map may be the real thing.
fn is_output(rule: &Retired, map: Value, value: Value) -> bool {
    let has_flag = |flag: &String| map.get_all(flag).any(|flag| flag.kind() == Kind::Boolean);
    rule.record_flag.as_ref().is_some_and(has_flag)
        || rule
            .value_marker
            .as_ref()
            .is_some_and(|marker| value.has_member(&marker.key, &marker.value))
}

fn has_field(rule: &Retired, record: Value) -> bool {
    record.members().any(|(key, value)| {
        key.is(&rule.field) || key.is_any_of(&rule.wrappers) && value.get(&rule.field).is_some()
    })
}
