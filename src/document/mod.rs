//! Bytes to values with spans.
//!
//! TOML and Markdown tables are rewritten as JSON, so that the checks and the
//! record digests know one kind of value.

mod digest;
mod embedded;
mod escape;
mod json;
mod markdown;
mod rewrite;
mod toml;
mod value;

use std::borrow::Cow;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8, UTF_16LE};

pub use self::digest::{Digester, Omissions, combine, digest_bytes, digest_without_spaces};
pub use self::embedded::fragments;
pub use self::escape::RawOffsets;
pub use self::json::parse as parse_json;
pub use self::markdown::parse as parse_markdown;
pub use self::toml::check_version_1_0;
pub use self::value::{Document, Kind, Value};
use crate::location::Span;

pub const MAX_DEPTH: usize = 512;
/// The largest document, or line of a log, in bytes.
pub const MAX_SIZE: usize = 1 << 30;

/// The keys of a row of a reason table, the token first.
pub const ROW_KEYS: [&str; 4] = ["token", "category", "summary", "fix"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Format {
    Json,
    JsonLines,
    Toml,
    Markdown,
}

impl Format {
    /// The format that a path's extension names, in any letter case.
    pub fn by_extension(path: &[u8]) -> Option<Self> {
        const EXTENSIONS: [(&str, Format); 6] = [
            ("json", Format::Json),
            ("jsonc", Format::Json),
            ("jsonl", Format::JsonLines),
            ("ndjson", Format::JsonLines),
            ("toml", Format::Toml),
            ("md", Format::Markdown),
        ];
        let extension = &path[path.iter().rposition(|byte| *byte == b'.')? + 1..];
        let (_, format) =
            EXTENSIONS.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name.as_bytes()))?;
        Some(*format)
    }

    pub fn of(path: &[u8]) -> Self {
        Self::by_extension(path).unwrap_or(Self::Json)
    }

    /// The text that spans refer to. Only the JSON scanner takes stray bytes as they are.
    pub fn readable(self, text: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Toml | Self::Markdown if !text.is_utf8() => {
                text.to_str_lossy().into_owned().into_bytes().into()
            }
            _ => text.into(),
        }
    }

    /// Parses a whole file, or one line of a log, after [`Format::readable`].
    pub fn parse(self, text: &[u8]) -> Result<Document<'_>, SyntaxError> {
        match self {
            Self::Json | Self::JsonLines => json::parse(text),
            Self::Toml => toml::parse(&text.to_str_lossy()),
            // Any bytes are valid Markdown, even those of a table in UTF-16.
            Self::Markdown if text.contains(&0) => {
                Err(SyntaxError { problem: Problem::Expected("text"), span: 0..0 })
            }
            Self::Markdown => markdown::parse(&text.to_str_lossy(), 2),
        }
    }
}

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
    TooLarge,
    Toml(String),
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Expected(what) => write!(f, "expected {what}"),
            Self::UnclosedString => f.write_str("a string is not closed"),
            Self::TooDeep => write!(f, "nesting is deeper than the limit of {MAX_DEPTH}"),
            Self::TooLarge => write!(f, "it is larger than the limit of {} GiB", MAX_SIZE >> 30),
            Self::Toml(message) => f.write_str(message),
        }
    }
}

/// Drops a byte order mark, and turns UTF-16 that has one into UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        None => bytes.into(),
        Some((encoding, mark)) if encoding == UTF_8 => bytes[mark..].into(),
        Some((encoding, _)) => {
            // PowerShell starts a log in UTF-16, and other tools append UTF-8, which would decode to noise.
            let seam: &[u8] = if encoding == UTF_16LE { b"\n\0{\"" } else { b"\0\n{\"" };
            let (wide, appended) =
                bytes.split_at(bytes.find(seam).map_or(bytes.len(), |at| at + 2));
            [encoding.decode(wide).0.as_bytes(), appended].concat().into()
        }
    }
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}
