//! The value after a key in text. Only as much of it is read as the rules look at.

use bstr::ByteSlice;

use super::lines::{line_end, line_start, next_line, shared_prefix, skip_spacing, trim_spacing};
use super::quotes::{self, LONGEST_KEY, Quoted};
use crate::location::Span;
use crate::syntax::builder::{Builder, is_decimal};
use crate::syntax::escape::unescape;

const KEYWORDS: [&str; 9] =
    ["true", "false", "null", "True", "False", "None", "NaN", "Infinity", "-Infinity"];

/// What a value looks like. This decides whether the name before it is a key.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Look {
    /// A literal of JSON or Python.
    Literal,
    /// A word in capitals with an underscore, such as `JOB_DONE`, or JavaScript's `undefined`.
    Token,
    /// Lines below the key that are indented further.
    Block,
    /// Any other word, with no more words after it.
    LastWord,
    /// A word with more words after it.
    FirstWord,
    Other,
}

pub(super) enum Literal {
    /// Its members are found on their own.
    Object,
    /// The scalars that it starts with.
    List(Vec<Quoted>),
    Scalar(Quoted),
    Unknown,
}

impl Literal {
    /// The offset after its last scalar.
    pub fn end(&self) -> Option<usize> {
        match self {
            Self::List(items) => Some(items.last()?.span.end),
            Self::Scalar(scalar) => Some(scalar.span.end),
            Self::Object | Self::Unknown => None,
        }
    }

    /// A container gets an unknown entry, so that it equals no value that a rule names.
    pub fn add_to(&self, builder: &mut Builder, text: &[u8], place: Span) {
        match self {
            Self::Scalar(scalar) => return add_scalar(builder, text, scalar),
            Self::Unknown => return builder.unknown("", place),
            Self::Object => {
                builder.open_object(place.clone());
                builder.string("", place.clone());
            }
            Self::List(items) => {
                builder.open_array(place.clone());
                items.iter().for_each(|item| add_scalar(builder, text, item));
            }
        }
        let after = |end: usize| text.get(skip_spacing(text, end));
        if !matches!(self.end().and_then(after), Some(b']' | b')')) {
            builder.unknown("", place);
        }
        builder.close();
    }
}

fn add_scalar(builder: &mut Builder, text: &[u8], scalar: &Quoted) {
    let (content, span) = (&text[scalar.content.clone()], scalar.span.clone());
    match &*content.to_str_lossy() {
        _ if scalar.content != span => builder.string(unescape(content), span),
        "None" | "undefined" => builder.null(span),
        word @ ("NaN" | "Infinity" | "-Infinity") => builder.float(word, span),
        word => builder.plain(word, span),
    }
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || "_-./".contains(character)
}

/// Reads the value of one key.
pub(super) struct ValueReader<'a> {
    pub text: &'a [u8],
    pub key: &'a Quoted,
}

impl<'a> ValueReader<'a> {
    pub fn value(&self, start: usize) -> (Literal, Look) {
        let text = self.text;
        // YAML may put a tag, an anchor or the sign of a long string before a block.
        let header = match text[start..] {
            // An entity such as `&quot;` only looks like an anchor.
            _ if quotes::opening(text, start, b"").is_some() => &[],
            [b'!' | b'&' | b'|' | b'>', ..] => {
                self.line_at(start).fields().next().unwrap_or_default()
            }
            _ => &[],
        };
        if let Some(below) = next_line(text, start + header.len()) {
            return self.block(below).unwrap_or((Literal::Unknown, Look::Other));
        }
        match text[start..] {
            [b'{', b'{' | b'%' | b'.', ..] => (Literal::Unknown, Look::Other),
            [b'{', ..] => (Literal::Object, Look::Literal),
            [b'[', ..] | [b'(', b'"' | b'\'' | b')' | b'0'..=b'9', ..] => {
                (Literal::List(self.list_items(start + 1)), Look::Literal)
            }
            // Python may put a letter before a string, and Jest a type before a bracket.
            [b'b' | b'u', b'"' | b'\'', ..] => self.value(start + 1),
            [b'A', b'r', b'r', b'a', b'y', b' ', b'[', ..] => self.value(start + 6),
            [b'O', b'b', b'j', b'e', b'c', b't', b' ', b'{', ..] => self.value(start + 7),
            _ if let Some((scalar, look)) = self.scalar(start) => (Literal::Scalar(scalar), look),
            // A string that was cut may be the start of any token.
            _ if quotes::opening(text, start, b"").is_some() => (Literal::Unknown, Look::Literal),
            _ => (Literal::Unknown, Look::Other),
        }
    }

