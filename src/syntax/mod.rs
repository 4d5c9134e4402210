//! Text to values with spans. Every syntax gives the same kind of [`Document`].

mod builder;
mod digest;
pub mod embedded;
pub mod escape;
pub mod json;
pub mod markdown;
pub mod toml;
pub mod toml_version;
mod value;

use std::borrow::Cow;
use std::fmt;

pub use self::digest::{Digester, Omissions};
pub use self::value::{Document, Kind, Value};
use crate::location::Span;

pub const MAX_DEPTH: usize = 512;

/// The keys of a row of a reason table, the token first.
pub const ROW_KEYS: [&str; 4] = ["token", "category", "summary", "fix"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub problem: Problem,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Problem {
    Expected(&'static str),
    UnclosedString,
    TooDeep,
    /// In the words of another crate's parser.
    Other(String),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expected(what) => write!(f, "expected {what}"),
            Self::UnclosedString => f.write_str("a string is not closed"),
            Self::TooDeep => write!(f, "nesting is deeper than the limit of {MAX_DEPTH}"),
            Self::Other(message) => f.write_str(message),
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
