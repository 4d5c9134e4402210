//! A key and its value, standing in text outside any document.

use bstr::ByteSlice;

use super::Dialect;
use super::quotes::{self, LONGEST_KEY, Quoted, line_end, line_start, skip_spacing, trim_spacing};
use crate::location::Span;
use crate::syntax::Document;
use crate::syntax::builder::Builder;
use crate::syntax::escape::unescape;

/// How much of its line after a bare key is read.
const LINE_REACH: usize = 4 << 10;
/// The longest prefix that a logger puts between two items of a list.
const LONGEST_GAP: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyForm {
    /// In quotes, before a literal of JSON or Python.
    Quoted,
    /// With no quotes, at the start of a line or list item. Prose has those too.
    Bare,
    /// At the start of a line or list item of YAML.
    Yaml,
}

pub struct Member {
    pub form: KeyForm,
    key: Quoted,
    value: Literal,
    /// Where reading goes on. An object's members are items of their own.
    end: usize,
}

/// As much of a value as the rules look at.
enum Literal {
    Object,
    /// The strings that it starts with.
    List(Vec<Quoted>),
    String(Quoted),
    Boolean(bool),
    Other,
}

impl Member {
    /// No key starts before `floor`.
    pub(super) fn at_colon(
        text: &[u8],
        floor: usize,
        colon: usize,
        dialect: Dialect,
    ) -> Option<Self> {
        let yaml =
            || (dialect == Dialect::BrokenYaml).then(|| Self::of_yaml(text, colon)).flatten();
        let found =
            yaml().or_else(|| Self::quoted(text, colon)).or_else(|| Self::bare(text, colon));
        found.filter(|member| member.key.span.start >= floor)
    }

    fn quoted(text: &[u8], colon: usize) -> Option<Self> {
        let key = quotes::ending(trim_spacing(&text[..colon]))?;
        // In source code, these put a string before a colon that has nothing to do with it.
        let before = trim_spacing(&text[..key.span.start]);
        if ["==", "!=", "?", " case", "\tcase"].iter().any(|sign| before.ends_with_str(sign)) {
            return None;
        }
        let (value, end) = literal(text, skip_spacing(text, colon + 1))?;
        Some(Self { form: KeyForm::Quoted, key, value, end })
    }

    fn bare(text: &[u8], colon: usize) -> Option<Self> {
        let (prefix, word) = last_word(text, colon)?;
        // Line numbers, times, log levels and list markers have no small letters.
        if prefix.iter().any(u8::is_ascii_lowercase) {
            return None;
        }
        let bold = if text[word.clone()].starts_with(b"**") { 2 } else { 0 };
        let name = text[word.start + bold..word.end].trim_end_with(|sign| sign == '*');
        let content = word.start + bold..word.start + bold + name.len();
        let key = Quoted { span: content.clone(), content };
        Some(Self { form: KeyForm::Bare, key, value: Literal::Other, end: colon + 1 })
    }

    fn of_yaml(text: &[u8], colon: usize) -> Option<Self> {
        let (prefix, word) = last_word(text, colon)?;
        if prefix.iter().any(|byte| !b" \t-".contains(byte)) || b"{[".contains(&text[word.start]) {
            return None;
        }
        let key = unquoted(text, word);
        let span = yaml_scalar(text, colon + 1);
        let (value, end) = match &text[span.clone()] {
            [b'{', b'{' | b'%', ..] => (Literal::Other, colon + 1),
            [] => match yaml_items(text, span.end) {
                items if let Some(end) = items.last().map(|last| last.span.end) => {
                    (Literal::List(items), end)
                }
                _ => (Literal::Object, colon + 1),
            },
            [b'{', ..] => (Literal::Object, colon + 1),
            [b'[', ..] => (Literal::List(Vec::new()), colon + 1),
            written @ (b"true" | b"false") => (Literal::Boolean(written == b"true"), span.end),
            written if is_one_word(written) => {
                (Literal::String(unquoted(text, span.clone())), span.end)
            }
            _ => (Literal::Other, colon + 1),
        };
        Some(Self { form: KeyForm::Yaml, key, value, end })
    }

    pub(super) fn span(&self) -> Span {
        self.key.span.start..self.end
    }

    /// What follows it on its line.
    pub fn rest_of_line<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.end..line_end(text, self.end, LINE_REACH)]
    }

    /// An object with this one member. Its spans are in `text`.
    pub fn to_document(&self, text: &[u8]) -> Document<'static> {
        let mut builder = Builder::default();
        let string = |builder: &mut Builder, quoted: &Quoted| {
            builder.string(unescape(&text[quoted.content.clone()]), quoted.span.clone());
        };
        let place = self.key.span.clone();
        builder.open_object(place.clone());
        string(&mut builder, &self.key);
        match &self.value {
            Literal::Object => {
                builder.open_object(place);
                builder.close();
            }
            Literal::List(strings) => {
                builder.open_array(place);
                strings.iter().for_each(|quoted| string(&mut builder, quoted));
                builder.close();
            }
            Literal::String(quoted) => string(&mut builder, quoted),
            Literal::Boolean(flag) => builder.boolean(*flag, place),
            Literal::Other => builder.null(place),
        }
        builder.close();
        builder.finish()
    }
}

