//! Makes a document of YAML that does not parse.
//!
//! Indentation divides a block into entries, and the value of each entry is parsed on its own.
//! A value that fails is divided again. What cannot be divided is a [`Gap`]. So the keys beside
//! an error keep their mappings and their places.

use bstr::ByteSlice;

use super::Gap;
use super::events::Source;
use crate::bytes::line_start;
use crate::location::Span;
use crate::syntax::builder::Builder;
use crate::syntax::text::Brackets;
use crate::syntax::{Document, Problem, SyntaxError};

/// Each level parses its text again, so this limit keeps the time linear.
const MOST_LEVELS: usize = 32;
/// A value that starts with one of these is not divided by its indentation.
const FLOW_OR_TEXT: &[u8] = b"[{\"'|>";

/// How an entry starts.
#[derive(Clone, Copy, PartialEq)]
enum Head {
    Key,
    Dash,
    Nothing,
}

struct Entry {
    head: Head,
    span: Span,
    /// The offset after the colon or the dash.
    value_start: usize,
}

pub(super) fn recover(source: &Source) -> (Document<'static>, Vec<Gap>) {
    let text = source.text.as_bytes();
    let mut recovery = Recovery {
        source,
        text,
        has_anchor: text.contains_str(" &"),
        brackets: Brackets::new(text),
        builder: Builder::default(),
        gaps: Vec::new(),
    };
    recovery.add_value(0..text.len(), MOST_LEVELS);
    (recovery.builder.finish(), recovery.gaps)
}

struct Recovery<'a> {
    source: &'a Source<'a>,
    text: &'a [u8],
    has_anchor: bool,
    brackets: Brackets<'a>,
    builder: Builder,
    gaps: Vec<Gap>,
}

impl<'a> Recovery<'a> {
    /// Adds exactly one value for the text at `span`.
    fn add_value(&mut self, span: Span, levels_left: usize) {
        let Some(start) = self.next_content(span.clone()) else {
            return self.source.add_empty(&mut self.builder, span.start, span.start..span.start);
        };
        let span = start..span.end;
        let Err(error) = self.parse(span.clone(), Source::add_values) else { return };
        let entries = self.entries(span.clone());
        let is_whole = entries[0].head == Head::Nothing && FLOW_OR_TEXT.contains(&self.text[start]);
        if levels_left == 0 || is_whole || entries.iter().all(|entry| entry.head == Head::Nothing) {
            return self.add_gap(span, &error);
        }
        self.add_block(&entries, levels_left - 1);
    }

    /// The branches of a template can mix keys and dashes. The first entry decides the kind of
    /// the block, and each run of other entries becomes one value of it.
    fn add_block(&mut self, entries: &[Entry], levels_left: usize) {
        let place = entries[0].span.start..entries[0].span.start;
        let own_head = if entries[0].head == Head::Dash { Head::Dash } else { Head::Key };
        match own_head {
            Head::Dash => self.builder.open_array(place),
            _ => self.builder.open_object(place),
        }
        for run in entries.chunk_by(|one, next| one.head == next.head && one.head != own_head) {
            let (first, end) = (&run[0], run[run.len() - 1].span.end);
            let is_own = first.head == own_head;
            let value_start = if is_own { first.value_start } else { first.span.start };
            if own_head == Head::Key {
                self.add_key(first.span.start..value_start - usize::from(is_own));
            }
            self.add_value(value_start..end, levels_left);
        }
        self.builder.close();
    }

    fn add_key(&mut self, span: Span) {
        if self.parse(span.clone(), Source::add_key).is_err() {
            self.builder.string(self.text[span.clone()].trim_ascii(), span);
        }
    }

