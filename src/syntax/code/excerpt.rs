//! A piece of code, ready for the parser, and the way from its offsets back to its file.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::input::Language;
use crate::location::Span;

pub struct Excerpt<'a> {
    pub(super) language: Language,
    text: Cow<'a, [u8]>,
    /// Pairs of an offset in the text and the same place in the file, in order. From each pair to
    /// the next, the two advance together. The first is at offset 0. Where the file has a gap, one
    /// offset has two pairs: for the end of one piece, and for the start of the next.
    anchors: Vec<(usize, usize)>,
    /// The comments that are spaces in the text, and that the parser therefore never sees.
    pub blanked_comments: Vec<Span>,
}

impl<'a> Excerpt<'a> {
    /// Code that stands in the file as it is.
    pub(super) fn verbatim(language: Language, file: &'a [u8], part: Span) -> Self {
        Self::new(language, file[part.clone()].into(), vec![(0, part.start)])
    }

    pub(super) fn new(
        language: Language,
        mut text: Cow<'a, [u8]>,
        anchors: Vec<(usize, usize)>,
    ) -> Self {
        end_lines_with_line_feeds(&mut text);
        let blanked_comments = match language {
            Language::Python => blank_comment_lines(text.to_mut()),
            _ => Vec::new(),
        };
        Self { language, text, anchors, blanked_comments }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Where a span of the text is in the file.
    pub fn in_file(&self, span: Span) -> Span {
        let anchors = &self.anchors;
        let last_up_to = |offset| anchors.partition_point(|(own, _)| *own <= offset) - 1;
        let place = |offset, index: usize| anchors[index].1 + offset - anchors[index].0;
        let start = place(span.start, last_up_to(span.start));
        let first_from_end = anchors.partition_point(|(own, _)| *own < span.end);
        start..place(span.end, first_from_end.min(last_up_to(span.end))).max(start)
    }
}

/// A lone carriage return ends a line and its comment, but the grammars do not know that.
fn end_lines_with_line_feeds(text: &mut Cow<[u8]>) {
    let lone: Vec<_> =
        memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n')).collect();
    for at in lone {
        text.to_mut()[at] = b'\n';
    }
}

/// Python's grammar takes quadratic time in a run of comment lines, so they become spaces.
///
/// A line that only looks like a comment is inside a string. It stays if it could end that string.
fn blank_comment_lines(text: &mut [u8]) -> Vec<Span> {
    let (mut blanked, mut start) = (Vec::new(), 0);
    let mut is_continued = false;
    for line in text.split_mut(|byte| *byte == b'\n') {
        let is_comment = !is_continued
            && line.trim_ascii_start().starts_with(b"#")
            && !line.contains_str("'''")
            && !line.contains_str(r#"""""#);
        if is_comment {
            line.fill(b' ');
            blanked.push(start..start + line.len());
        }
        start += line.len() + 1;
        is_continued = line.trim_ascii_end().ends_with(b"\\");
    }
    blanked
}

#[cfg(test)]
mod tests {
    use super::{Excerpt, Language};

    #[test]
    fn preparing_code_keeps_every_offset() {
        for (code, prepared) in [
            ("a\rb\r\n", "a\nb\r\n"),
            ("# a\r  # b\nc # d", "   \n     \nc # d"),
            ("'''\n# a'''; b", "'''\n# a'''; b"),
            ("'a\\\n# b'; c", "'a\\\n# b'; c"),
        ] {
            let excerpt = Excerpt::verbatim(Language::Python, code.as_bytes(), 0..code.len());
            assert_eq!(excerpt.text(), prepared.as_bytes());
        }
    }

    #[test]
    fn a_span_takes_in_no_gap_at_its_ends() {
        let excerpt =
            Excerpt::new(Language::Go, b"abcd"[..].into(), vec![(0, 10), (2, 12), (2, 20)]);
        let spans = [0..2, 2..4, 1..3, 2..2].map(|span| excerpt.in_file(span));
        assert_eq!(spans, [10..12, 20..22, 11..21, 20..20]);
    }
}
