//! Parses a chunk in its syntax, and shows a visitor the values that hold one of its words.
//!
//! Nothing here knows a rule.

mod cursor;
mod document;
mod json_lines;

use memchr::memchr;

pub use self::cursor::Cursor;
use self::document::{Nesting, walk};
use super::Match;
use crate::input::{Chunk, FileKind, Framing, Syntax, records};
use crate::location::Span;
use crate::syntax::escape::Escapes;
use crate::syntax::{
    Document, Problem, SyntaxError, Value, json, markdown, toml, with_stray_bytes_replaced,
};

pub trait Visitor {
    /// What it remembers within one document.
    type State: Default;

    /// An offset in the next text of interest, from `start` on. Values without any are skipped.
    fn next_word(&self, text: &[u8], start: usize) -> Option<usize>;

    /// Whether to parse the file even if it has no word.
    fn needs_every_file(&self) -> bool {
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
    pub matches: Vec<Match>,
    pub unparsed: Vec<Unparsed>,
}

/// A document or record that does not parse.
pub struct Unparsed {
    pub extent: Span,
    pub error: SyntaxError,
}

impl Sink {
    /// Adds a match that points at the cursor, or at the value that `keys` lead to from there.
    pub fn report(&mut self, cursor: &Cursor, keys: &[Value], found: Match) {
        self.matches.push(Match { pointer: cursor.pointer(keys), ..found });
    }

    /// Takes what came of the part of the text at `extent`.
    fn add(&mut self, extent: Span, walked: Result<Vec<Match>, SyntaxError>) {
        let offset = extent.start;
        match walked {
            Ok(matches) => {
                self.matches.extend(matches.into_iter().map(|found| found.shifted(offset)))
            }
            Err(SyntaxError { problem, span }) => {
                let span = offset + span.start..offset + span.end;
                self.unparsed.push(Unparsed { extent, error: SyntaxError { problem, span } });
            }
        }
    }
}

pub fn traverse(visitor: &impl Visitor, kind: FileKind, chunk: &Chunk) -> Sink {
    let text = chunk.text();
    let mut sink = Sink::default();
    if kind.framing == Framing::Records {
        for record in records_to_read(visitor, chunk) {
            json_lines::read_record(visitor, text, record, &mut sink);
        }
    } else if needs_parsing(visitor, kind.syntax, chunk) {
        let walked =
            parse(kind.syntax, text).and_then(|document| walk(visitor, &document, Nesting::FILE));
        sink.add(0..text.len(), walked);
    }
    sink
}

pub fn escapes_of(syntax: Syntax) -> Escapes {
    if syntax == Syntax::Toml { Escapes::Toml } else { Escapes::Json }
}

fn needs_parsing(visitor: &impl Visitor, syntax: Syntax, chunk: &Chunk) -> bool {
    let has_word = |text: &[u8]| visitor.next_word(text, 0).is_some();
    // The search knows only the escapes of JSON.
    let has_escaped_word = || match syntax {
        Syntax::Json => false,
        Syntax::Toml => escapes_of(syntax).undo(chunk.text()).is_some_and(|text| has_word(&text)),
        Syntax::Markdown => true,
    };
    visitor.needs_every_file() || has_word(chunk.text()) || chunk.has_nul() || has_escaped_word()
}

fn parse(syntax: Syntax, text: &[u8]) -> Result<Document<'_>, SyntaxError> {
    match syntax {
        Syntax::Json => json::parse(text),
        Syntax::Toml => toml::parse(&with_stray_bytes_replaced(text)),
        // Any bytes are valid Markdown, even those of a table in UTF-16.
        Syntax::Markdown if text.contains(&0) => {
            Err(SyntaxError { problem: Problem::Expected("text"), span: 0..0 })
        }
        Syntax::Markdown => Ok(markdown::parse(&with_stray_bytes_replaced(text), 2)),
    }
}

/// The records that hold a word, or a NUL that could break one up.
fn records_to_read(visitor: &impl Visitor, chunk: &Chunk) -> Vec<Span> {
    let text = chunk.text();
    let mut found = records_where(text, |start| visitor.next_word(text, start));
    if chunk.has_nul() {
        found.extend(records_where(text, |start| Some(start + memchr(0, &text[start..])?)));
        found.sort_by_key(|record| record.start);
        found.dedup();
    }
    found
}

/// Each record in which `find` stops, given the offset to search from.
fn records_where(text: &[u8], find: impl Fn(usize) -> Option<usize>) -> Vec<Span> {
    let record_from = |start: usize| Some(records::around(text, find(start)?));
    std::iter::successors(record_from(0), |record| record_from(record.end)).collect()
}