    /// Adds one value, or fails and adds nothing.
    fn parse(
        &mut self,
        span: Span,
        add: fn(&Source<'a>, &mut Builder, Span) -> Result<(), SyntaxError>,
    ) -> Result<(), SyntaxError> {
        let id = self.builder.next_id();
        let added = add(self.source, &mut self.builder, span.clone()).and_then(|()| {
            let error = SyntaxError { problem: Problem::Expected("one value"), span };
            if self.builder.ends_with_value(id) { Ok(()) } else { Err(error) }
        });
        added.inspect_err(|_| self.builder.remove_from(id))
    }

    /// The comments in the text are left out, so it may give several gaps.
    fn add_gap(&mut self, span: Span, error: &SyntaxError) {
        let words = self.source.written[span.clone()].split_ascii_whitespace();
        self.builder.unknown(&String::from_iter(words), span.clone());
        let (mut start, mut at) = (span.start, span.start);
        let mut pieces = Vec::new();
        for line in self.text[span.clone()].lines_with_terminator() {
            if let Some(comment) = comment_start(line) {
                pieces.push(start..at + comment);
                start = at + line.len();
            }
            at += line.len();
        }
        pieces.push(start..span.end);
        for span in pieces {
            let mut words = self.text[span.clone()].split(|byte| b" \n[{,".contains(byte));
            let has_alias = self.has_anchor && words.any(|word| matches!(word, [b'*', _, ..]));
            self.gaps.push(Gap { span, error: error.clone(), has_alias });
        }
    }

    fn entries(&mut self, block: Span) -> Vec<Entry> {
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
    fn next_content(&self, span: Span) -> Option<usize> {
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
pub(super) fn colon_after_key(line: &[u8]) -> Option<usize> {
    let ends_key = |at: &usize| line.get(at + 1).is_none_or(u8::is_ascii_whitespace);
    match line.first()? {
        b'[' | b'{' => None,
        b'"' | b'\'' => {
            let rest = line[quoted_length(line)?..].trim_ascii_start();
            rest.starts_with(b":").then_some(line.len() - rest.len())
        }
        _ => line[..comment_start(line).unwrap_or(line.len())].find_iter(":").find(ends_key),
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
fn comment_start(line: &[u8]) -> Option<usize> {
    let plain = &line[..line.find_byteset("\"'").unwrap_or(line.len())];
    plain.find_iter("#").find(|at| plain[..*at].last().is_none_or(u8::is_ascii_whitespace))
}

#[cfg(test)]
mod tests {
    use crate::syntax::yaml::{parse, read};
    use crate::syntax::{Digester, Document};

    fn digests(document: &Document) -> Vec<u128> {
        document.roots().map(|root| Digester::default().digest(root)).collect()
    }

    #[test]
    fn text_that_lenient_parsers_load_gives_the_same_values() {
        for (broken, valid) in [
            ("a: [\n{b: 1},\nc\n]\nd: 2", "{a: [{b: 1}, c], d: 2}"),
            ("---\n- a: \"one\ntwo\"\n", "[{a: one two}]"),
            ("a:\n- b: 1\n   c: 2\n-\nd:\n\te: 3", "{a: [{b: 1, c: 2}, null], d: {e: 3}}"),
            ("{{ if a }}\nb: {{ c }}-d\n{{ end }}\n", "b: '{{ c }}-d'"),
        ] {
            let reading = read(broken);
            assert!(!reading.is_valid && reading.gaps.is_empty(), "{broken}");
            assert_eq!(digests(&reading.document), digests(&parse(valid).unwrap()), "{broken}");
        }
    }

    #[test]
    fn an_error_spoils_only_its_own_value() {
        for (text, expected) in [
            ("a:\n  b: @c # d\n  e: 1\nf: 2", &["@c"][..]),
            ("a: {b: 1,\n  # c\n  d: [\ne: 2", &["{b: 1,", "d: ["]),
            ("a: 1\n]\n- b\nc: 'd", &["]", "'d"]),
        ] {
            let gaps = read(text).gaps.into_iter().map(|gap| text[gap.span].trim());
            assert_eq!(Vec::from_iter(gaps.filter(|gap| !gap.is_empty())), expected);
        }
    }
}
