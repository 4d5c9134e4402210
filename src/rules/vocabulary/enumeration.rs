//! Reads the values that a JSON Schema allows, so that its keywords are never taken for members.

use std::collections::HashSet;

use bstr::ByteSlice;

use crate::rules::source::split_fragment;
use crate::syntax::{Kind, Value, pointer};

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];

/// Tells a schema from a table whose keys are members. Such a table may have a member named
/// `type` or `enum`, so each keyword must also have a value of the right form.
pub(super) fn is_schema(value: Value) -> bool {
    let is_type = |value: Value| value.is_any_of(&TYPES);
    value.members().any(|(key, value)| match &*key.text().unwrap_or_default() {
        b"enum" | b"oneOf" | b"anyOf" | b"allOf" => value.kind() == Kind::Array,
        b"$ref" | b"$schema" => value.kind() == Kind::String,
        b"type" => is_type(value) || value.items().any(is_type),
        _ => false,
    })
}

/// The values that a schema lists under `enum` or `const`, itself or in the schemas that it is
/// made of. This fails with the text of a `$ref` that leads nowhere in the same file.
pub(super) fn allowed_values<'a>(
    schema: Value<'a>,
    root: Value<'a>,
) -> Result<Vec<Value<'a>>, String> {
    let (mut values, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        if !seen.insert(schema.id()) {
            continue;
        }
        match listed_values(schema) {
            Some(listed) => values.extend(listed),
            None => pending.extend(parts_of(schema, root)?.into_iter().rev()),
        }
    }
    Ok(values)
}

fn listed_values(schema: Value) -> Option<Vec<Value>> {
    let only_value = schema.get("const").map(|value| vec![value]);
    only_value.or_else(|| Some(schema.get("enum")?.items().collect()))
}

fn parts_of<'a>(schema: Value<'a>, root: Value<'a>) -> Result<Vec<Value<'a>>, String> {
    let list = |keyword| schema.get(keyword).into_iter().flat_map(Value::items);
    // In `allOf`, a part with its own list narrows what the other parts allow.
    if let Some(narrowest) = list("allOf").filter(|part| listed_values(*part).is_some()).last() {
        return Ok(vec![narrowest]);
    }
    let mut parts: Vec<_> = ["allOf", "oneOf", "anyOf"].into_iter().flat_map(list).collect();
    parts.extend(schema.get("items"));
    if let Some(reference) = schema.get("$ref").and_then(Value::text) {
        let reference = reference.to_str_lossy();
        parts.push(resolve(&reference, root).ok_or_else(|| reference.into_owned())?);
    }
    Ok(parts)
}

fn resolve<'a>(reference: &str, root: Value<'a>) -> Option<Value<'a>> {
    let ("", Some(fragment)) = split_fragment(reference) else { return None };
    pointer::split(&fragment)?.iter().try_fold(root, |value, part| pointer::child(value, part))
}
