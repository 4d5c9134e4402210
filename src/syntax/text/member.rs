//! A key and its value, standing in text outside any document.

use bstr::ByteSlice;

use super::Dialect;
use super::lines::{before_colour_numbers, line_start, skip_spacing, trim_spacing};
use super::literal::{Literal, Look, ValueReader, is_word_character};
use super::quotes::{self, LONGEST_KEY, Quoted};
use crate::location::Span;
use crate::syntax::Document;
use crate::syntax::builder::Builder;
use crate::syntax::escape::unescape;

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Colon,
    Equals,
    Arrow,
}

/// The first spelling that fits is taken. Those with no separator are operators of source code.
const SEPARATORS: [(&str, Option<Separator>); 6] = [
    ("::", None),
    (":=", None),
    ("==", None),
    ("=>", Some(Separator::Arrow)),
    (":", Some(Separator::Colon)),
    ("=", Some(Separator::Equals)),
];

/// After these, source code puts a string before a colon that has nothing to do with it.
const BEFORE_OPERANDS: [&str; 5] = ["==", "!=", "?", " case", "\tcase"];

/// How far the text shows that the name is a key, and not a word of prose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    Key,
    /// One word follows the name. It is a key only if that word is meant as a token, or is the
    /// value that a rule names.
    KeyOfToken,
    /// It is a key only if its line has the rule's marker.
    NeedsMarker,
}

pub struct Member {
    pub certainty: Certainty,
    pub(super) key: Quoted,
    pub(super) has_colon: bool,
    value: Literal,
    value_start: usize,
}

impl Member {
    /// The member whose separator is at the offset, if there is one.
    pub(super) fn at_separator(text: &[u8], at: usize, dialect: Dialect) -> Option<Self> {
        let (spelling, separator) =
            SEPARATORS.iter().find(|(spelling, _)| text[at..].starts_with_str(spelling))?;
        let (separator, key) = ((*separator)?, key_at_end(&text[..at])?);
        let value_start = skip_spacing(text, at + spelling.len());
        let (value, look) = ValueReader { text, key: &key }.value(value_start);
        if is_source_code(text, &key) || is_search_pattern(text, &key, value_start, look) {
            return None;
        }
        let is_quoted = !key.quote(text).is_empty();
        let has_space = text[key.span.end..value_start].contains(&b' ');
        let is_log = dialect == Dialect::Log;
        let takes_bare_keys = matches!(dialect, Dialect::Log | Dialect::Output);
        let (certainty, takes_word) = match (separator, look) {
            (Separator::Colon, _) if dialect == Dialect::Yaml => (Certainty::Key, true),
            (Separator::Colon, Look::Literal) if is_quoted => (Certainty::Key, false),
            (Separator::Colon, _) if is_quoted && is_log => (Certainty::Key, false),
            (Separator::Colon, Look::Literal | Look::Token | Look::Block)
            | (Separator::Arrow, Look::Literal)
                if takes_bare_keys && (is_quoted || separator == Separator::Colon) =>
            {
                (Certainty::Key, false)
            }
            (Separator::Equals, _) if takes_bare_keys && !has_space => (Certainty::Key, true),
            (Separator::Colon | Separator::Equals, _) if is_quoted => return None,
            (Separator::Colon, Look::LastWord) if takes_bare_keys => (Certainty::KeyOfToken, true),
            _ => (Certainty::NeedsMarker, true),
        };
        // After `=` a space ends the value. After a colon, more words make it prose.
        let is_value = match look {
            Look::LastWord => takes_word,
            Look::FirstWord => separator == Separator::Equals,
            _ => true,
        };
        let value = if is_value { value } else { Literal::Unknown };
        Some(Self { certainty, key, has_colon: separator == Separator::Colon, value, value_start })
    }

    /// From the key to the last scalar that was read. An object's members are not part of it.
    pub fn span(&self) -> Span {
        self.key.span.start..self.value.end().unwrap_or(self.value_start)
    }

    pub fn is_bare(&self) -> bool {
        self.key.content == self.key.span
    }

    pub fn key_span(&self) -> Span {
        self.key.span.clone()
    }

    /// An object with this one member. Its spans are in `text`.
    pub fn to_document(&self, text: &[u8]) -> Document<'static> {
        self.document_with(text, &self.value)
    }

    /// The same object, but with a value that equals no other.
    pub fn to_document_without_value(&self, text: &[u8]) -> Document<'static> {
        self.document_with(text, &Literal::Unknown)
    }

    fn document_with(&self, text: &[u8], value: &Literal) -> Document<'static> {
        let mut builder = Builder::default();
        builder.open_object(self.key_span());
        builder.string(unescape(&text[self.key.content.clone()]), self.key_span());
        value.add_to(&mut builder, text, self.key_span());
        builder.close();
        builder.finish()
    }
}

/// The quoted or bare name that the text ends with.
pub(super) fn key_at_end(text: &[u8]) -> Option<Quoted> {
    let text = trim_spacing(text);
    quotes::ending(text).or_else(|| bare_name_at_end(text))
}

fn bare_name_at_end(text: &[u8]) -> Option<Quoted> {
    // Markdown may set the name in bold.
    let text = text.strip_suffix(b"**").unwrap_or(text);
    let from = text.len().saturating_sub(LONGEST_KEY);
    let mut start = from + text[from..].trim_end_with(is_word_character).len();
    // The last letter of a colour code or of an escape such as `\n` is not part of the name.
    let numbers = text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    if before_colour_numbers(&text[..start + numbers]).is_some() {
        start += numbers + 1;
    } else if text[..start].ends_with(b"\\") && matches!(text[start..], [b'n' | b't', ..]) {
        start += 1;
    }
    (start < text.len()).then(|| Quoted::bare(start..text.len()))
}

fn is_source_code(text: &[u8], key: &Quoted) -> bool {
    let before = trim_spacing(&text[..key.span.start]);
    !key.quote(text).is_empty() && BEFORE_OPERANDS.iter().any(|sign| before.ends_with_str(sign))
}

/// In `grep '"key":'`, the key starts a string that ends before any value.
fn is_search_pattern(text: &[u8], key: &Quoted, value_start: usize, look: Look) -> bool {
    let before = &text[line_start(text, key.span.start, LONGEST_KEY)..key.span.start];
    let outer_quote = quotes::quote_at_end(before.trim_end_with(|sign| "{^".contains(sign)));
    let value = &text[value_start..];
    let is_regular_expression = look == Look::Other && matches!(value, [b'\\' | b'*' | b'.', ..]);
    !outer_quote.is_empty()
        && (is_regular_expression
            || value.starts_with(outer_quote)
                && !value[outer_quote.len()..].first().is_some_and(u8::is_ascii_alphanumeric)
                && (key.quote(text).is_empty() || !value.starts_with(key.quote(text))))
}
