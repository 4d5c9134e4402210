//! Tells a description of a field, as in a schema, from data that has the field.
//!
//! Structured logs, Django fixtures and GeoJSON also call their data `fields` or `properties`.

use std::collections::HashMap;

use super::Retired;
use crate::rules::traversal::Cursor;
use crate::syntax::{Kind, Value};

/// A map under this key lists the names that each field needs.
const DEPENDENCIES: &[u8] = b"dependentRequired";
/// JSON Schema has no such map, so a boolean in it is data.
const NOT_OF_SCHEMAS: &[u8] = b"fields";
const SCHEMA_KEYS: [&str; 4] =
    ["$schema", "required", "additionalProperties", "unevaluatedProperties"];

/// What is known of the maps of one document. A map may repeat a field without limit.
#[derive(Default)]
pub struct DescribingMaps {
    /// By the map's id.
    is_flagged: HashMap<usize, bool>,
    is_in_schema: HashMap<usize, bool>,
}

impl DescribingMaps {
    /// The cursor is at `value`, which stands under the rule's field.
    pub fn describes(&mut self, cursor: &Cursor, rule: &Retired, value: Value) -> bool {
        let (Some(map), Some(key)) = (cursor.container(), cursor.container_key()) else {
            return false;
        };
        if !rule.describing_maps.iter().any(|name| name.as_bytes() == key) {
            return false;
        }
        let could_describe = match value.kind() {
            Kind::Object => !rule
                .value_marker
                .as_ref()
                .is_some_and(|marker| value.has_member(&marker.key, &marker.value)),
            // An alias may stand for a description. A template's `{{ … }}` is a value.
            Kind::Alias => value.written_text().is_none(),
            Kind::Array => key == DEPENDENCIES,
            Kind::Boolean if key != NOT_OF_SCHEMAS => *self
                .is_in_schema
                .entry(map.id())
                .or_insert_with(|| is_in_schema(map, cursor.owner())),
            _ => false,
        };
        let has_flag = || {
            let mut flags = rule.record_flag.iter().flat_map(|flag| map.get_all(flag));
            flags.any(|flag| flag.kind() == Kind::Boolean)
        };
        could_describe && !*self.is_flagged.entry(map.id()).or_insert_with(has_flag)
    }
}

/// Each value of the map could be a schema, and one of them or the map's owner plainly is.
fn is_in_schema(map: Value, owner: Option<Value>) -> bool {
    let values = || map.members().map(|(_, value)| value);
    let is_schema = |owner: Value| {
        owner.has_member("type", "object")
            || owner.members().any(|(key, _)| key.is_any_of(&SCHEMA_KEYS))
            || owner.members().count() == 1
    };
    let has_type = |value: Value| value.get("type").or_else(|| value.get("$ref")).is_some();
    values().all(|value| matches!(value.kind(), Kind::Object | Kind::Boolean))
        && (owner.is_none_or(is_schema) || values().any(has_type))
}
