//! Finds the JSON documents in text, and the strings that may hold more of them.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::lines::trim_spacing;
use super::quotes;
use crate::location::Span;
use crate::syntax::builder::Builder;
use crate::syntax::escape::unescape;
use crate::syntax::{Document, Value, json};

/// The documents of a part of a text, in order. The spans in each count from its own start.
pub struct Documents<'a> {
    text: &'a [u8],
    at: usize,
    depth_left: usize,
    /// Where brackets are known never to close. Trying each again would take quadratic time.
    unclosed: HashSet<usize, foldhash::fast::RandomState>,
}

impl<'a> Documents<'a> {
    pub fn new(text: &'a [u8], part: Span, depth_left: usize) -> Self {
        Self { text: &text[..part.end], at: part.start, depth_left, unclosed: HashSet::default() }
    }

    fn json(&mut self, start: usize) -> Option<(Span, Document<'a>)> {
        if self.unclosed.remove(&start) {
            return None;
        }
        match json::parse_first(&self.text[start..], self.depth_left) {
            Ok((document, length)) => Some((start..start + length, document)),
            Err(open) => {
                self.unclosed.extend(open.into_iter().filter(|at| *at > 0).map(|at| start + at));
                None
            }
        }
    }

    /// JSON that was encoded again is one string, as in logfmt's `msg="{\"a\": 1}"`.
    fn encoded_json(&mut self, start: usize) -> Option<(Span, Document<'a>)> {
        if self.text[start] != b'"' || self.text[..start].ends_with(b"\\") {
            return None;
        }
        self.json(start).filter(|(_, string)| {
            let mut content = string.roots().filter_map(Value::text);
            content.any(|text| text.contains(&b'"') || text.contains_str(r"\u0022"))
        })
    }

    /// The value of a quoted key, as in `'stdout': '…'`, if it has room for a key of its own.
    fn captured_output(&self, start: usize) -> Option<(Span, Document<'a>)> {
        let key =
            quotes::ending(trim_spacing(trim_spacing(&self.text[..start]).strip_suffix(b":")?))?;
        let string = quotes::starting(self.text, start, key.quote(self.text))?;
        let content = &self.text[string.content];
        let (has_sign, has_quote) = (content.find_byteset(":=").is_some(), content.contains(&b'"'));
        (has_sign || has_quote).then(|| {
            let mut builder = Builder::default();
            builder.string(unescape(content), 0..string.span.len());
            (string.span, builder.finish())
        })
    }
}

impl<'a> Iterator for Documents<'a> {
    type Item = (Span, Document<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let is_start = |byte: &u8| matches!(byte, b'{' | b'[' | b'"' | b'\'' | b'\\');
            let start = self.at + self.text[self.at..].iter().position(is_start)?;
            self.at = start + 1;
            let found = match self.text[start] {
                b'{' | b'[' => self.json(start),
                _ => self.encoded_json(start).or_else(|| self.captured_output(start)),
            };
            if let Some((span, _)) = &found {
                self.at = span.end;
                return found;
            }
        }
    }
}
