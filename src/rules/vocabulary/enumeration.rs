//! Reads the values that a JSON Schema allows, so that its keywords are never taken for members.

use std::collections::HashSet;

use bstr::ByteSlice;

use crate::error::Result;
use crate::rules::references::{Located, Resolver};
use crate::rules::source::split_fragment;
use crate::syntax::{Kind, Value};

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
/// made of.
pub(super) fn allowed_values<'a>(
    schema: Located<'a>,
    resolver: &mut Resolver<'a, '_>,
) -> Result<Vec<Located<'a>>> {
    let (mut values, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        if !seen.insert(schema.key()) {
            continue;
        }
        match listed_values(schema.value) {
            Some(listed) => values.extend(listed.into_iter().map(|value| schema.with(value))),
            None => pending.extend(parts_of(schema, resolver)?.into_iter().rev()),
        }
    }
    Ok(values)
}

fn listed_values(schema: Value) -> Option<Vec<Value>> {
    let only_value = schema.get("const").map(|value| vec![value]);
    only_value.or_else(|| Some(schema.get("enum")?.items().collect()))
}

fn parts_of<'a>(schema: Located<'a>, resolver: &mut Resolver<'a, '_>) -> Result<Vec<Located<'a>>> {
    let list = |keyword| schema.value.get(keyword).into_iter().flat_map(Value::items);
    // In `allOf`, a part with its own list narrows what the other parts allow.
    if let Some(narrowest) = list("allOf").filter(|part| listed_values(*part).is_some()).last() {
        return Ok(vec![schema.with(narrowest)]);
    }
    let inline = ["allOf", "oneOf", "anyOf"].into_iter().flat_map(list);
    let mut parts: Vec<_> =
        inline.chain(schema.value.get("items")).map(|part| schema.with(part)).collect();
    if let Some(reference) = schema.value.get("$ref").and_then(Value::text) {
        parts.push(follow(&reference.to_str_lossy(), schema, resolver)?);
    }
    Ok(parts)
}

/// A reference that leads nowhere is an error, as its members would be missing.
fn follow<'a>(
    reference: &str,
    from: Located<'a>,
    resolver: &mut Resolver<'a, '_>,
) -> Result<Located<'a>> {
    let (address, fragment) = split_fragment(reference);
    let base = resolver.find_base(from, address)?;
    let target = base.and_then(|base| resolver.find_fragment(base, &fragment.unwrap_or_default()));
    target.ok_or_else(|| {
        let source = resolver.source(from.file);
        let path = &source.file.path;
        source.setting.error(
            format!("`{path}` refers to `{reference}`, which cannot be found in the repository"),
            "Correct the reference, or name the file and the pointer that have the `enum`.",
        )
    })
}
