//! Reads a vocabulary's members from the file that defines them.

use bstr::ByteSlice;

use super::loader::Loader;
use super::{Meaning, REASONS, Token};
use crate::error::Result;
use crate::input::{FileKind, Syntax};
use crate::rules::context::Context;
use crate::rules::rule::Rule;
use crate::rules::source::{Source, holds_data};
use crate::settings::Origin;
use crate::syntax::{Kind, Value, markdown, pointer};

pub(super) struct Members {
    /// With repeats, and with those of other prefixes.
    pub tokens: Vec<Token>,
    /// What is wrong with the source if it has no token at all.
    pub lack: String,
}

pub(super) fn read(written: &str, setting: Origin, context: &mut Context) -> Result<Members> {
    let split = written
        .rsplit_once('#')
        .filter(|(path, rest)| rest.starts_with('/') || holds_data(path.as_bytes()));
    let (path, pointer) = split.map_or((written, None), |(path, pointer)| (path, Some(pointer)));
    let source = context.read_source(setting, path)?;
    let (tokens, lack) = match pointer {
        Some(pointer) => (at_pointer(&source, pointer)?, "has nothing at that pointer"),
        None if holds_data(path.as_bytes()) => (
            in_reasons(&source, context)?,
            "has no `reasons` table, and no `#/pointer` follows its name",
        ),
        None if FileKind::of(path.as_bytes()).syntax == Syntax::Markdown => {
            (in_tables(&source), "has no table with a `Token` column")
        }
        // Markdown has many extensions.
        None => (
            in_tables(&source),
            "is of a kind that cannot be read: it is not JSON, YAML or TOML, and has no \
             Markdown table",
        ),
    };
    Ok(Members { tokens, lack: format!("`{path}` {lack}") })
}

fn text_of(value: Option<Value>) -> String {
    value.and_then(Value::text).unwrap_or_default().to_str_lossy().into_owned()
}

fn token(source: &Source, name: Value, row: Value) -> Token {
    let [category, summary, fix] = ["category", "summary", "fix"].map(|key| text_of(row.get(key)));
    Token::new(text_of(Some(name)), Meaning { category, summary, fix }, source.file.at(name.span()))
}

fn in_tables(source: &Source) -> Vec<Token> {
    let tables = markdown::parse(&source.file.text, 1).tables;
    let rows = tables.roots().flat_map(Value::items);
    rows.filter_map(|row| Some(token(source, row.get("token")?, row)))
        .filter(|token| !token.name.is_empty())
        .collect()
}

/// A loader takes the names in capitals, and adds its own.
fn in_reasons(source: &Source, context: &Context) -> Result<Vec<Token>> {
    let document = source.parse()?;
    let mut tokens = Vec::new();
    for table in document.roots().filter_map(|root| root.get(REASONS)) {
        tokens.extend(members_of(source, table)?);
    }
    if let Some(loader) =
        context.rules_of_kind::<Loader>().find(|loader| loader.info().applies_to(&source.file.path))
    {
        tokens.iter_mut().for_each(|token| token.name = token.name.trim().to_uppercase());
        let built_in = loader.settings.built_in.iter().cloned();
        tokens.extend(
            built_in.map(|name| Token::new(name, Meaning::default(), source.setting.clone())),
        );
    }
    Ok(tokens)
}

fn at_pointer(source: &Source, written: &str) -> Result<Vec<Token>> {
    let refuse = |cause: String| {
        source.setting.error(
            cause,
            "Point at a list of strings, or at a table whose keys are \
            the members, as in `FILE#/status/enum`.",
        )
    };
    let document = source.parse()?;
    let path = &source.file.path;
    let parts = pointer::split(written)
        .ok_or_else(|| refuse(format!("`{written}` is not a JSON Pointer")))?;
    let mut value = document.roots().next().ok_or_else(|| refuse(format!("`{path}` is empty")))?;
    for part in parts {
        value = pointer::child(value, &part)
            .ok_or_else(|| refuse(format!("`{path}` has no `{part}` on the way to `{written}`")))?;
    }
    if !matches!(value.kind(), Kind::Array | Kind::Object) {
        return Err(refuse(format!("`{written}` in `{path}` is neither a list nor a table")));
    }
    members_of(source, value)
}

/// The keys of a table, or the strings or rows of a list. A nullable `enum` also lists `null`.
fn members_of(source: &Source, value: Value) -> Result<Vec<Token>> {
    let of_item = |item: Value| match item.get("token").unwrap_or(item) {
        name if name.kind() == Kind::String => Ok(token(source, name, item)),
        _ => {
            let cause =
                format!("the list in `{}` has an item that is not a string", source.file.path);
            Err(source.setting.error(cause, "Only strings can be members, so put each in quotes."))
        }
    };
    let items = value.items().filter(|item| item.kind() != Kind::Null).map(of_item);
    items.chain(value.members().map(|(name, row)| Ok(token(source, name, row)))).collect()
}
