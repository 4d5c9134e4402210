//! Reads TOML with the toml crate, and copies its values into a document.

use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::builder::Builder;
use super::{Document, Problem, SyntaxError};
use crate::location::Span;

/// The limit of the toml crate.
const DEEPEST: usize = 80;

pub fn parse(text: &str) -> Result<Document<'static>, SyntaxError> {
    let root = DeTable::parse(text).map_err(|error| {
        let span = error.span().unwrap_or(0..0);
        let mut message = error.message().replace('\n', ", ");
        if open_brackets(text.get(..span.start).unwrap_or_default()) >= DEEPEST {
            message += &format!(" (TOML may nest {DEEPEST} deep)");
        }
        SyntaxError { problem: Problem::Other(message), span }
    })?;
    let mut builder = Builder::default();
    add_table(&mut builder, root.get_ref(), root.span());
    Ok(builder.finish())
}

fn open_brackets(text: &str) -> usize {
    Source::new(text).lex().fold(0, |open: usize, token| match token.kind() {
        TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => open + 1,
        TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => open.saturating_sub(1),
        _ => open,
    })
}

fn add_table(builder: &mut Builder, table: &DeTable, span: Span) {
    // The crate iterates by key, and "declared twice" must point at the later one.
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    builder.open_object(span);
    for (key, value) in entries {
        builder.string(key.get_ref().as_bytes(), key.span());
        add_value(builder, value.get_ref(), value.span());
    }
    builder.close();
}

fn add_value(builder: &mut Builder, value: &DeValue, span: Span) {
    match value {
        DeValue::Table(table) => add_table(builder, table, span),
        DeValue::Array(items) => {
            builder.open_array(span);
            items.iter().for_each(|item| add_value(builder, item.get_ref(), item.span()));
            builder.close();
        }
        // Line ends in a multi-line string follow the file's, and are not content.
        DeValue::String(text) => builder.string(text.replace("\r\n", "\n"), span),
        DeValue::Boolean(flag) => builder.boolean(*flag, span),
        DeValue::Datetime(moment) => builder.date(&moment.to_string(), span),
        DeValue::Integer(number) => match i128::from_str_radix(number.as_str(), number.radix()) {
            Ok(number) => builder.integer(number, span),
            Err(_) => builder.string(number.as_str(), span),
        },
        DeValue::Float(number) => builder.float(number.as_str(), span),
    }
}
