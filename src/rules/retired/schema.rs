//! Finds the deprecated properties of an OpenAPI or JSON Schema document.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;

use crate::syntax::{Document, Kind, Value};

/// What stands under these keys is data, whatever its own keys are.
const DATA_KEYS: [&str; 5] = ["example", "examples", "const", "enum", "default"];
/// The keys of these maps are names that the author chose, and OpenAPI has a `default` response.
const NAMING_MAPS: [&str; 4] = ["schemas", "$defs", "definitions", "responses"];

#[derive(Default)]
pub(super) struct Properties {
    /// Each with its first description.
    pub deprecated: BTreeMap<String, Option<String>>,
    pub live: BTreeSet<String>,
}

impl Properties {
    pub fn of(document: &Document) -> Self {
        let mut properties = Self::default();
        document.roots().for_each(|root| properties.visit(root));
        properties
    }

    fn visit(&mut self, value: Value) {
        value.items().for_each(|item| self.visit(item));
        for (key, child) in value.members().filter(|(key, _)| !key.is_any_of(&DATA_KEYS)) {
            if key.is("properties") {
                child.members().for_each(|(name, schema)| self.add(name, schema));
            } else if key.is_any_of(&NAMING_MAPS) {
                child.members().for_each(|(_, named)| self.visit(named));
            } else {
                self.visit(child);
            }
        }
    }

    fn add(&mut self, name: Value, schema: Value) {
        let Some(name) = text_of(name).filter(|_| schema.kind() == Kind::Object) else { return };
        // OpenAPI 3.0 ignores what stands beside a `$ref`, so people put both into `allOf`.
        let parts = || [schema].into_iter().chain(schema.get_all("allOf").flat_map(Value::items));
        if parts().filter_map(|part| part.get("deprecated")).any(|flag| flag.raw() == b"true") {
            let description = parts().find_map(|part| text_of(part.get("description")?));
            let known = self.deprecated.entry(name).or_default();
            *known = known.take().or(description);
        } else {
            self.live.insert(name);
        }
        self.visit(schema);
    }
}

fn text_of(value: Value) -> Option<String> {
    Some(value.text()?.to_str_lossy().into_owned()).filter(|text| !text.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::Properties;
    use crate::syntax::yaml;

    #[test]
    fn properties_are_found_in_schemas_and_not_in_their_examples() {
        let document = yaml::parse(
            "responses:
               default:
                 properties:
                   a: {allOf: [{$ref: x}, {deprecated: true}]}
                   properties: {items: {properties: {b: {deprecated: true}, c: {deprecated: false}}}}
                   example: {deprecated: true}
                 example: {properties: {a: {}, d: {deprecated: true}}}",
        );
        let Properties { deprecated, live } = Properties::of(&document.unwrap());
        assert_eq!(Vec::from_iter(deprecated.into_keys()), ["a", "b", "example"]);
        assert_eq!(Vec::from_iter(live), ["c", "properties"]);
    }
}
