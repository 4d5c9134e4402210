//! Finds the mappings of a template to which an action may add members.

use bstr::ByteSlice;

use crate::syntax::{Document, Value};

/// A mapping that is indented further is taken to have no such action.
const DEEPEST_COLUMN: usize = 256;

/// The ids of the mappings that have a `printing` action among their keys and in their column.
pub(super) fn open_ended(
    document: &Document,
    text: &str,
    mut printing: Vec<(usize, usize)>,
) -> Vec<usize> {
    if printing.is_empty() {
        return Vec::new();
    }
    printing.sort_unstable();
    let start_of = |id: usize| (id < document.nodes.len()).then(|| document.value(id).span().start);
    let has_action = |mapping: &Value| {
        let first_key = mapping.written_members().next();
        let Some(column) = first_key.and_then(|(key, _)| column_of(text, key.span().start)) else {
            return false;
        };
        let from = mapping.id().checked_sub(1).and_then(start_of).unwrap_or(0);
        let to = start_of(mapping.ids().end).unwrap_or(text.len());
        let next = printing.get(printing.partition_point(|action| *action < (column, from)));
        next.is_some_and(|action| *action < (column, to))
    };
    document.values().filter(has_action).map(Value::id).collect()
}

fn column_of(text: &str, at: usize) -> Option<usize> {
    let before = text.as_bytes().get(at.saturating_sub(DEEPEST_COLUMN)..at)?;
    let line_start = before.rfind_byte(b'\n').map_or(0, |end| end + 1);
    Some(before.len() - line_start).filter(|column| *column < DEEPEST_COLUMN)
}
