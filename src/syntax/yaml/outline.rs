//! Divides a block of YAML into entries by its indentation, without parsing it.

use bstr::ByteSlice;

use crate::bytes::line_start;
use crate::location::Span;
use crate::syntax::text::Brackets;

/// How an entry starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Head {
    Key,
    Dash,
    Nothing,
}

pub struct Entry {
    pub head: Head,
    pub span: Span,
    /// The offset after the colon or the dash.
    pub value_start: usize,
}

pub struct Outline<'a> {
    text: &'a [u8],
    brackets: Brackets<'a>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, brackets: Brackets::new(text) }
    }

    pub fn entries(&mut self, block: Span) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut at = block.start;
        while let Some(start) = self.next_content(at..block.end) {
            let entry = self.entry_at(start, block.end);
            at = entry.span.end;
            entries.push(entry);
        }
        entries
    }

    /// An entry is a line, with the lines below that are indented further.
    fn entry_at(&mut self, start: usize, limit: usize) -> Entry {
        let (head, value_start) = self.head_at(start, limit);
        let first = self.next_content(value_start..self.line_end(value_start, limit));
        let mut end = self.end_of_line_value(start, limit);
        // A key that has a scalar has no room for a block, however the next line is indented.
        let has_scalar =
            head != Head::Dash && first.is_some_and(|at| !b"[{|>&!".contains(&self.text[at]));
        let column = self.column(start);
        while let Some(next) = self.next_content(end..limit) {
            let (next_head, _) = self.head_at(next, limit);
            let is_own_list = (head, next_head, first) == (Head::Key, Head::Dash, None);
            let is_inside = self.column(next) + usize::from(is_own_list) > column;
            if !is_inside || has_scalar && next_head != Head::Nothing {
                break;
            }
            end = match next_head {
                Head::Nothing => self.line_end(next, limit),
                _ => self.end_of_line_value(next, limit),
            };
        }
        Entry { head, span: start..end, value_start }
    }

    /// The end of the line, or of a later one if the value on it is still open.
    fn end_of_line_value(&mut self, start: usize, limit: usize) -> usize {
        let end = self.line_end(start, limit);
        let after_head = |at: usize| self.next_content(self.head_at(at, end).1..end);
        // A line may have both a dash and a key before its value.
        let value = after_head(start).and_then(after_head);
        let closed = value.and_then(|value| self.closing(value, limit));
        closed.map_or(end, |closed| self.line_end(closed, limit))
    }

    /// Whether a second key follows the entry's own on its line, as in `a: 1, b: 2`.
    pub fn has_second_key(&self, entry: &Entry) -> bool {
        let rest = &self.text[entry.value_start..self.line_end(entry.value_start, entry.span.end)];
        let value = rest.trim_ascii_start();
        let is_plain = value.first().is_some_and(|byte| !b"[{\"'&!".contains(byte));
        let value = &value[..comment_start(value).unwrap_or(value.len())];
        entry.head == Head::Key && is_plain && value.contains_str(": ")
    }

    fn head_at(&self, start: usize, limit: usize) -> (Head, usize) {
        match &self.text[start..self.line_end(start, limit)] {
            [b'-'] | [b'-', b' ' | b'\t' | b'\r', ..] => (Head::Dash, start + 1),
            line if let Some(colon) = colon_after_key(line) => (Head::Key, start + colon + 1),
            _ => (Head::Nothing, start),
        }
    }

    /// Where the bracket or quote at `start` closes. Lenient parsers ignore indentation up to there.
    fn closing(&mut self, start: usize, limit: usize) -> Option<usize> {
        let end = match self.text[start] {
            b'[' | b'{' => self.brackets.closing(start)?,
            b'"' | b'\'' => start + quoted_length(&self.text[start..limit])?,
            _ => return None,
        };
        (end <= limit).then_some(end)
    }

    /// The first byte that is not white space, a comment or a line that marks a document.
    pub fn next_content(&self, span: Span) -> Option<usize> {
        let mut at = span.start;
        loop {
            at = span.end - self.text[at..span.end].trim_ascii_start().len();
            let end = self.line_end(at, span.end);
            match self.text[at..end].trim_ascii_end() {
                [] => return None,
                [b'#', ..] | b"---" | b"..." => at = end,
                _ => return Some(at),
            }
        }
    }

    fn line_end(&self, at: usize, limit: usize) -> usize {
        self.text[at..limit].find_byte(b'\n').map_or(limit, |length| at + length)
    }

    fn column(&self, at: usize) -> usize {
        at - line_start(self.text, at)
    }
}

/// The offset of the colon, if the line starts with a key.
fn colon_after_key(line: &[u8]) -> Option<usize> {
    let ends_key = |at: &usize| line.get(at + 1).is_none_or(u8::is_ascii_whitespace);
    match line.first()? {
        b'[' | b'{' => None,
        b'"' | b'\'' => {
            let rest = line[quoted_length(line)?..].trim_ascii_start();
            rest.starts_with(b":").then_some(line.len() - rest.len())
        }
        _ => {
            let plain = &line[..comment_start(line).unwrap_or(line.len())];
            // In `12:00 {"a": 1`, the colon belongs to data on the line, and not to the line.
            let is_name = |colon: &usize| plain[..*colon].find_byteset("{[\",").is_none();
            plain.find_iter(":").find(ends_key).filter(is_name)
        }
    }
}

/// The length of the string that the text starts with, with its quotes.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(text[0], b'\\', text.get(at..)?)?;
        match (text[0], &text[at..]) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (_, [b'\\', ..]) => at += 1,
            _ => return Some(at + 1),
        }
    }
}

/// After a quote a `#` may be inside a string, so it is then not taken for a comment.
pub fn comment_start(line: &[u8]) -> Option<usize> {
    let plain = &line[..line.find_byteset("\"'").unwrap_or(line.len())];
    plain.find_iter("#").find(|at| plain[..*at].last().is_none_or(u8::is_ascii_whitespace))
}
