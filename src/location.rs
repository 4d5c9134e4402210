//! Turns byte spans into lines, columns and short excerpts.
//!
//! A line may be hundreds of megabytes long and hold thousands of findings, so
//! the locator only moves forward and an excerpt has a fixed largest size.

use std::ops::Range;

use bstr::{BString, ByteSlice};
use memchr::{memchr_iter, memchr2, memrchr};

pub type Span = Range<usize>;

/// Bytes shown on either side of the marked text.
const CONTEXT: usize = 36;
/// Bytes of the marked text that are shown.
const MARKED: usize = 64;

/// Lines and columns start at 1, and columns count characters.
#[derive(Debug, Clone)]
pub struct Location {
    pub line: usize,
    pub column: usize,
    pub excerpt: Option<Excerpt>,
}

impl Default for Location {
    /// The file as a whole.
    fn default() -> Self {
        Self { line: 1, column: 1, excerpt: None }
    }
}

/// A window on one line, with `…` where it was clipped. Not yet safe to print.
#[derive(Debug, Clone)]
pub struct Excerpt {
    pub text: String,
    pub marked: Span,
}

/// A labelled place in a configuration or rule file.
#[derive(Debug, Clone)]
pub struct Citation {
    pub path: BString,
    pub location: Location,
    pub label: String,
}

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
        let start = span.start.clamp(self.offset, self.text.len());
        let mut passed = &self.text[self.offset..start];
        if let Some(last_newline) = memrchr(b'\n', passed) {
            self.line += count_newlines(passed);
            self.column = 1;
            passed = &passed[last_newline + 1..];
        }
        self.column += count_characters(passed);
        self.offset = start;
        let excerpt = excerpt(self.text, start..span.end.max(start));
        Location { line: self.line, column: self.column, excerpt: Some(excerpt) }
    }
}

pub fn count_newlines(text: &[u8]) -> usize {
    memchr_iter(b'\n', text).count()
}

/// A stray byte counts as one character, as it does in a legacy code page.
fn count_characters(text: &[u8]) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.utf8_chunks().map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum()
}

fn excerpt(text: &[u8], span: Span) -> Excerpt {
    let boundary = |at: usize| {
        let continues = |at: &usize| text.get(*at).is_some_and(|byte| byte & 0xC0 == 0x80);
        (at + (at..at + 3).take_while(continues).count()).min(text.len())
    };
    let marked_end = boundary(span.end.min(span.start + MARKED));
    let left = boundary(span.start.saturating_sub(CONTEXT)).min(span.start);
    let right = if marked_end < span.end { marked_end } else { boundary(marked_end + CONTEXT) };
    let from = memrchr(b'\n', &text[left..span.start]).map_or(left, |at| left + at + 1);
    let to = memchr2(b'\n', b'\r', &text[span.start..right]).map_or(right, |at| span.start + at);
    let marked_end = marked_end.min(to);

    let mut window = String::new();
    if from > 0 && text[from - 1] != b'\n' {
        window.push('…');
    }
    window += &text[from..span.start].to_str_lossy();
    let marked_start = window.len();
    window += &text[span.start..marked_end].to_str_lossy();
    let marked = marked_start..window.len();
    window += &text[marked_end..to].to_str_lossy();
    if !matches!(text.get(to), None | Some(b'\n' | b'\r')) {
        window.push('…');
    }
    Excerpt { text: window, marked }
}
