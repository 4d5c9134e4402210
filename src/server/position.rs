//! Turns the protocol's positions into byte offsets, and back.
//!
//! The protocol counts UTF-16 code units, and a line ends with LF, CRLF or CR.

use serde::{Deserialize, Serialize};

use crate::location::Span;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct EditorPosition {
    line: usize,
    character: usize,
}

#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
pub struct EditorRange {
    start: EditorPosition,
    end: EditorPosition,
}

/// The offset after each line end in the span.
fn line_starts(text: &str, span: Span) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let ends =
        memchr::memchr2_iter(b'\n', b'\r', &bytes[span.clone()]).map(move |at| span.start + at);
    ends.filter(|at| !bytes[*at..].starts_with(b"\r\n")).map(|at| at + 1)
}

impl EditorPosition {
    /// A position past the end of its line stands for that end.
    pub fn offset_in(self, text: &str) -> usize {
        self.find_in(text).0
    }

    /// The offset, and whether the position is in the middle of the character at that offset.
    fn find_in(self, text: &str) -> (usize, bool) {
        let Some(start) = [0].into_iter().chain(line_starts(text, 0..text.len())).nth(self.line)
        else {
            return (text.len(), false);
        };
        let mut units_left = self.character;
        for (length, character) in text[start..].char_indices() {
            if matches!(character, '\r' | '\n') {
                return (start + length, false);
            }
            if units_left < character.len_utf16() {
                return (start + length, units_left > 0);
            }
            units_left -= character.len_utf16();
        }
        (text.len(), false)
    }
}

impl EditorRange {
    pub fn span_in(self, text: &str) -> Span {
        let start = self.start.offset_in(text);
        start..self.end.offset_in(text).max(start)
    }

    /// Applies an edit. An edit may cut a surrogate pair in two, and then each half becomes
    /// U+FFFD, so that the editor and the server still count the same positions.
    pub fn replace_in(self, text: &mut String, new_text: &str) {
        const PAIR_IN_UTF8: usize = 4;
        for position in [self.start, self.end] {
            if let (offset, true) = position.find_in(text) {
                text.replace_range(offset..offset + PAIR_IN_UTF8, "\u{fffd}\u{fffd}");
            }
        }
        text.replace_range(self.span_in(text), new_text);
    }
}

/// Turns the spans of one text into ranges. It moves only forward, so a long line with many
/// findings is read once.
#[derive(Clone)]
pub struct EditorRanges<'a> {
    text: &'a str,
    offset: usize,
    position: EditorPosition,
}

impl<'a> EditorRanges<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, position: EditorPosition::default() }
    }

    /// Spans must come in the order of their starts.
    pub fn of(&mut self, span: Span) -> EditorRange {
        EditorRange { start: self.advance_to(span.start), end: self.clone().advance_to(span.end) }
    }

    fn advance_to(&mut self, offset: usize) -> EditorPosition {
        let offset = self.text.ceil_char_boundary(offset.max(self.offset));
        for start in line_starts(self.text, self.offset..offset) {
            (self.offset, self.position) =
                (start, EditorPosition { line: self.position.line + 1, character: 0 });
        }
        let passed = &self.text[self.offset..offset];
        self.position.character +=
            if passed.is_ascii() { passed.len() } else { passed.encode_utf16().count() };
        self.offset = offset;
        self.position
    }
}

#[cfg(test)]
mod tests {
    use super::{EditorPosition, EditorRanges};

    #[test]
    fn positions_and_offsets_agree() {
        let text = "a😀é\r\nb\rc\n";
        let mut ranges = EditorRanges::new(text);
        for (offset, line, character) in
            [(0, 0, 0), (5, 0, 3), (7, 0, 4), (9, 1, 0), (11, 2, 0), (13, 3, 0)]
        {
            let position = EditorPosition { line, character };
            assert_eq!(
                (position.offset_in(text), ranges.of(offset..offset).end),
                (offset, position)
            );
        }
        assert_eq!(
            [(0, 99), (9, 0)]
                .map(|(line, character)| EditorPosition { line, character }.offset_in(text)),
            [7, 13]
        );
    }
}
