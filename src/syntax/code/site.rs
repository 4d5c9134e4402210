//! What is known about one name or string in source code.

use crate::location::Span;

/// The two questions that the queries of a language answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    /// Is this name or string a key that is written?
    Writes,
    /// Is this a string literal, and under which names does it stand?
    Strings,
}

/// A name or a string literal.
#[derive(Default)]
pub struct Site {
    pub span: Span,
    /// The span without its quotes.
    pub content: Span,
    pub is_write: bool,
    pub is_string: bool,
    /// The names, keys and types that a string is assigned to or passed under.
    pub names: Vec<Span>,
    /// The names of the functions that return the string.
    pub returned_from: Vec<Span>,
}
