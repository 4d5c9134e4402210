//! Finds the schemas in a file that is more than one schema, such as an OpenAPI description.
//!
//! Many formats embed JSON Schema, so this goes by common keys and not by one format's layout.

use super::read::{Position, Reader, is_true};
use super::types::Types;
use crate::rules::references::Located;
use crate::syntax::{Kind, Value};

/// One of these at the root makes a file a schema, even if it declares nothing.
const VERSION_KEYS: [&str; 4] = ["$schema", "openapi", "swagger", "asyncapi"];

impl<'a> Reader<'a, '_> {
    pub fn read_outline(&mut self, at: Located<'a>) {
        at.value.items().for_each(|item| self.add_outline(at.with(item)));
        if looks_like_schema(at.value) {
            self.add_schema(at, Position::default());
            return;
        }
        for (key, child) in at.value.members() {
            match &*key.text().unwrap_or_default() {
                b"$ref" => self.add_reference(at.with(child), None),
                key => self.read_other_key(at.value, key, at.with(child)),
            }
        }
    }

    /// Looks for schemas under a key that puts no demand on a value.
    pub fn read_other_key(&mut self, owner: Value, key: &[u8], child: Located<'a>) {
        let entries = child.value.members().map(|(_, entry)| child.with(entry));
        match key {
            // These hold data, whatever its keys are.
            b"example" | b"examples" | b"x-example" | b"x-examples" | b"default" | b"const"
            | b"enum" => {}
            // The keys of these maps are names that the author chose, such as `default`.
            b"schemas" | b"$defs" | b"definitions" => {
                entries.for_each(|entry| _ = self.add_schema(entry, Position::default()));
            }
            b"responses" | b"headers" if child.value.get("$ref").is_none() => {
                entries.for_each(|entry| self.add_outline(entry));
            }
            // Only a parameter says where it goes.
            b"in" if is_deprecated(owner) => self.unenforced.parameters += 1,
            b"get" | b"put" | b"post" | b"delete" | b"options" | b"head" | b"patch" | b"trace"
            | b"query" => {
                self.unenforced.operations += usize::from(is_deprecated(child.value));
                self.add_outline(child);
            }
            _ => self.add_outline(child),
        }
    }
}

pub fn names_its_version(root: Value) -> bool {
    root.members().any(|(key, _)| key.is_any_of(&VERSION_KEYS))
}

fn is_deprecated(object: Value) -> bool {
    object.get("deprecated").is_some_and(is_true)
}

fn looks_like_schema(object: Value) -> bool {
    object.members().any(|(key, value)| match &*key.text().unwrap_or_default() {
        b"properties" | b"patternProperties" | b"additionalProperties" | b"items" | b"then" => {
            value.kind() == Kind::Object
        }
        b"allOf" | b"oneOf" | b"anyOf" => value.kind() == Kind::Array,
        b"type" => Types::read(value).is_some(),
        b"$id" => value.kind() == Kind::String,
        _ => false,
    })
}
