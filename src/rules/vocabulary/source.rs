//! Reads a vocabulary's members from the file that defines them.

use bstr::{BString, ByteSlice};
use typed_arena::Arena;

use super::enumeration::{allowed_values, is_schema};
use super::loader::{Loader, LoaderSettings};
use super::row::REASONS;
use super::{Meaning, Token};
use crate::error::{Error, Result};
use crate::input::{FileKind, Syntax};
use crate::rules::context::Context;
use crate::rules::references::{Located, Resolver};
use crate::rules::rule::Rule;
use crate::rules::source::{Source, holds_data, split_fragment};
use crate::settings::Origin;
use crate::syntax::{Kind, Value, markdown, pointer};

pub(super) struct SourcedMembers {
    pub path: BString,
    /// The `source` setting.
    pub setting: Origin,
    /// All that the file lists, with any repeats and any tokens of other vocabularies.
    pub tokens: Vec<SourcedToken>,
    /// What to tell the user if there is no token at all.
    pub why_empty: String,
}

pub(super) struct SourcedToken {
    pub token: Token,
    /// The category that the row means, where the file's loader has no word for it.
    pub implied_category: Option<String>,
}

pub(super) fn read(
    written: &str,
    setting: Origin,
    context: &mut Context,
) -> Result<SourcedMembers> {
    // Only a file of data has pointers, so in any other name a `#` is part of the name.
    let (path, pointer) = match split_fragment(written) {
        (path, Some(rest)) if rest.starts_with('/') || holds_data(path.as_bytes()) => {
            (path, Some(rest))
        }
        _ => (written, None),
    };
    let source = context.read_source(setting, path)?;
    let (source_path, setting) = (source.file.path.clone(), source.setting.clone());
    let (tokens, lack) = match pointer {
        Some(pointer) => {
            (from_data(source, Some(&pointer), context)?, "has nothing at that pointer")
        }
        None if holds_data(path.as_bytes()) => (
            from_data(source, None, context)?,
            "has no `reasons` table, and no `#/pointer` follows its name",
        ),
        None if FileKind::of(path.as_bytes()).syntax == Syntax::Markdown => {
            (in_markdown_tables(&source), "has no table with a `Token` column")
        }
        // Markdown has more extensions than are known here, so any other file is tried as that.
        None => (
            in_markdown_tables(&source),
            "is of a kind that cannot be read: it is not JSON, YAML or TOML, and has no \
             Markdown table",
        ),
    };
    let why_empty = format!("`{path}` {lack}");
    Ok(SourcedMembers { path: source_path, setting, tokens, why_empty })
}

/// Reads a JSON, YAML or TOML file, and the files that a schema in it refers to.
fn from_data(
    source: Source,
    pointer: Option<&str>,
    context: &mut Context,
) -> Result<Vec<SourcedToken>> {
    let (files, setting) = (context.files, source.setting.clone());
    let mut read_file = |path: &str| {
        let bytes = files.read(path.as_bytes())?;
        Ok(bytes.map(|bytes| Source::new(path, bytes, setting.clone())))
    };
    let sources = Arena::new();
    let documents = Arena::new();
    let mut resolver = Resolver::new(&sources, &documents, &mut read_file);
    let file = resolver.open(source)?;
    let tokens = match pointer {
        Some(pointer) => at_pointer(&mut resolver, file, pointer),
        None => in_whole_file(&mut resolver, file, context),
    };
    context.sources.extend(resolver.paths());
    // Past the limit on aliases, values go missing, which may be the cause of any other error.
    resolver.check_aliases()?;
    tokens
}

fn text_of(value: Option<Value>) -> String {
    value.and_then(Value::text).unwrap_or_default().to_str_lossy().into_owned()
}

fn read_row(source: &Source, name: Value, row: Value) -> SourcedToken {
    let [category, summary, fix] = ["category", "summary", "fix"].map(|key| text_of(row.get(key)));
    let (meaning, origin) = (Meaning { category, summary, fix }, source.file.at(name.span()));
    SourcedToken { token: Token::new(text_of(Some(name)), meaning, origin), implied_category: None }
}

fn in_markdown_tables(source: &Source) -> Vec<SourcedToken> {
    let tables = markdown::parse(&source.file.text, 1).tables;
    let rows = tables.roots().flat_map(Value::items);
    rows.filter_map(|row| Some(read_row(source, row.get("token")?, row)))
        .filter(|sourced| !sourced.token.name.is_empty())
        .collect()
}

