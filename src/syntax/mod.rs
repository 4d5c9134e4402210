//! Turns text into values that know where they are written.
//!
//! Every syntax of data gives the same kind of [`Document`], so the rules need not know syntaxes.
//! `json` makes one directly. `toml`, `yaml` and `markdown` use another crate's parser, and copy
//! what it reads through `builder`. `text` finds documents and single keys in free text, and
//! `code` reads source code. `value` is how a document is read, and `digest` hashes its parts.

mod aliases;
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
    /// Following the aliases of a YAML document takes too many steps, or nests too deep.
    TooManyAliases,
    /// A binary scalar is a damaged stream, or expands too far. The text says which.
    Undecodable(String),
    /// A compressed stream follows plain text.
    AppendedStream,
    /// NUL bytes split a field name or token in text.
    NulsInWord,
    /// Source code is too large or too deep to parse. The text says which.
    PastLimit(String),
    /// The message of another crate's parser.
    Other(String),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expected(what) => write!(f, "expected {what}"),
            Self::UnclosedString => f.write_str("a string is not closed"),
            Self::TooDeep => write!(f, "nesting is deeper than the limit of {MAX_DEPTH}"),
            Self::TooManyAliases => {
                f.write_str("its aliases repeat more values than the limit allows")
            }
            Self::NulsInWord => f.write_str("NUL bytes split a field name or token"),
            Self::AppendedStream => f.write_str("compressed data follows plain text"),
            Self::Undecodable(why) => write!(f, "a `!!binary` value cannot be read: {why}"),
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
