//! Finds data in free text: logs, text files, Markdown and the content of strings.
//!
//! Whole JSON documents are parsed. What is left of output that was cut, numbered or
//! printed by Python is found one member at a time, at its colon.

mod enclosing;
mod member;
mod mention;
mod quotes;

use std::borrow::Cow;
use std::collections::HashSet;

use bstr::ByteSlice;

pub use self::enclosing::{continues_json, enclosing_key, key_before};
pub use self::member::{KeyForm, Member};
pub use self::mention::is_mention;
use super::{Document, Value, json};
use crate::location::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Plain,
    /// YAML that does not parse, such as a template. It has comments, and keys need no quotes.
    BrokenYaml,
}

pub enum Item<'a> {
    /// Its spans count from the start of the item.
    Document(Document<'a>),
    Member(Member),
}

/// The items of a part of a text, in order, each with its span.
pub struct Items<'a> {
    text: &'a [u8],
    at: usize,
    /// No key starts before this offset.
    floor: usize,
    dialect: Dialect,
    depth_left: usize,
    /// Where brackets are known never to close. Trying each again would take quadratic time.
    unclosed: HashSet<usize, foldhash::fast::RandomState>,
}

impl<'a> Items<'a> {
    pub fn new(text: &'a [u8], part: Span, dialect: Dialect, depth_left: usize) -> Self {
        let (text, unclosed) = (&text[..part.end], HashSet::default());
        Self { text, at: part.start, floor: part.start, dialect, depth_left, unclosed }
    }

    fn document(&mut self, start: usize) -> Option<(Span, Item<'a>)> {
        if self.unclosed.remove(&start) {
            return None;
        }
        match json::parse_first(&self.text[start..], self.depth_left) {
            Ok((document, length)) => Some((start..start + length, Item::Document(document))),
            Err(open) => {
                self.unclosed.extend(open.into_iter().filter(|at| *at > 0).map(|at| start + at));
                None
            }
        }
    }

    /// JSON that was encoded again is one string, as in logfmt's `msg="{\"a\": 1}"`.
    fn encoded_document(&mut self, quote: usize) -> Option<(Span, Item<'a>)> {
        if self.text[..quote].ends_with(b"\\") {
            return None;
        }
        let holds_quote = |text: Cow<[u8]>| text.contains(&b'"') || text.contains_str(r"\u0022");
        self.document(quote).filter(|(_, item)| {
            let Item::Document(string) = item else { return false };
            string.roots().filter_map(Value::text).any(holds_quote)
        })
    }

    fn member(&self, colon: usize) -> Option<(Span, Item<'a>)> {
        let member = Member::at_colon(self.text, self.floor, colon, self.dialect)?;
        Some((member.span(), Item::Member(member)))
    }

    fn skip_comment(&mut self, hash: usize) {
        let starts_word = self.text[..hash].last().is_none_or(u8::is_ascii_whitespace);
        if self.dialect == Dialect::BrokenYaml && starts_word {
            self.at = quotes::line_end(self.text, hash, usize::MAX);
        }
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = (Span, Item<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let is_sign = |byte: &u8| matches!(byte, b'{' | b'[' | b'"' | b':' | b'#');
            let at = self.at + self.text[self.at..].iter().position(is_sign)?;
            self.at = at + 1;
            let found = match self.text[at] {
                b'"' => self.encoded_document(at),
                b':' => self.member(at),
                b'#' => {
                    self.skip_comment(at);
                    None
                }
                _ => self.document(at),
            };
            if let Some((span, item)) = found {
                self.at = span.end;
                self.floor = span.end;
                return Some((span, item));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Dialect, Items};

    fn items(text: &str, dialect: Dialect) -> Vec<&str> {
        Items::new(text.as_bytes(), 0..text.len(), dialect, 9)
            .map(|(span, _)| &text[span])
            .collect()
    }

    #[test]
    fn documents_and_the_members_outside_them_are_items() {
        for (text, expected) in [
            (r#"[#1] at 12:00 {"a": 1} [2]"#, &[r#"{"a": 1}"#, "[2]"][..]),
            (r#"{"a": {"b": 1}, "c": "cu"#, &[r#""a": "#, r#"{"b": 1}"#, r#""c": "#]),
            ("{'a': None, 'b': ['x', 'y'], 'c': f(1)}", &["'a': None", "'b': ['x', 'y'"]),
            ("[a] \"a\": [\n[b] \"x\",\n[c] ],\n\"b\": 1", &["\"a\": [\n[b] \"x\"", "\"b\": 1"]),
            (r#"m="{\"a\": 1}" n="b""#, &[r#""{\"a\": 1}""#]),
            (r#"1, \"a\": \"x\", \"b"#, &[r#"\"a\": \"x\""#]),
            ("\x1b[34m\"a\"\x1b[0m: \x1b[1m1", &["\"a\"\x1b[0m: \x1b[1m1"]),
            (r#"x ? "a" : "b"; if y == 'c': 1; "d": {{ e }}"#, &[]),
            (r#""{\\"a\\":1}""#, &[r#"\\"a\\":1"#]),
            ("10% done\r- a: one\r", &["a:"]),
            ("- a: one\nsee b: two\n12 c: three", &["a:", "c:"]),
        ] {
            assert_eq!(items(text, Dialect::Plain), expected, "{text}");
        }
    }

    #[test]
    fn broken_yaml_has_bare_keys_and_comments() {
        let text =
            "{{ if }}\n- a: X # \"c\": 1\n  'b':\n# d: 1\ne: {{ f }}\ng:\n- Y\n- 'Z'\n- h: 1";
        assert_eq!(
            items(text, Dialect::BrokenYaml),
            ["a: X", "'b':", "e:", "g:\n- Y\n- 'Z'", "h: 1"]
        );
    }
}
