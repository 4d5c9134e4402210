//! Parses a chunk in its syntax, and shows a visitor the values that hold one of its words.
//!
//! Nothing here knows a rule. `dispatch` picks the reader for the syntax: `json_lines`, `yaml`,
//! `markdown`, `text` for free text, or a plain parser. They share a `file`.
//!
//! Each document then goes to `document`,
//! which walks it with a `cursor`, and asks `word_search` which values to enter. The content of a
//! string is read as text in turn, and `strings` moves what is found there back to its place in
//! the file. `passages` gives the record of a key in text that has no brackets around it, and
//! `version_1` keeps older baselines working.

mod cursor;
mod dispatch;
mod document;
mod file;
mod json_lines;
mod markdown;
mod passages;
mod strings;
mod text;
mod version_1;
mod word_search;
mod yaml;

use std::sync::Arc;

pub use self::cursor::{Cursor, Step};
pub use self::dispatch::traverse;
pub use self::file::escapes_of;
pub use self::version_1::was_in_code_block;
use crate::digest::Digest;
use crate::finding::{Code, Violation, quote};
use crate::location::Span;
use crate::syntax::{Kind, SyntaxError, Value};

/// Says what a traversal looks for, and makes the checkers that it shows values to.
pub trait Visitor {
    /// An offset in the next text of interest, from `start` on. Values without any are skipped.
    fn next_word(&self, text: &[u8], start: usize) -> Option<usize>;

    /// Fresh checkers for one document.
    fn checkers(&self) -> Vec<Box<dyn Checker + '_>>;

    /// Whether to parse the file even if it has no word.
    fn needs_every_file(&self) -> bool {
        false
    }

    /// Whether to be shown the members that stand in text outside any document.
    fn reads_fragments(&self) -> bool {
        false
    }

    /// The marker of the rule that reported the violation. Only real output has that text.
    fn marker_of(&self, _found: &Violation) -> Option<&str> {
        None
    }
}

/// Checks the values of one document, and may remember what it has seen in it.
pub trait Checker {
    fn visit<'doc>(&mut self, visit: Visit<'doc, '_>, cursor: &Cursor<'doc>, sink: &mut Sink);
}

/// A part of a document that a checker is shown. The word in it may be another rule's.
#[derive(Clone, Copy)]
pub enum Visit<'doc, 'text> {
    /// The file's own top value, before anything in it, whether it holds a word or not.
    FileRoot(Value<'doc>),
    /// An object that holds a word at any depth, before its members.
    Object(Value<'doc>),
    /// A member whose key holds a word. The cursor is at its value.
    Member { key: Value<'doc>, value: Value<'doc> },
    /// A string that holds a word, with its decoded content.
    String { string: Value<'doc>, text: &'text [u8] },
}

/// A violation that marks a key or a value. If that is a string, it is also the name at fault.
pub fn violation_on(
    marked: Value,
    code: &Arc<Code>,
    record: Digest,
    message: impl Into<Arc<str>>,
) -> Violation {
    Violation::new(code, marked.span(), &marked.text().unwrap_or_default(), record, message)
}

/// A value as a message names it.
pub fn describe(value: Value) -> String {
    match (value.kind(), value.text()) {
        (_, Some(text)) if text.is_empty() => "an empty string".to_owned(),
        (_, Some(text)) => quote(&text),
        (Kind::Object, _) => "an object".to_owned(),
        (Kind::Array, _) => "an array".to_owned(),
        _ => quote(value.raw()),
    }
}

/// What a traversal collects.
#[derive(Default)]
pub struct Sink {
    pub violations: Vec<Violation>,
    /// The violations that documentation shows as examples.
    pub examples: Vec<Violation>,
    /// The violations in documentation whose documents are too long to be examples.
    pub pasted: Vec<Violation>,
    pub unparsed: Vec<Unparsed>,
    /// The offsets at which a code is not to be reported, as a key above has that finding. An
    /// alias may bring the walk to the same offset from elsewhere, earlier or later.
    pub covered: Vec<(usize, Arc<Code>)>,
}

/// A document or record that does not parse.
pub struct Unparsed {
    pub extent: Span,
    pub error: SyntaxError,
}

impl Sink {
    /// Adds a violation that points at the cursor, or at the value that `keys` lead to from there.
    pub fn report(&mut self, cursor: &Cursor, keys: &[Value], mut found: Violation) {
        found.pointer = cursor.pointer(keys);
        self.violations.push(found);
    }

    /// Adds the result of walking the part of the text at `extent`.
    fn add(&mut self, extent: Span, walked: Result<Vec<Violation>, SyntaxError>) {
        match walked {
            Ok(violations) => self.violations.extend(violations),
            Err(error) => self.unparsed.push(Unparsed { extent, error }),
        }
    }
}
