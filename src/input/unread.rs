//! Why reading a file stopped.

use std::{fmt, io};

use super::content::source_error;
use super::decompress::{FREE_FILE_SIZE, FREE_RECORD_SIZE, MOST_EXPANSION};
use super::{LfsPointer, MAX_SIZE};
use crate::error::Error;

#[derive(Debug)]
pub enum ReadError {
    /// The disk or the repository failed, so the run has no verdict.
    Fatal(Error),
    /// The file itself is at fault, which is a finding.
    Unread(Unread),
}

impl ReadError {
    /// Takes back what a stream put into an I/O error.
    pub(super) fn of_io(error: io::Error) -> Self {
        error.downcast().map_or_else(|error| Self::Fatal(source_error(error)), Self::Unread)
    }
}

/// Why a file, or the rest of it, was not read.
#[derive(Debug)]
pub enum Unread {
    TooLarge,
    ExpandsTooFar,
    /// In the words of the decoder.
    Damaged(String),
    AbsentLfsObject(LfsPointer),
    /// What is new in a file cannot be told without the version that it replaces.
    AbsentEarlierVersion,
}

impl Unread {
    pub fn help(&self) -> &'static str {
        match self {
            Self::TooLarge | Self::ExpandsTooFar => {
                "Split it, or list it under `exclude` in driftgate.toml."
            }
            Self::Damaged(_) => {
                "Compress it again from the original, or list it under `exclude` in driftgate.toml."
            }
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
            Self::ExpandsTooFar => write!(
                f,
                "it expands past the limit of {MOST_EXPANSION} times its size, to over {} MiB in \
                 one document or record or {} GiB in all",
                FREE_RECORD_SIZE >> 20,
                FREE_FILE_SIZE >> 30
            ),
            Self::Damaged(problem) => write!(f, "its compressed stream is damaged ({problem})"),
            Self::AbsentLfsObject(_) => f.write_str("its Git LFS object is not in the local store"),
            Self::AbsentEarlierVersion => {
                f.write_str("the object of its earlier version is not in the local store")
            }
        }
    }
}

impl std::error::Error for Unread {}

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
