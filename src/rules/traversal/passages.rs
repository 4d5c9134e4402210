//! The string, line or paragraph around a place in text.
//!
//! That passage is the record of a key that has no brackets around it.

use bstr::ByteSlice;

use crate::bytes::line_start;
use crate::digest::{Digest, digest_without_spaces};
use crate::input::PARAGRAPH_REACH;
use crate::location::Span;

#[derive(Clone, Copy)]
pub enum Unit {
    /// All of the text, which is a string's content.
    String,
    Line,
    Paragraph,
}

pub struct Passages<'a> {
    text: &'a [u8],
    unit: Unit,
    /// The last passage that was hashed. Places come in order, so this keeps the time linear.
    hashed: (Span, Digest),
    /// The last paragraph that was met, for the same reason.
    paragraph: Span,
}

impl<'a> Passages<'a> {
    pub fn new(text: &'a [u8], unit: Unit) -> Self {
        Self { text, unit, hashed: (0..0, 0), paragraph: 0..0 }
    }

    pub fn digest_at(&mut self, at: usize) -> Digest {
        if !self.hashed.0.contains(&at) {
            let span = match self.unit {
                Unit::String => 0..self.text.len(),
                Unit::Line => line_around(self.text, at),
                Unit::Paragraph => self.paragraph_or_line(at),
            };
            self.hashed = (span.clone(), digest_without_spaces(&self.text[span]));
        }
        self.hashed.1
    }

    /// A chunk sees only so far past its ends, so in a longer paragraph the passage is the line.
    fn paragraph_or_line(&mut self, at: usize) -> Span {
        if !self.paragraph.contains(&at) {
            self.paragraph = paragraph_around(self.text, at);
        }
        if self.paragraph.len() < PARAGRAPH_REACH {
            self.paragraph.clone()
        } else {
            line_around(self.text, at)
        }
    }
}

pub fn line_around(text: &[u8], at: usize) -> Span {
    line_start(text, at)..text[at..].find_byte(b'\n').map_or(text.len(), |length| at + length + 1)
}

/// The lines between two blank ones.
fn paragraph_around(text: &[u8], at: usize) -> Span {
    let line = line_around(text, at);
    let is_filled = |line: &&[u8]| !line.trim_ascii().is_empty();
    let above = text[..line.start].lines_with_terminator().rev().take_while(is_filled);
    let below = text[line.end..].lines_with_terminator().take_while(is_filled);
    line.start - above.map(<[u8]>::len).sum::<usize>()
        ..line.end + below.map(<[u8]>::len).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::{PARAGRAPH_REACH, Passages, Unit};

    #[test]
    fn a_paragraph_ends_at_blank_lines_or_is_too_long() {
        let long = "x\n".repeat(PARAGRAPH_REACH) + "@\ny\n";
        for (text, expected) in [("a\n \r\nb\n@\nc\n\nd", "b\n@\nc\n"), ("@", "@"), (&long, "@\n")]
        {
            let mut passages = Passages::new(text.as_bytes(), Unit::Paragraph);
            assert_eq!(&text[passages.paragraph_or_line(text.find('@').unwrap())], expected);
        }
    }
}