/// The word before a colon that a space or the line's end follows, and all before it on its line.
fn last_word(text: &[u8], colon: usize) -> Option<(&[u8], Span)> {
    if text.get(colon + 1).is_some_and(|next| !next.is_ascii_whitespace() && *next != b'*') {
        return None;
    }
    let line = line_start(text, colon, LONGEST_KEY);
    let start = text[line..colon].rfind_byteset(" \t").map_or(line, |space| line + space + 1);
    (start < colon && colon - line < LONGEST_KEY).then(|| (&text[line..start], start..colon))
}

/// The rest of the line, without its comment and the spaces around it.
fn yaml_scalar(text: &[u8], at: usize) -> Span {
    let line = &text[at..line_end(text, at, LINE_REACH)];
    let written = line[..line.find(" #").unwrap_or(line.len())].trim_ascii_end();
    at + written.len() - written.trim_ascii_start().len()..at + written.len()
}

/// It could be a token, and is no template or mapping.
fn is_one_word(written: &[u8]) -> bool {
    !written.is_empty() && written.find_byteset(" {[$<:").is_none()
}

/// The words that a block list starts with, on the lines after the one that holds `at`.
fn yaml_items(text: &[u8], mut at: usize) -> Vec<Quoted> {
    let mut items = Vec::new();
    while let Some(item) =
        text[line_end(text, at, LINE_REACH)..].trim_ascii_start().strip_prefix(b"- ")
        && let span = yaml_scalar(text, text.len() - item.len())
        && is_one_word(&text[span.clone()])
    {
        at = span.end;
        items.push(unquoted(text, span));
    }
    items
}

fn unquoted(text: &[u8], span: Span) -> Quoted {
    let quoted = quotes::starting(&text[..span.end], span.start);
    quoted.unwrap_or(Quoted { content: span.clone(), span })
}

/// The literal of JSON or Python at `start`, and where reading goes on.
fn literal(text: &[u8], start: usize) -> Option<(Literal, usize)> {
    let rest = &text[start..];
    let word = &rest[..rest.iter().take(9).take_while(|byte| byte.is_ascii_alphabetic()).count()];
    if quotes::opening(text, start).is_some() {
        // A string that was cut may be the start of any token.
        let Some(string) = quotes::starting(text, start) else {
            return Some((Literal::Other, start));
        };
        let end = string.span.end;
        return Some((Literal::String(string), end));
    }
    Some(match (word, rest) {
        (b"true" | b"True", _) => (Literal::Boolean(true), start + word.len()),
        (b"false" | b"False", _) => (Literal::Boolean(false), start + word.len()),
        (b"null" | b"None" | b"NaN" | b"Infinity", _) => (Literal::Other, start + word.len()),
        // Jest's older snapshots name the type before the bracket.
        (b"Object" | b"Array", _) if matches!(rest[word.len()..], [b' ', b'{' | b'[', ..]) => {
            return literal(text, start + word.len() + 1);
        }
        (_, [b'{', b'{' | b'%' | b'.', ..]) => return None,
        (_, [b'{', ..]) => (Literal::Object, start),
        (_, [b'[', ..] | [b'(', b'"' | b'\'' | b')' | b'0'..=b'9', ..]) => {
            let strings = leading_strings(text, start + 1);
            let end = strings.last().map_or(start, |last| last.span.end);
            (Literal::List(strings), end)
        }
        (_, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]) => (Literal::Other, start + 1),
        (_, [b'\r' | b'\n', ..]) if rest.trim_ascii_start().starts_with(b"{") => {
            (Literal::Object, start)
        }
        _ => return None,
    })
}

fn leading_strings(text: &[u8], mut at: usize) -> Vec<Quoted> {
    let mut strings = Vec::new();
    while let Some(length) = text[at..text.len().min(at + LONGEST_GAP)].find_byteset(r#""'\"#)
        && separates_items(&text[at..at + length], strings.is_empty())
        && let Some(string) = quotes::starting(text, at + length)
        && text.get(skip_spacing(text, string.span.end)) != Some(&b':')
    {
        at = string.span.end;
        strings.push(string);
    }
    strings
}

/// A comma, and maybe a line end with the next line's number or prefix.
fn separates_items(gap: &[u8], is_first: bool) -> bool {
    let (line, prefix) = gap.split_once_str("\n").unwrap_or((gap, b""));
    let line = trim_spacing(line.trim_ascii_end());
    let comma: &[u8] = if is_first { b"" } else { b"," };
    line[skip_spacing(line, 0)..] == *comma
        && !prefix.contains(&b'\n')
        && !matches!(prefix.trim_ascii_end(), [.., b'{' | b'['])
}
