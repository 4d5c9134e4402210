//! The piece of a file that one check takes.

use std::borrow::Cow;

use super::content::Bytes;
use super::encoding::{UTF8_MARK, decode_out_of_step, decode_swapped};
use super::kind::Program;
use crate::location::{Span, count_newlines};

/// Some whole records of a log, documents of YAML or blocks of Markdown, or all the text of any other file.
#[derive(Clone, Default)]
pub struct Chunk {
    /// The text, with some of what stands before and after it.
    pub(super) buffer: Bytes,
    /// Where the text is in the buffer.
    pub(super) span: Span,
    /// Where the buffer starts in the file's decoded bytes.
    pub(super) buffer_offset: usize,
    /// The bytes as stored, if they were decoded from UTF-16.
    pub utf16: Option<Bytes>,
    /// The source code in the file, which a shebang may have told where the name did not.
    pub program: Option<Program>,
}

impl Chunk {
    pub fn text(&self) -> &[u8] {
        &self.buffer[self.span.clone()]
    }

    /// The text with its surroundings, and its span in them.
    pub fn in_context(&self) -> (&[u8], Span) {
        let has_mark =
            self.buffer_offset == 0 && self.buffer[..self.span.start].starts_with(UTF8_MARK);
        let start = if has_mark { UTF8_MARK.len() } else { 0 };
        (&self.buffer[start..], self.span.start - start..self.span.end - start)
    }

    /// Where the text starts in the file's decoded bytes.
    pub fn offset(&self) -> usize {
        self.buffer_offset + self.span.start
    }

    /// Other ways to read a file that starts in UTF-16. They bring out what was appended to it in
    /// another encoding, which its own text shows only as noise.
    pub fn misread_parts(&self) -> impl Iterator<Item = Cow<'_, [u8]>> {
        self.utf16.iter().flat_map(|stored| {
            [stored[..].into(), decode_out_of_step(stored).into(), decode_swapped(stored).into()]
        })
    }

    pub fn newlines(&self) -> usize {
        count_newlines(self.text())
    }

    /// Takes the first `length` bytes, which must be whole records, as a chunk of their own.
    pub fn split_off_front(&mut self, length: usize) -> Self {
        let front = self.span.start..self.span.start + length;
        self.span.start = front.end;
        Self { span: front, ..self.clone() }
    }
}