    fn scalar(&self, start: usize) -> Option<(Quoted, Look)> {
        let text = self.text;
        if let Some(string) = quotes::starting(text, start, self.key.quote(text)) {
            return Some((string, Look::Literal));
        }
        let is_in_word = |character| is_word_character(character) || character == '+';
        let nearby = &text[start..line_end(text, start, LONGEST_KEY)];
        let length = nearby.len() - nearby.trim_start_with(is_in_word).len();
        let (written, after) = nearby.split_at(length);
        let word = written.strip_suffix(b".").unwrap_or(written).to_str().ok()?;
        // A call, a pattern or a word that was cut is not the value itself.
        let goes_on = matches!(after, [b'(' | b'[' | b'{' | b'<' | b'%' | b'$' | b'*', ..])
            || after.starts_with_str("…")
            || word.ends_with('.');
        // After a quoted key, a date or a version is as telling as a number.
        let starts_with_digit = word.starts_with(|sign: char| sign.is_ascii_digit());
        let is_number = is_decimal(word)
            || word.starts_with("0x")
            || starts_with_digit && !self.key.quote(text).is_empty();
        let look = match after[skip_spacing(after, 0)..] {
            _ if is_number || KEYWORDS.contains(&word) => Look::Literal,
            _ if word.is_empty() || goes_on => return None,
            _ if word == "undefined" => Look::Token,
            _ if word.contains('_') && !word.contains(char::is_lowercase) => Look::Token,
            [] | [b',' | b'}' | b']' | b'#', ..] => Look::LastWord,
            _ => Look::FirstWord,
        };
        Some((Quoted::bare(start..start + word.len()), look))
    }

    /// The scalars that a list starts with, across lines and their prefixes.
    fn list_items(&self, mut at: usize) -> Vec<Quoted> {
        let text = self.text;
        let mut items = Vec::new();
        loop {
            let start = next_line(text, at).map_or(at, |line| self.item_start(line));
            let Some((item, Look::Literal | Look::Token)) = self.scalar(skip_spacing(text, start))
            else {
                return items;
            };
            at = skip_spacing(text, item.span.end);
            items.extend((text.get(at) != Some(&b':')).then_some(item));
            if text.get(at) != Some(&b',') {
                return items;
            }
            at += 1;
        }
    }

    /// An item starts at the first quote of its line, or else after the prefix.
    fn item_start(&self, start: usize) -> usize {
        let line = self.line_at(start);
        let is_after_prefix =
            |at: &usize| !matches!(trim_spacing(&line[..*at]), [.., b'{' | b'[' | b',']);
        let quote = line.find_byteset(r#""'\&"#).filter(is_after_prefix);
        start + quote.unwrap_or_else(|| shared_prefix(self.before_key(), line).1)
    }

    /// The value on the lines from `below` on, if they belong to the key.
    fn block(&self, below: usize) -> Option<(Literal, Look)> {
        let line = self.line_at(below);
        let (own_prefix, prefix) = shared_prefix(self.before_key(), line);
        let (own, line) = (&self.before_key()[own_prefix..], &line[prefix..]);
        let (own_indentation, indentation) = (skip_spacing(own, 0), skip_spacing(line, 0));
        let starts_line = own.find_not_byteset(" \t-").is_none();
        let is_entry = line.fields().next().is_some_and(|word| word.ends_with(b":"));
        match line[indentation..] {
            [b'{', ..] if !self.key.quote(self.text).is_empty() => {
                Some((Literal::Object, Look::Literal))
            }
            [b'-', b' ', ..]
                if starts_line && indentation >= own.len().min(own_indentation + 1) =>
            {
                Some((Literal::List(self.block_items(below, indentation)), Look::Block))
            }
            [_, ..] if indentation > own_indentation && (starts_line || is_entry) => {
                Some((Literal::Object, Look::Block))
            }
            _ => None,
        }
    }

    /// The scalars that a list starts with, each on a line after a dash.
    fn block_items(&self, mut start: usize, indentation: usize) -> Vec<Quoted> {
        let mut items = Vec::new();
        loop {
            let prefix = shared_prefix(self.before_key(), self.line_at(start)).1;
            let dash = skip_spacing(self.text, start + prefix);
            let is_item =
                dash - start - prefix == indentation && self.text[dash..].starts_with(b"- ");
            let item = is_item.then(|| self.scalar(dash + 2)).flatten();
            let Some((item, look)) = item else { return items };
            let below = next_line(self.text, item.span.end);
            items.extend((look != Look::FirstWord).then_some(item));
            let Some(below) = below else { return items };
            start = below;
        }
    }

    fn before_key(&self) -> &'a [u8] {
        &self.text[line_start(self.text, self.key.span.start, LONGEST_KEY)..self.key.span.start]
    }

    fn line_at(&self, start: usize) -> &'a [u8] {
        &self.text[start..line_end(self.text, start, 2 * LONGEST_KEY)]
    }
}
