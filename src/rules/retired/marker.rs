//! Finds the retired field's value under another key, or under none, by the rule's `value_marker`.
//!
//! Renaming the key is the cheapest way past a blocked commit, and it leaves the marker in place.

use super::Retired;
use super::conditions::WhenCache;
use crate::finding::Violation;
use crate::rules::traversal::Cursor;
use crate::syntax::Value;

impl Retired {
    /// The marker's key and value, if the object has them.
    pub(super) fn marker_in<'doc>(
        &self,
        object: Value<'doc>,
    ) -> Option<(Value<'doc>, Value<'doc>)> {
        let marker = self.value_marker.as_ref()?;
        object.members().find(|(key, value)| key.is(&marker.key) && value.is(&marker.value))
    }

    /// The cursor is at `object`. Under the field's own key, that key has the finding.
    pub(super) fn renamed(&self, object: Value, cursor: &Cursor) -> Option<Violation> {
        let (_, marker) = self.marker_in(object)?;
        let is_under_field = cursor.keys_above().any(|key| self.field(key).is_some());
        // In text, the key above a part of a record may be out of sight and be the field's.
        let is_part = cursor.fragment.is_some() || cursor.is_cut_out && cursor.steps().is_empty();
        if is_under_field || is_part && cursor.outer_key().is_none() {
            return None;
        }
        let position = self.conditions.hold(cursor, object, &mut WhenCache::default())?;
        let message = &self.fields.values().next()?.messages[position];
        let message = format!("{message} (its value is here, without that key)");
        let holder = cursor.owner_under(&self.wrappers).or(cursor.container());
        Some(self.emitted_at(marker, cursor.digest(holder.unwrap_or(object)), message.into()))
    }
}
