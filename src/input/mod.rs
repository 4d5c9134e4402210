//! From a name and a source of bytes to text in whole records.

mod content;
mod kind;
mod reader;
pub mod records;
mod stand_in;

use std::borrow::Cow;
use std::fmt;

use encoding_rs::{Encoding, UTF_8};

pub use self::content::{Bytes, Content};
pub use self::kind::{FileKind, Framing, Syntax, file_name};
pub use self::reader::{Chunk, RecordReader};
pub use self::stand_in::{LfsPointer, parse_sha256, to_hex};
use crate::error::Error;

/// The largest document or record, in bytes.
pub const MAX_SIZE: usize = 1 << 30;

/// Why reading a file stopped.
#[derive(Debug)]
pub enum ReadError {
    /// The disk or the repository failed, so the run has no verdict.
    Fatal(Error),
    /// The file itself is at fault, which is a finding.
    Unread(Unread),
}

/// Why a file, or the rest of it, was not read.
#[derive(Debug)]
pub enum Unread {
    TooLarge,
    AbsentLfsObject(LfsPointer),
    /// What is new in a file cannot be told without the version that it replaces.
    AbsentEarlierVersion,
}

impl Unread {
    pub fn help(&self) -> &'static str {
        match self {
            Self::TooLarge => "Split it, or list it under `exclude` in driftgate.toml.",
            Self::AbsentLfsObject(_) | Self::AbsentEarlierVersion => {
                "Run `git lfs fetch origin REV` for each revision being checked, or list the file \
                 under `exclude` in driftgate.toml."
            }
        }
    }
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => {
                write!(f, "a document or record is over the limit of {} GiB", MAX_SIZE >> 30)
            }
            Self::AbsentLfsObject(_) => f.write_str("its Git LFS object is not in the local store"),
            Self::AbsentEarlierVersion => {
                f.write_str("the object of its earlier version is not in the local store")
            }
        }
    }
}

impl From<Error> for ReadError {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

impl From<Unread> for ReadError {
    fn from(unread: Unread) -> Self {
        Self::Unread(unread)
    }
}

/// Drops a byte order mark, and turns UTF-16 that has one into UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}
