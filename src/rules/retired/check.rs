//! Finds records that have a retired field.

use super::Retired;
use super::matcher::Matcher;
use crate::finding::Severity;
use crate::rules::rule::FileContext;
use crate::rules::traversal::{Checker, Cursor, Sink, Visit};
use crate::syntax::{Digester, Value};

pub(super) struct RetiredChecker<'a> {
    rule: &'a Retired,
    file: FileContext<'a>,
    matcher: Matcher<'a>,
    /// Digests records as they would be without the field. It is made when first needed.
    without_field: Option<Digester>,
    /// The last key that was reported, leaving out those below it.
    reported_key: Option<Place>,
}

/// Tells one step of a walk from all others.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    depth: usize,
    container: usize,
    index: usize,
}

fn place_at(cursor: &Cursor, depth: usize) -> Option<Place> {
    let step = cursor.steps().get(depth)?;
    Some(Place { depth, container: step.container.id(), index: step.index })
}

impl<'a> RetiredChecker<'a> {
    pub fn new(rule: &'a Retired, file: FileContext<'a>) -> Self {
        Self { rule, file, matcher: Matcher::new(rule), without_field: None, reported_key: None }
    }

    fn is_under_reported_key(&self, cursor: &Cursor) -> bool {
        self.reported_key.is_some_and(|key| place_at(cursor, key.depth) == Some(key))
    }

    fn check_marker(&self, object: Value, cursor: &Cursor, sink: &mut Sink) {
        if self.is_under_reported_key(cursor) {
            let marker = self.rule.marker_in(object);
            let code = || self.rule.emitted.clone();
            sink.covered.extend(marker.map(|(_, value)| (value.span().start, code())));
        } else if let Some(found) = self.rule.renamed(object, cursor) {
            sink.report(cursor, &[], found);
        }
    }
}

impl Checker for RetiredChecker<'_> {
    fn visit<'doc>(&mut self, visit: Visit<'doc, '_>, cursor: &Cursor<'doc>, sink: &mut Sink) {
        if let Visit::Object(object) = visit {
            self.check_marker(object, cursor, sink);
        }
        let (Visit::Member { key, value }, Some(holder)) = (visit, cursor.container()) else {
            return;
        };
        let rule = self.rule;
        let Some(used) = self.matcher.retired_use(key, value, cursor) else { return };
        if !self.is_under_reported_key(cursor) {
            self.reported_key = place_at(cursor, cursor.steps().len() - 1);
        }
        let record = cursor.owner_under(&rule.wrappers).unwrap_or(holder);
        let mut found = rule.emitted_at(key, cursor.digest(record), used);
        let is_evidence = rule.stripped.severity != Severity::Off && cursor.fragment.is_none();
        // Where a name is also live, its presence does not tell whether a record was stripped.
        let is_always_retired = || key.text().is_some_and(|name| rule.field(&name).is_some());
        if self.file.is_in_base && is_evidence && is_always_retired() {
            let digester = self.without_field.get_or_insert_with(|| rule.digester_without_field());
            found.details_mut().original =
                Some(rule.original(record, digester, cursor, self.file.path).into());
        }
        sink.report(cursor, &[], found);
    }
}
