//! Parses a chunk in its syntax, and shows a visitor the values that hold one of its words.
//!
//! Nothing here knows a rule.

mod cursor;
mod document;
mod file;
mod json_lines;
mod strings;
mod text;

pub use self::cursor::{Cursor, Step};
pub use self::file::{escapes_of, traverse};
use super::Violation;
use crate::location::Span;
use crate::syntax::{SyntaxError, Value};

pub trait Visitor {
    /// What it remembers within one document.
    type State: Default;

    /// An offset in the next text of interest, from `start` on. Values without any are skipped.
    fn next_word(&self, text: &[u8], start: usize) -> Option<usize>;

    /// Whether to parse the file even if it has no word.
    fn needs_every_file(&self) -> bool {
        false
    }

    /// Whether to be shown the members that stand in text outside any document.
    fn reads_fragments(&self) -> bool {
        false
    }

    /// The file's own top value, before anything in it.
    fn file_root<'a>(&self, _root: Value<'a>, _: &Cursor<'a>, _: &mut Self::State, _: &mut Sink) {}

    fn object<'a>(
        &self,
        object: Value<'a>,
        cursor: &Cursor<'a>,
        state: &mut Self::State,
        sink: &mut Sink,
    );

    /// A member whose key holds a word. The cursor is at its value.
    fn member<'a>(
        &self,
        _key: Value<'a>,
        _value: Value<'a>,
        _: &Cursor<'a>,
        _: &mut Self::State,
        _: &mut Sink,
    ) {
    }

    fn string<'a>(
        &self,
        _string: Value<'a>,
        _text: &[u8],
        _: &Cursor<'a>,
        _: &mut Self::State,
        _: &mut Sink,
    ) {
    }
}

/// What a traversal collects.
#[derive(Default)]
pub struct Sink {
    pub matches: Vec<Violation>,
    /// The matches in code blocks of Markdown.
    pub examples: Vec<Violation>,
    pub unparsed: Vec<Unparsed>,
}

/// A document or record that does not parse.
pub struct Unparsed {
    pub extent: Span,
    pub error: SyntaxError,
}

impl Sink {
    /// Adds a match that points at the cursor, or at the value that `keys` lead to from there.
    pub fn report(&mut self, cursor: &Cursor, keys: &[Value], found: Violation) {
        self.matches.push(Violation { pointer: cursor.pointer(keys), ..found });
    }

    /// Takes what came of the part of the text at `extent`.
    fn add(&mut self, extent: Span, walked: Result<Vec<Violation>, SyntaxError>) {
        match walked {
            Ok(matches) => self.matches.extend(matches),
            Err(error) => self.unparsed.push(Unparsed { extent, error }),
        }
    }
}

/// Says which spans of a text hold one of a visitor's words.
struct WordSearch<'a, V> {
    visitor: &'a V,
    text: &'a [u8],
    next: Option<usize>,
}

impl<'a, V: Visitor> WordSearch<'a, V> {
    fn new(visitor: &'a V, text: &'a [u8], start: usize) -> Self {
        Self { visitor, text, next: visitor.next_word(text, start) }
    }

    /// Spans must come in the order of their starts, so that the text is searched once.
    fn is_in(&mut self, span: Span) -> bool {
        if self.next.is_some_and(|word| word < span.start) {
            self.next = self.visitor.next_word(self.text, span.start);
        }
        self.next.is_some_and(|word| word < span.end)
    }
}
