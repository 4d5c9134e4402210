//! Copies the events of the YAML parser into a document.

use std::borrow::Cow;
use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::anchors::next_anchor;
use super::source::{Mode, Scalar, Source};
use crate::bytes::line_start;
use crate::location::Span;
use crate::syntax::builder::Builder;
use crate::syntax::{MAX_DEPTH, Problem, SyntaxError};

/// What the next value of a container is.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Item,
    Key,
    Value,
}

impl Source<'_> {
    /// Adds the values of a part of the text. After an error, some of them may have been added.
    pub fn add_values(&self, builder: &mut Builder, part: Span) -> Result<(), SyntaxError> {
        self.add(builder, part, Vec::new())
    }

    pub fn add_key(&self, builder: &mut Builder, part: Span) -> Result<(), SyntaxError> {
        self.add(builder, part, vec![Next::Key])
    }

    fn add(
        &self,
        builder: &mut Builder,
        part: Span,
        mut open: Vec<Next>,
    ) -> Result<(), SyntaxError> {
        // Spaces stand for the start of the part's first line, so that its indentation is kept.
        let base = line_start(self.text.as_bytes(), part.start);
        let text = match part.start - base {
            0 => Cow::Borrowed(&self.text[part.clone()]),
            column => (" ".repeat(column) + &self.text[part.clone()]).into(),
        };
        let error_at = |at: usize, problem| SyntaxError { problem, span: at..at };
        // The parser takes a NUL for the end of the stream.
        if let Some(nul) = text.find('\0') {
            return Err(error_at(base + nul, Problem::Expected("text")));
        }
        let mut offsets = ByteOffsets::new(&text);
        let mut offset_of = |characters| part.start.max(base + offsets.of(characters));
        let mut anchors = HashMap::new();
        let (mut previous_end, mut next_anchor_from) = (part.start, part.start);
        for event in Parser::new_from_str(&text) {
            let (event, place) = event.map_err(|error| {
                let problem = Problem::Other(error.info().to_owned());
                error_at(offset_of(error.marker().index()), problem)
            })?;
            let start = offset_of(place.start.index());
            let span = start..offset_of(place.end.index()).max(start);
            let is_key = open.last() == Some(&Next::Key);
            if let Some(anchor) = anchor_of(&event).filter(|_| self.mode != Mode::Version1) {
                anchors.insert(anchor, builder.next_id());
                next_anchor_from += self.name_next_value(builder, next_anchor_from..part.end);
            }
            match event {
                Event::MappingStart(..) | Event::SequenceStart(..) if open.len() == MAX_DEPTH => {
                    return Err(error_at(start, Problem::TooDeep));
                }
                // To the parser, `{{ name }}` is a mapping whose key is a mapping.
                Event::MappingStart(..)
                    if self.mode == Mode::Template && self.text[start..].starts_with("{{") =>
                {
                    return Err(error_at(start, Problem::Expected("a key")));
                }
                Event::MappingStart(..) => {
                    builder.open_object(span);
                    open.push(Next::Key);
                    continue;
                }
                Event::SequenceStart(..) => {
                    builder.open_array(span);
                    open.push(Next::Item);
                    continue;
                }
                Event::MappingEnd | Event::SequenceEnd => {
                    builder.close();
                    open.pop();
                }
                Event::Alias(anchor) => {
                    let name = self.text[span.clone()].trim_start_matches('*');
                    match anchors.get(&anchor) {
                        Some(target) => builder.alias(name, *target, span),
                        None => builder.unknown(name, span),
                    }
                }
                Event::Scalar(content, ScalarStyle::Plain, _, None)
                    if content.is_empty() && !is_key =>
                {
                    self.add_empty(builder, previous_end, span.clone());
                    previous_end = span.end;
                }
                Event::Scalar(content, style, _, tag) => {
                    previous_end = span.end;
                    next_anchor_from = if content.is_empty() { next_anchor_from } else { span.end };
                    let scalar = Scalar { content, style, tag: tag.as_deref(), is_key };
                    self.add_scalar(builder, scalar, span);
                }
                _ => continue,
            }
            if let Some(next @ (Next::Key | Next::Value)) = open.last_mut() {
                *next = if *next == Next::Key { Next::Value } else { Next::Key };
            }
        }
        Ok(())
    }

    /// Gives the next value the first anchor in the part, and returns the distance to its end.
    /// The parser tells only the number of an anchor, which holds within one parse.
    pub fn name_next_value(&self, builder: &mut Builder, part: Span) -> usize {
        let text = self.text.as_bytes().get(part).unwrap_or_default();
        let Some(name) = next_anchor(text) else { return 0 };
        builder.anchor(&text[name.clone()]);
        name.end
    }
}

/// The parser numbers anchors from 1, and gives 0 for a value that has none.
fn anchor_of(event: &Event) -> Option<usize> {
    match event {
        Event::Scalar(_, _, anchor, _)
        | Event::MappingStart(anchor, _)
        | Event::SequenceStart(anchor, _) => Some(*anchor).filter(|anchor| *anchor != 0),
        _ => None,
    }
}

/// Turns the parser's counts of characters into byte offsets. They come nearly in order, so each
/// is found by a short walk from the last.
struct ByteOffsets<'a> {
    text: &'a str,
    is_ascii: bool,
    characters: usize,
    bytes: usize,
}

impl<'a> ByteOffsets<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, is_ascii: text.is_ascii(), characters: 0, bytes: 0 }
    }

    fn of(&mut self, characters: usize) -> usize {
        if self.is_ascii {
            return characters.min(self.text.len());
        }
        let (before, after) = self.text.split_at(self.bytes);
        for character in after.chars().take(characters.saturating_sub(self.characters)) {
            (self.characters, self.bytes) =
                (self.characters + 1, self.bytes + character.len_utf8());
        }
        for character in before.chars().rev().take(self.characters.saturating_sub(characters)) {
            (self.characters, self.bytes) =
                (self.characters - 1, self.bytes - character.len_utf8());
        }
        self.bytes
    }
}
