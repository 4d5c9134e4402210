//! Turns byte spans into lines, columns and short excerpts.
//!
//! A line may be hundreds of megabytes long and hold thousands of findings, so
//! the locator only moves forward and an excerpt has a fixed largest size.

use std::ops::Range;

use bstr::{BString, ByteSlice};
use memchr::{memchr2, memrchr};

pub type Span = Range<usize>;

/// Bytes shown on either side of the marked text.
const CONTEXT: usize = 36;
/// Bytes of the marked text that are shown.
const MARKED: usize = 64;

/// Lines and columns start at 1, and columns count characters.
///
/// No record is over 1 GiB, so 32 bits hold whatever is counted within one.
#[derive(Debug, Clone)]
pub struct Location {
    pub line: usize,
    pub column: u32,
    /// How many line ends the marked text holds.
    pub line_ends: u32,
    /// The column just past the marked text.
    pub end_column: u32,

    pub excerpt: Option<Excerpt>,
}

impl Default for Location {
    /// The file as a whole.
    fn default() -> Self {
        Self { line: 1, column: 1, line_ends: 0, end_column: 1, excerpt: None }
    }
}

impl Location {
    pub fn end_line(&self) -> usize {
        self.line + self.line_ends as usize
    }
}

/// A window on one line, with `…` where it was clipped. Not yet safe to print.
#[derive(Debug, Clone)]
pub struct Excerpt {
    pub text: Box<str>,
    marked: Range<u16>,
}

impl Excerpt {
    /// The marked part of the window.
    pub fn marked(&self) -> Span {
        self.marked.start.into()..self.marked.end.into()
    }
}

/// A labelled place in a configuration or rule file.
#[derive(Debug, Clone)]
pub struct Citation {
    pub path: BString,
    pub span: Span,
    pub location: Location,
    pub label: String,
}

#[derive(Clone, Copy)]
pub struct Locator<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, offset: 0, line: 1, column: 1 }
    }

    /// Spans must come in the order of their starts.
    pub fn locate(&mut self, span: Span) -> Location {
        let location = self.locate_without_excerpt(span.clone());
        let marked = self.offset..span.end.clamp(self.offset, self.text.len());
        Location { excerpt: Some(excerpt(self.text, marked)), ..location }
    }

    pub fn locate_without_excerpt(&mut self, span: Span) -> Location {
        self.advance_to(span.start);
        let mut end = *self;
        end.advance_to(span.end);
        Location {
            line: self.line,
            column: self.column as u32,
            line_ends: (end.line - self.line) as u32,
            end_column: end.column as u32,

            excerpt: None,
        }
    }

    fn advance_to(&mut self, offset: usize) {
        let offset = offset.clamp(self.offset, self.text.len());
        let mut passed = &self.text[self.offset..offset];
        if let Some(last_newline) = memrchr(b'\n', passed) {
            self.line += count_newlines(passed);
            self.column = 1;
            passed = &passed[last_newline + 1..];
        }
        self.column += count_characters(passed);
        self.offset = offset;
    }
}

pub fn count_newlines(text: &[u8]) -> usize {
    bytecount::count(text, b'\n')
}

/// A stray byte counts as one character, as it does in a legacy code page.
fn count_characters(text: &[u8]) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.utf8_chunks().map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum()
}

/// The first offset from `at` on that is not inside a character.
fn next_boundary(text: &[u8], at: usize) -> usize {
    let is_continuation = |at: &usize| text.get(*at).is_some_and(|byte| byte & 0xC0 == 0x80);
    (at + (at..at + 3).take_while(is_continuation).count()).min(text.len())
}

fn excerpt(text: &[u8], span: Span) -> Excerpt {
    let marked_end = next_boundary(text, span.end.min(span.start + MARKED));
    let is_clipped = marked_end < span.end;
    let left = next_boundary(text, span.start.saturating_sub(CONTEXT)).min(span.start);
    let right = if is_clipped { marked_end } else { next_boundary(text, marked_end + CONTEXT) };
    let from = memrchr(b'\n', &text[left..span.start]).map_or(left, |at| left + at + 1);
    let to = memchr2(b'\n', b'\r', &text[span.start..right]).map_or(right, |at| span.start + at);
    let marked_end = marked_end.min(to);

    let is_cut_before = from > 0 && text[from - 1] != b'\n';
    let is_cut_after = !matches!(text.get(to), None | Some(b'\n' | b'\r'));
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    let [before, marked, after] = [from..span.start, span.start..marked_end, marked_end..to]
        .map(|part| text[part].to_str_lossy());
    let marked_start = ellipsis(is_cut_before).len() + before.len();
    let parts = [ellipsis(is_cut_before), &before, &marked, &after, ellipsis(is_cut_after)];
    Excerpt {
        text: parts.concat().into(),
        marked: marked_start as u16..(marked_start + marked.len()) as u16,
    }
}

#[cfg(test)]
mod tests {
    use super::Locator;

    #[test]
    fn a_span_has_a_start_and_an_end_in_characters() {
        for (text, span, expected) in [
            ("abc", 1..2, (1, 2, 1, 3)),
            ("é\néé x", 8..9, (2, 4, 2, 5)),
            ("a\r\nbc\r\nd", 4..8, (2, 2, 3, 2)),
            ("a", 1..9, (1, 2, 1, 2)),
        ] {
            let at = Locator::new(text.as_bytes()).locate(span);
            assert_eq!((at.line, at.column, at.end_line(), at.end_column), expected, "{text:?}");
        }
    }
}
