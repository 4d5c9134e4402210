//! Shows a visitor the documents and members that stand in free text.

use bstr::ByteSlice;

use super::cursor::Fragment;
use super::document::{Embedding, walk};
use super::{Visitor, WordSearch};
use crate::bytes::line_start;
use crate::digest::{Digest, digest_without_spaces};
use crate::finding::Violation;
use crate::input::PARAGRAPH_REACH;
use crate::location::Span;
use crate::syntax::text::{
    Dialect, Item, Items, KeyForm, continues_json, enclosing_key, is_mention, key_before,
};
use crate::syntax::{Document, MAX_DEPTH, SyntaxError, Value};

/// What a member outside any document has as its record.
#[derive(Clone, Copy)]
pub enum Unit {
    /// All of the text, which is a string's content.
    String,
    Line,
    Paragraph,
}

pub struct TextReader<'a> {
    text: &'a [u8],
    unit: Unit,
    dialect: Dialect,
    /// For a string, its file up to that string.
    outer: &'a [u8],
    depth_left: usize,
    /// The last record that was hashed. Members come in order, so this keeps the time linear.
    record: (Span, Digest),
    /// The last paragraph that was met, for the same reason.
    paragraph: Span,
}

impl<'a> TextReader<'a> {
    pub fn of_file(text: &'a [u8], unit: Unit, dialect: Dialect) -> Self {
        Self { unit, dialect, ..Self::of_string(text, b"", MAX_DEPTH - 1) }
    }

    pub fn of_string(text: &'a [u8], outer: &'a [u8], depth_left: usize) -> Self {
        Self {
            text,
            unit: Unit::String,
            dialect: Dialect::Plain,
            outer,
            depth_left,
            record: (0..0, 0),
            paragraph: 0..0,
        }
    }

    /// `part` must be whole records. This fails only where strings in strings nest past the limit.
    pub fn read(
        &mut self,
        visitor: &impl Visitor,
        part: Span,
    ) -> Result<Vec<Violation>, SyntaxError> {
        let text = self.text;
        let mut words = WordSearch::new(visitor, &text[..part.end], part.start);
        let mut violations = Vec::new();
        for (span, item) in Items::new(text, part.clone(), self.dialect, self.depth_left) {
            let is_wanted = matches!(item, Item::Document(_)) || visitor.reads_fragments();
            if is_wanted && words.is_in(span.clone()) && !is_mention(text, span.clone()) {
                let found = self.visit(visitor, span, &item)?;
                violations.extend(found.into_iter().map(Violation::without_correction));
            }
        }
        Ok(violations)
    }

    fn visit(
        &mut self,
        visitor: &impl Visitor,
        span: Span,
        item: &Item,
    ) -> Result<Vec<Violation>, SyntaxError> {
        let text = self.text;
        let embedding = Embedding {
            depth_left: self.depth_left,
            is_file: false,
            ..Embedding::in_file(text, 0)
        };
        match item {
            Item::Document(document) => {
                let outer_key = key_before(text, span.start);
                walk(
                    visitor,
                    document,
                    Embedding {
                        offset: span.start,
                        outer_key,
                        is_cut_out: continues_json(text, span.start),
                        ..embedding
                    },
                )
            }
            Item::Member(member) => {
                let document = member.to_document(text);
                if member.form == KeyForm::Bare
                    && !has_marker(visitor, &document, member.rest_of_line(text))
                {
                    return Ok(Vec::new());
                }
                let fragment = Some(Fragment { record: self.record_at(span.start) });
                let outer_key = enclosing_key(text, member, self.outer);
                walk(visitor, &document, Embedding { outer_key, fragment, ..embedding })
            }
        }
    }

    fn record_at(&mut self, at: usize) -> Digest {
        if !self.record.0.contains(&at) {
            let span = match self.unit {
                Unit::String => 0..self.text.len(),
                Unit::Line => line_around(self.text, at),
                Unit::Paragraph => self.paragraph_or_line(at),
            };
            self.record = (span.clone(), digest_without_spaces(&self.text[span]));
        }
        self.record.1
    }

    /// A chunk sees only so far past its ends, so in a longer paragraph the record is the line.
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

/// A key with no quotes may be prose. It is output if its marker follows, outside inline code.
fn has_marker(visitor: &impl Visitor, member: &Document, rest_of_line: &[u8]) -> bool {
    let key = member.roots().flat_map(Value::members).find_map(|(key, _)| key.text());
    let marker = key.and_then(|key| visitor.marker_of(&key));
    let mut outside_code = rest_of_line.split_str("`").step_by(2);
    marker.is_some_and(|marker| outside_code.any(|part| part.contains_str(marker)))
}

fn line_around(text: &[u8], at: usize) -> Span {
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
    use super::{Dialect, PARAGRAPH_REACH, TextReader, Unit};

    #[test]
    fn a_paragraph_ends_at_blank_lines_or_is_too_long() {
        let long = "x\n".repeat(PARAGRAPH_REACH) + "@\ny\n";
        for (text, expected) in [("a\n \r\nb\n@\nc\n\nd", "b\n@\nc\n"), ("@", "@"), (&long, "@\n")]
        {
            let mut reader = TextReader::of_file(text.as_bytes(), Unit::Paragraph, Dialect::Plain);
            assert_eq!(&text[reader.paragraph_or_line(text.find('@').unwrap())], expected);
        }
    }
}
