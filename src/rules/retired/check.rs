//! Finds records that have a retired field.

use super::Retired;
use super::conditions::WhenCache;
use super::describing::DescribingMaps;
use crate::finding::Severity;
use crate::rules::rule::FileContext;
use crate::rules::traversal::{Checker, Cursor, Sink, Visit, violation_on};
use crate::syntax::Digester;

pub(super) struct RetiredChecker<'a> {
    rule: &'a Retired,
    file: FileContext<'a>,
    maps: DescribingMaps,
    when: WhenCache,
    /// Digests records as they would be without the field. It is made when first needed.
    without_field: Option<Digester>,
}

impl<'a> RetiredChecker<'a> {
    pub fn new(rule: &'a Retired, file: FileContext<'a>) -> Self {
        let (maps, when) = Default::default();
        Self { rule, file, maps, when, without_field: None }
    }
}

impl Checker for RetiredChecker<'_> {
    fn visit<'doc>(&mut self, visit: Visit<'doc, '_>, cursor: &Cursor<'doc>, sink: &mut Sink) {
        let (Visit::Member { key, value }, Some(holder)) = (visit, cursor.container()) else {
            return;
        };
        let rule = self.rule;
        let Some(field) = key.text().and_then(|name| rule.field(&name)) else { return };
        if !rule.conditions.hold(cursor, value, &mut self.when)
            || !rule.conditions.names_container() && self.maps.describes(cursor, rule, value)
        {
            return;
        }
        let record = cursor.owner_under(&rule.wrappers).unwrap_or(holder);
        let mut found =
            violation_on(key, &rule.emitted, cursor.digest(record), field.message.clone());
        found.own_help = field.help.clone();
        let is_evidence = rule.stripped.severity != Severity::Off && cursor.fragment.is_none();
        if self.file.is_in_base && is_evidence {
            let digester = self.without_field.get_or_insert_with(|| rule.digester_without_field());
            let stripped = rule.as_stripped(record, digester, cursor, self.file.path);
            found.details_mut().digest_if_stripped = Some(rule.stripped_digest(stripped));
        }
        sink.report(cursor, &[], found);
    }
}