/// The file has a `reasons` table, or is itself a schema.
fn in_whole_file(
    resolver: &mut Resolver,
    file: usize,
    context: &Context,
) -> Result<Vec<SourcedToken>> {
    let source = resolver.source(file);
    let mut loaders = context.rules_of_kind::<Loader>();
    let loader = loaders.find(|loader| loader.info().applies_to(&source.file.path));
    let mut tokens = Vec::new();
    for root in resolver.roots(file) {
        match (root.value.get(REASONS), loader) {
            (table, Some(loader)) => tokens.extend(as_loaded(source, table, &loader.settings)),
            (Some(table), None) => tokens.extend(in_list_or_table(source, table)?),
            (None, None) if is_schema(root.value) => tokens.extend(in_schema(root, resolver)?),
            (None, None) => {}
        }
    }
    Ok(tokens)
}

/// A loader turns the names into capitals, and adds tokens of its own.
fn as_loaded(source: &Source, table: Option<Value>, loader: &LoaderSettings) -> Vec<SourcedToken> {
    let declared = table.into_iter().flat_map(Value::members).map(|(name, row)| {
        let mut token = read_row(source, name, row).token;
        token.name = token.name.trim().to_uppercase();
        let is_advisory = row.get(&loader.advisory.flag).is_some_and(|flag| flag.raw() == b"false");
        SourcedToken {
            token,
            implied_category: is_advisory.then(|| loader.advisory.category.clone()),
        }
    });
    let built_in = loader.built_in.iter().map(|name| SourcedToken {
        token: Token::new(name.clone(), Meaning::default(), source.setting.clone()),
        implied_category: None,
    });
    declared.chain(built_in).collect()
}

fn at_pointer(resolver: &mut Resolver, file: usize, written: &str) -> Result<Vec<SourcedToken>> {
    let source = resolver.source(file);
    let refuse = |cause| wrong_target(source, cause);
    let path = &source.file.path;
    let parts = pointer::split(written)
        .ok_or_else(|| refuse(format!("`{written}` is not a JSON Pointer")))?;
    let root = resolver.roots(file).next().ok_or_else(|| refuse(format!("`{path}` is empty")))?;
    let mut value = root.value;
    for part in parts {
        value = pointer::child(value, &part)
            .ok_or_else(|| refuse(format!("`{path}` has no `{part}` on the way to `{written}`")))?;
    }
    match value.kind() {
        Kind::Object if is_schema(value) => in_schema(root.with(value), resolver),
        Kind::Object | Kind::Array => in_list_or_table(source, value),
        _ => Err(refuse(format!("`{written}` in `{path}` is neither a list nor a table"))),
    }
}

fn wrong_target(source: &Source, cause: String) -> Error {
    let remedy = "Point at a list of strings, at a schema that has an `enum`, or at a table whose \
                  keys are the members, as in `FILE#/properties/status`.";
    source.setting.error(cause, remedy)
}

fn in_schema<'a>(
    schema: Located<'a>,
    resolver: &mut Resolver<'a, '_>,
) -> Result<Vec<SourcedToken>> {
    let values = allowed_values(schema, resolver)?;
    if values.is_empty() {
        let source = resolver.source(schema.file);
        let cause = format!("the schema in `{}` has no `enum`", source.file.path);
        return Err(wrong_target(source, cause));
    }
    let mut tokens = Vec::new();
    for Located { file, value, .. } in values {
        tokens.extend(in_items(resolver.source(file), [value])?);
    }
    Ok(tokens)
}

fn in_list_or_table(source: &Source, value: Value) -> Result<Vec<SourcedToken>> {
    let mut tokens = in_items(source, value.items())?;
    tokens.extend(value.members().map(|(name, row)| read_row(source, name, row)));
    Ok(tokens)
}

/// Each item is a name or a row. Null is passed over, as an `enum` that allows it lists it too.
fn in_items<'a>(
    source: &Source,
    items: impl IntoIterator<Item = Value<'a>>,
) -> Result<Vec<SourcedToken>> {
    let read_item = |item: Value| {
        let name = item.get("token").unwrap_or(item);
        if name.kind() == Kind::String {
            return Ok(read_row(source, name, item));
        }
        let cause = format!("the list in `{}` has an item that is not a string", source.file.path);
        Err(source.setting.error(cause, "Only strings can be members, so put each in quotes."))
    };
    items.into_iter().filter(|item| item.kind() != Kind::Null).map(read_item).collect()
}
