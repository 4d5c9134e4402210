//! Quoted strings in text that no parser reads.
//!
//! A quote is spelled with one of [`MARKS`]. Each tool that wraps the text may double it, as CSV
//! does, or put backslashes before it, as JSON does. A string starts and ends with one spelling.

use bstr::ByteSlice;

use super::lines::line_start;
use crate::location::Span;

/// A key is never looked for further back than this.
pub(super) const LONGEST_KEY: usize = 256;
/// Six layers of escapes give a quote of this length.
const LONGEST_QUOTE: usize = 64;

const MARKS: [&str; 2] = ["\"", "'"];
/// The names of the entities of XML that are marks too.
const ENTITIES: [&str; 7] = ["quot;", "#34;", "#x22;", "apos;", "#39;", "#039;", "#x27;"];
/// Each further layer of XML puts this after the `&` of an entity.
const AMPERSAND: &[u8] = b"amp;";

#[derive(Debug, Clone)]
pub(super) struct Quoted {
    /// The string with its quotes.
    pub span: Span,
    pub content: Span,
}

impl Quoted {
    pub fn bare(span: Span) -> Self {
        Self { content: span.clone(), span }
    }

    /// How its quote is spelled. It is empty for a bare word.
    pub fn quote<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.span.start..self.content.start]
    }
}

pub(super) fn backslashes_at_end(text: &[u8]) -> usize {
    text.iter().rev().take_while(|byte| **byte == b'\\').count()
}

/// The text before the mark that it ends with.
fn before_mark(text: &[u8]) -> Option<&[u8]> {
    let strip = |names: &[&str]| names.iter().find_map(|name| text.strip_suffix(name.as_bytes()));
    strip(&MARKS).or_else(|| {
        let layers = std::iter::successors(strip(&ENTITIES), |rest| rest.strip_suffix(AMPERSAND));
        layers.last()?.strip_suffix(b"&")
    })
}

/// The text after the mark that it starts with.
fn after_mark(text: &[u8]) -> Option<&[u8]> {
    let layers =
        std::iter::successors(text.strip_prefix(b"&"), |rest| rest.strip_prefix(AMPERSAND));
    let (rest, names) = layers.last().map_or((text, &MARKS[..]), |rest| (rest, &ENTITIES));
    names.iter().find_map(|name| rest.strip_prefix(name.as_bytes()))
}

/// The quote that the text ends with, which may be empty.
pub(super) fn quote_at_end(text: &[u8]) -> &[u8] {
    let mut before = text;
    while let Some(rest) = before_mark(before)
        && text.len() - before.len() < LONGEST_QUOTE
    {
        before = &rest[..rest.len() - backslashes_at_end(rest)];
    }
    &text[before.len()..]
}

/// The short string on one line that the text ends with.
pub(super) fn ending(text: &[u8]) -> Option<Quoted> {
    let quote = Some(quote_at_end(text)).filter(|quote| !quote.is_empty())?;
    let end = text.len() - quote.len();
    let from = line_start(text, end, LONGEST_KEY);
    let start = from + text[from..end].rfind(quote)?;
    let is_escaped = text[..start].ends_with(b"\\");
    (!is_escaped).then_some(Quoted { span: start..text.len(), content: start + quote.len()..end })
}

/// The quote at `start`. Two marks are an empty string, unless the `usual` quote is doubled too.
pub(super) fn opening<'a>(text: &'a [u8], start: usize, usual: &[u8]) -> Option<&'a [u8]> {
    let rest = &text[start..];
    if !usual.is_empty() && rest.starts_with(usual) {
        return Some(&rest[..usual.len()]);
    }
    let backslashes = rest.iter().take(LONGEST_QUOTE).take_while(|byte| **byte == b'\\').count();
    Some(&rest[..rest.len() - after_mark(&rest[backslashes..])?.len()])
}

/// The string that starts at `start`, if it ends on the same line.
pub(super) fn starting(text: &[u8], start: usize, usual: &[u8]) -> Option<Quoted> {
    let quote = opening(text, start, usual)?;
    let from = start + quote.len();
    // Each layer of escapes doubles the backslashes of the content.
    let one_backslash = 1 + quote.iter().take_while(|byte| **byte == b'\\').count();
    let is_closing = |end: &usize| {
        let content = text[from..*end].strip_suffix(quote);
        content.is_some_and(|content| backslashes_at_end(content).is_multiple_of(2 * one_backslash))
    };
    let stops = memchr::memchr2_iter(*quote.last()?, b'\n', &text[from..]).map(|at| from + at + 1);
    let end = stops.take_while(|end| text[end - 1] != b'\n').find(is_closing)?;
    Some(Quoted { span: start..end, content: from..end - quote.len() })
}

#[cfg(test)]
mod tests {
    use super::{ending, starting};

    #[test]
    fn a_string_is_found_from_either_end_in_every_spelling() {
        for quote in ["\"", "'", "\\\"", "\\\\\\\"", "\"\"", "\\\"\"", "&quot;", "&amp;#39;"] {
            let text = format!("{{{quote}a b{quote}");
            let text = text.as_bytes();
            for string in [ending(text), starting(text, 1, quote.as_bytes())] {
                assert_eq!(&text[string.unwrap().content], b"a b", "{quote}");
            }
        }
    }

    #[test]
    fn an_escaped_quote_ends_no_string() {
        assert_eq!(starting(br#""a\"b\\" "#, 0, b"").unwrap().span, 0..8);
        assert_eq!(starting(br#"\"a\\\"b\" "#, 0, b"").unwrap().span, 0..10);
        assert!(starting(b"'a\n'", 0, b"").is_none() && ending(br#""a\"b""#).is_none());
    }
}
