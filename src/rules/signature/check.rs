//! Finds the envelopes of a document, and reports those whose signature does not hold.

use super::Signature;
use super::envelope::Envelope;
use crate::finding::Violation;
use crate::rules::retired::Retired;
use crate::rules::rule::{FileContext, Rule};
use crate::rules::traversal::{Checker, Cursor, Sink, Visit};
use crate::syntax::Value;

/// Each envelope is read whole, so without a limit a nest of them would take quadratic time.
const MOST_NESTED: usize = 8;

pub(super) struct SignatureChecker<'a> {
    rule: &'a Signature,
    file: FileContext<'a>,
    /// The depth and the id of each envelope that the walk is inside.
    open_envelopes: Vec<(usize, usize)>,
}

impl<'a> SignatureChecker<'a> {
    pub fn new(rule: &'a Signature, file: FileContext<'a>) -> Self {
        Self { rule, file, open_envelopes: Vec::new() }
    }

    /// One mistake gives one finding, so an envelope with a retired field is left to that rule.
    fn has_retired_field(&self, envelope: Value) -> bool {
        let id = self.rule.settings.yields_to.as_ref();
        let mut rules = self.file.rules_of_kind::<Retired>();
        rules.any(|rule| Some(&rule.info().id) == id && rule.is_field_of(envelope))
    }
}

impl Checker for SignatureChecker<'_> {
    fn visit<'doc>(&mut self, visit: Visit<'doc, '_>, cursor: &Cursor<'doc>, sink: &mut Sink) {
        let rule = self.rule;
        let Visit::Object(object) = visit else { return };
        if rule.is_off() || cursor.fragment.is_some() {
            return;
        }
        let Some(envelope) = Envelope::recognize(object, &rule.settings) else { return };
        let steps = cursor.steps();
        self.open_envelopes
            .retain(|(depth, id)| steps.get(*depth).is_some_and(|step| step.container.id() == *id));
        self.open_envelopes.push((steps.len(), object.id()));
        let fault = if self.open_envelopes.len() > MOST_NESTED {
            Some(format!("envelopes nest deeper than {MOST_NESTED}, so this one is not verified"))
        } else {
            envelope.fault(cursor)
        };
        if let Some(message) = fault.filter(|_| !self.has_retired_field(object)) {
            // A `stripped` finding marks the same span, which is how the engine pairs the two.
            let (span, record) = (object.span(), cursor.digest(object));
            sink.report(cursor, &[], Violation::new(&rule.mismatch, span, b"", record, message));
        }
    }
}
