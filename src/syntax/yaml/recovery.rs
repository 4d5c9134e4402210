//! Makes a document of YAML that does not parse.
//!
//! Indentation divides a block into entries, and the value of each entry is parsed on its own.
//! A value that fails is divided again. What cannot be divided is a [`Gap`]. So the keys beside
//! an error keep their mappings and their places.

use bstr::ByteSlice;

use super::Gap;
use super::outline::{Entry, Head, Outline, comment_start};
use super::source::Source;
use crate::location::Span;
use crate::syntax::builder::Builder;
use crate::syntax::{Document, Problem, SyntaxError};

/// Each level parses its text again, so this limit keeps the time linear.
const MOST_LEVELS: usize = 32;
/// A value that starts with one of these is not divided by its indentation.
const FLOW_OR_TEXT: &[u8] = b"[{\"'|>";

pub(super) fn recover(source: &Source) -> (Document<'static>, Vec<Gap>) {
    let text = source.text.as_bytes();
    let mut recovery = Recovery {
        source,
        text,
        has_anchor: text.contains_str(" &"),
        outline: Outline::new(text),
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
    outline: Outline<'a>,
    builder: Builder,
    gaps: Vec<Gap>,
}

impl<'a> Recovery<'a> {
    /// Adds exactly one value for the text at `span`.
    fn add_value(&mut self, span: Span, levels_left: usize) {
        let Some(start) = self.outline.next_content(span.clone()) else {
            return self.source.add_empty(&mut self.builder, span.start, span.start..span.start);
        };
        let span = start..span.end;
        let Err(problem) = self.parse(span.clone(), Source::add_values) else { return };
        if self.text[start] == b'&' && levels_left > 0 {
            let length = self.source.name_next_value(&mut self.builder, span.clone());
            return self.add_value(start + length..span.end, levels_left - 1);
        }
        let entries = self.outline.entries(span.clone());
        let is_whole = entries[0].head == Head::Nothing && FLOW_OR_TEXT.contains(&self.text[start]);
        if levels_left == 0 || is_whole || entries.iter().all(|entry| entry.head == Head::Nothing) {
            return self.add_gap(span, &problem);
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
            // On its own, such a value would parse as a mapping with a wrong key.
            if is_own && self.outline.has_second_key(first) {
                self.add_gap(value_start..end, &Problem::Expected("one key on a line"));
            } else {
                self.add_value(value_start..end, levels_left);
            }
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
    ) -> Result<(), Problem> {
        let id = self.builder.next_id();
        let added = match add(self.source, &mut self.builder, span) {
            Ok(()) if self.builder.ends_with_value(id) => Ok(()),
            Ok(()) => Err(Problem::Expected("one value")),
            Err(error) => Err(error.problem),
        };
        added.inspect_err(|_| self.builder.remove_from(id))
    }

    /// The comments in the text are left out, so it may give several gaps.
    fn add_gap(&mut self, span: Span, problem: &Problem) {
        let written = self.source.written.as_bytes()[span.clone()].to_str_lossy();
        self.builder.unknown(&String::from_iter(written.split_ascii_whitespace()), span.clone());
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
            let mut words =
                self.source.written.as_bytes()[span.clone()].split(|byte| b" \n[{,".contains(byte));
            let has_alias = self.has_anchor && words.any(|word| matches!(word, [b'*', _, ..]));
            self.gaps.push(Gap { span, problem: problem.clone(), has_alias });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::yaml::tests::digests;
    use crate::syntax::yaml::{parse, read};

    #[test]
    fn text_that_lenient_parsers_load_gives_the_same_values() {
        for (broken, valid) in [
            ("a: [\n{b: 1},\nc\n]\nd: 2", "{a: [{b: 1}, c], d: 2}"),
            ("---\n- a: \"one\ntwo\"\n", "[{a: one two}]"),
            ("a:\n- b: 1\n   c: 2\n-\nd:\n\te: 3", "{a: [{b: 1, c: 2}, null], d: {e: 3}}"),
            (
                "a: &b\n  c: [\n]\n  d: &e 1\nf: {<<: *b, g: *e}",
                "{a: &b {c: [], d: &e 1}, f: {<<: *b, g: *e}}",
            ),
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
