//! TOML as a document.

use toml::de::{DeTable, DeValue};

use super::rewrite::Rewriter;
use super::{Document, Problem, SyntaxError};
use crate::location::Span;

pub(super) fn parse(text: &str) -> Result<Document<'static>, SyntaxError> {
    let root = DeTable::parse(text).map_err(|error| syntax_error(error.message(), error.span()))?;
    let mut out = Rewriter::default();
    write_table(&mut out, root.get_ref(), root.span());
    out.finish()
}

/// Fails on syntax that only TOML 1.1 has, which Python's `tomllib` refused up to 3.14.
pub fn check_version_1_0(text: &str) -> Result<(), SyntaxError> {
    let parsed = text.parse::<toml_1_0::Table>();
    parsed.map(drop).map_err(|error| syntax_error(error.message(), error.span()))
}

fn syntax_error(message: &str, span: Option<Span>) -> SyntaxError {
    let limit = if message.contains("recursion") { " (TOML may nest 80 deep)" } else { "" };
    SyntaxError {
        problem: Problem::Toml(message.replace('\n', ", ") + limit),
        span: span.unwrap_or(0..0),
    }
}

fn write_table(out: &mut Rewriter, table: &DeTable, span: Span) {
    // The crate iterates by key, and "declared twice" must point at the later one.
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    out.value("{", span);
    for (key, value) in entries {
        out.key(key.get_ref(), key.span());
        write_value(out, value.get_ref(), value.span());
        out.punctuation(",");
    }
    out.punctuation("}");
}

fn write_value(out: &mut Rewriter, value: &DeValue, span: Span) {
    match value {
        DeValue::Table(table) => write_table(out, table, span),
        DeValue::Array(items) => {
            out.value("[", span);
            for item in items.iter() {
                write_value(out, item.get_ref(), item.span());
                out.punctuation(",");
            }
            out.punctuation("]");
        }
        // Line ends in a multi-line string follow the file's, and are not content.
        DeValue::String(text) => out.string(&text.replace("\r\n", "\n"), span),
        DeValue::Boolean(flag) => out.value(&flag.to_string(), span),
        DeValue::Datetime(moment) => out.string(&moment.to_string(), span),
        DeValue::Integer(number) => match i128::from_str_radix(number.as_str(), number.radix()) {
            Ok(number) => out.value(&number.to_string(), span),
            Err(_) => out.string(number.as_str(), span),
        },
        DeValue::Float(number) => match number.as_str().parse::<f64>() {
            Ok(number) if number.is_finite() => out.value(&format!("{number:e}"), span),
            _ => out.string(number.as_str(), span),
        },
    }
}
