//! Text to values with spans. Every syntax of data gives the same kind of [`Document`].

mod builder;
pub mod code;
mod digest;
pub mod escape;
pub mod json;
pub mod markdown;
pub mod pointer;
pub mod text;
pub mod toml;
pub mod toml_version;
mod value;
pub mod yaml;

use std::borrow::Cow;
use std::fmt;

pub use self::digest::{Digester, Omissions};
pub use self::value::{Document, Kind, Value};
use crate::location::Span;

pub const MAX_DEPTH: usize = 512;

/// In YAML, this key brings in the members of another mapping.
pub const MERGE_KEY: &str = "<<";

/// The keys of a row of a reason table, the token first.
pub const ROW_KEYS: [&str; 4] = ["token", "category", "summary", "fix"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub problem: Problem,
    pub span: Span,
}

impl SyntaxError {
    /// Moves the span from a part of a text into the whole.
    pub fn shifted(self, offset: usize) -> Self {
        Self { span: self.span.start + offset..self.span.end + offset, ..self }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Problem {
    Expected(&'static str),
    UnclosedString,
    TooDeep,
    /// In text, which has no other way to be wrong.
    NulsInWord,
    /// Source code that is too much to parse, and why.
    PastLimit(String),
    /// In the words of another crate's parser.
    Other(String),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expected(what) => write!(f, "expected {what}"),
            Self::UnclosedString => f.write_str("a string is not closed"),
            Self::TooDeep => write!(f, "nesting is deeper than the limit of {MAX_DEPTH}"),
            Self::NulsInWord => f.write_str("one of the rules' words is broken up"),
            Self::PastLimit(message) | Self::Other(message) => f.write_str(message),
        }
    }
}

/// Text for a parser that takes only UTF-8. Each stray byte becomes one `?`, so spans stay true.
pub fn with_stray_bytes_replaced(text: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(text) {
        return text.into();
    }
    let mut replaced = String::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        replaced += chunk.valid();
        replaced.extend(chunk.invalid().iter().map(|_| '?'));
    }
    replaced.into()
}
