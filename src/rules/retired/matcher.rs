//! Decides whether one member of a document is a use of a retired field.

use std::sync::Arc;

use super::Retired;
use super::conditions::WhenCache;
use super::describing::DescribingMaps;
use super::schema::{Fitter, Reach};
use crate::digest::Digest;
use crate::finding::{Help, Violation};
use crate::rules::traversal::{Cursor, violation_on};
use crate::syntax::Value;

/// What the finding for a member says.
pub(super) struct RetiredUse {
    message: Arc<str>,
    /// The description of the schema's property, where the rule has no help of its own.
    help: Option<Arc<Help>>,
}

impl From<String> for RetiredUse {
    fn from(message: String) -> Self {
        Self { message: message.into(), help: None }
    }
}

/// Serves one document, and remembers what it has learned about the objects in it.
pub(super) struct Matcher<'a> {
    rule: &'a Retired,
    maps: DescribingMaps,
    when: WhenCache,
    /// It is made when the document first shows a name that the schema deprecates.
    fitter: Option<Box<Fitter<'a>>>,
}

impl<'a> Matcher<'a> {
    pub fn new(rule: &'a Retired) -> Self {
        Self { rule, maps: DescribingMaps::default(), when: WhenCache::default(), fitter: None }
    }

    /// The cursor is at `value`, which stands under `key`.
    pub fn retired_use(&mut self, key: Value, value: Value, cursor: &Cursor) -> Option<RetiredUse> {
        let rule = self.rule;
        let field = rule.fields.get(str::from_utf8(&key.text()?).ok()?)?;
        let value_position = rule.conditions.hold(cursor, value, &mut self.when)?;

        // A key that stands alone in text has no object around it that could fit.
        let schema = rule.schema.as_ref().filter(|_| cursor.fragment.is_none());
        let fitted = schema.and_then(|schema| {
            let fitter = self.fitter.get_or_insert_with(|| Box::new(Fitter::new(schema)));
            fitter.deprecated_use(cursor.steps(), value, cursor.is_cut_out)
        });
        if fitted.is_none() && field.reach != Reach::Anywhere {
            return None;
        }

        let is_known_as_data =
            rule.conditions.names_container() || fitted.as_ref().is_some_and(|it| it.is_certain);
        if !is_known_as_data && self.maps.describes(cursor, rule, value) {
            return None;
        }
        let help = match fitted {
            Some(fitted) => rule.wording.help_from(fitted.description),
            None => field.help.clone(),
        };
        Some(RetiredUse { message: Arc::clone(&field.messages[value_position]), help })
    }
}

impl Retired {
    /// The `emitted` violation that marks `key`. `record` is the digest of the record around it.
    pub(super) fn emitted_at(&self, key: Value, record: Digest, used: RetiredUse) -> Violation {
        let mut found = violation_on(key, &self.emitted, record, used.message);
        if self.is_hand_edited {
            found = found.into_counted(&key.text().unwrap_or_default());
        }
        found.own_help = used.help;
        found
    }
}
