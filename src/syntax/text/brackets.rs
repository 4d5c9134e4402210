//! Finds the brackets around a place in text.
//!
//! Each kind of bracket is paired on its own, so a stray `)` in prose does not disturb the braces.
//! A pair depends only on the text between its ends, and so not on how a file is divided into
//! chunks. One pass indexes a window of the text, which keeps the time linear.

use std::collections::VecDeque;

use super::lines::{line_start, shared_prefix};
use super::quotes::{self, LONGEST_KEY};
use crate::input::PARAGRAPH_REACH as REACH;
use crate::location::Span;

const OPENING: &[u8; 3] = b"{[(";
const CLOSING: &[u8; 3] = b"}])";
/// A bracket that has more levels than this inside it is never closed. Otherwise, hashing what
/// each level holds would take quadratic time.
const MOST_LEVELS: usize = 64;
const WINDOW: usize = 2 * REACH;

#[derive(Clone, Copy)]
struct Pair {
    start: usize,
    /// The offset after the closing bracket, if there is one.
    end: Option<usize>,
}

/// The brackets of one kind.
#[derive(Default)]
struct Index {
    pairs: Vec<Pair>,
    /// The offset of each bracket, with the innermost pair that is open after it.
    innermost: Vec<(usize, Option<usize>)>,
    open: VecDeque<usize>,
}

impl Index {
    fn open(&mut self, at: usize) {
        if self.open.len() == MOST_LEVELS {
            self.open.pop_front();
        }
        self.open.push_back(self.pairs.len());
        self.innermost.push((at, Some(self.pairs.len())));
        self.pairs.push(Pair { start: at, end: None });
    }

    fn close(&mut self, at: usize) {
        if let Some(pair) = self.open.pop_back() {
            self.pairs[pair].end = Some(at + 1);
            self.innermost.push((at, self.open.back().copied()));
        }
    }

    fn around(&self, at: usize) -> Option<Pair> {
        let before = self.innermost.partition_point(|(bracket, _)| *bracket < at);
        Some(self.pairs[self.innermost[..before].last()?.1?])
    }
}

pub struct Brackets<'a> {
    text: &'a [u8],
    /// The places that the indexes can answer for.
    window: Span,
    indexes: [Index; 3],
}

impl<'a> Brackets<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, window: 0..0, indexes: Default::default() }
    }

    /// The innermost pair of brackets around the offset, if it is shorter than 64 KiB.
    pub fn around(&mut self, at: usize) -> Option<Span> {
        let closed = self.open_at(at).filter_map(|pair| Some(pair.start..pair.end?));
        closed.filter(|span| span.len() < REACH).max_by_key(|span| span.start)
    }

    /// The offset of the innermost bracket that is open at `at`, even if it never closes.
    pub(super) fn opening(&mut self, at: usize) -> Option<usize> {
        self.open_at(at).map(|pair| pair.start).max().filter(|start| at - start < REACH)
    }

    /// The offset after the bracket that closes the one at `start`.
    pub fn closing(&mut self, start: usize) -> Option<usize> {
        self.around(start + 1).filter(|span| span.start == start).map(|span| span.end)
    }

    fn open_at(&mut self, at: usize) -> impl Iterator<Item = Pair> {
        if !self.window.contains(&at) {
            let start = at - at % WINDOW;
            self.window = start..start + WINDOW;
            self.index(start.saturating_sub(REACH)..self.text.len().min(start + WINDOW + REACH));
        }
        self.indexes.iter().filter_map(move |index| index.around(at))
    }

    fn index(&mut self, part: Span) {
        self.indexes = Default::default();
        let text = &self.text[..part.end];
        let is_sign = |byte: &u8| {
            matches!(
                byte,
                b'{' | b'[' | b'(' | b'}' | b']' | b')' | b'"' | b'\'' | b'\\' | b'&' | 0x1b
            )
        };
        let mut next = part.start;
        while let Some(distance) = text.get(next..).and_then(|rest| rest.iter().position(is_sign)) {
            let at = next + distance;
            let kind_in = |brackets: &[u8]| brackets.iter().position(|sign| *sign == text[at]);
            next = at + 1;
            match (kind_in(OPENING), kind_in(CLOSING)) {
                (Some(kind), _) => self.indexes[kind].open(at),
                (_, Some(kind)) => self.indexes[kind].close(at),
                // A colour code has a `[` that never closes.
                _ if text[at] == 0x1b => next += 1,
                _ => next = plain_string_end(text, at).unwrap_or(next),
            }
        }
    }
}

/// The end of the string at `start`, unless it has quotes in it and so may hold data itself.
fn plain_string_end(text: &[u8], start: usize) -> Option<usize> {
    text[..start].last().is_none_or(|byte| b" \t\n{[(,:=".contains(byte)).then_some(())?;
    let nearby = &text[..text.len().min(start + 4 * LONGEST_KEY)];
    let string = quotes::starting(nearby, start, b"")?;
    let is_plain = memchr::memchr2(b'"', b'\'', &text[string.content]).is_none();
    let ends_well = text.get(string.span.end).is_none_or(|byte| b" \t\r\n}]),:".contains(byte));
    (is_plain && ends_well).then_some(string.span.end)
}

/// The text at `span`, without the prefix that its later lines share with the first.
pub fn without_prefixes(text: &[u8], span: Span) -> Vec<u8> {
    let before = &text[line_start(text, span.start, LONGEST_KEY)..span.start];
    let mut lines = text[span].split_inclusive(|byte| *byte == b'\n');
    let mut kept = lines.next().unwrap_or_default().to_vec();
    lines.for_each(|line| kept.extend_from_slice(&line[shared_prefix(before, line).1..]));
    kept
}

#[cfg(test)]
mod tests {
    use super::{Brackets, REACH, without_prefixes};

    #[test]
    fn the_innermost_pair_is_found_across_lines_and_prefixes() {
        for (text, expected) in [
            ("[1] {'a': {}, @: [2]} {}", Some("{'a': {}, @: [2]}")),
            ("[9] x {'a': '}',\n[10] x @ :)\n[11] x }", Some("{'a': '}',\n @ :)\n }")),
            ("\x1b[1m Run(a=1, @) ]", Some("(a=1, @)")),
            (r#"1,"{""a"": 1, @}",2"#, Some(r#"{""a"": 1, @}"#)),
            ("{} {@, 'cut", None),
            (&format!("{{@{}}}", " ".repeat(REACH)), None),
        ] {
            let pair = Brackets::new(text.as_bytes()).around(text.find('@').unwrap());
            let found = pair.map(|span| without_prefixes(text.as_bytes(), span));
            assert_eq!(found.as_deref(), expected.map(str::as_bytes));
        }
    }
}
