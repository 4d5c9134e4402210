//! Why reading a file stopped.

use std::{fmt, io};

use super::content::source_error;
use super::limits::{
    FREE_FILE_SIZE, FREE_INNER_SIZE, FREE_RECORD_SIZE, MOST_EMBEDDED_EXPANSION, MOST_EXPANSION,
    MOST_LAYERS,
};
use super::{MAX_SIZE, PointerOrEncrypted};
use crate::error::Error;
use crate::finding::Help;

#[derive(Debug, Clone)]
pub enum ReadError {
    /// The disk or the repository failed, so the run has no verdict.
    Fatal(Error),
    /// The file itself is at fault, which is a finding.
    Unread(Unread),
}

impl ReadError {
    /// Wraps it in an I/O error, so that it can pass through [`io::Read`].
    pub(super) fn into_io(self) -> io::Error {
        match self {
            Self::Fatal(error) => io::Error::other(error),
            Self::Unread(why) => io::Error::other(why),
        }
    }

    /// Unwraps the cause that a stream put into an I/O error.
    pub(super) fn of_io(error: io::Error) -> Self {
        error.downcast().map_or_else(|error| Self::Fatal(source_error(error)), Self::Unread)
    }
}

/// Why a file, or the rest of it, was not read.
#[derive(Debug, Clone)]
pub enum Unread {
    TooLarge,
    ExpandsTooFar,
    EmbeddedExpandsTooFar,
    TooManyLayers,
    UnknownCompression,
    /// A compressed stream is damaged. The decoder says how.
    Damaged(String),
    /// The file's real content is not available here.
    PointerOrEncrypted(PointerOrEncrypted),
    /// The version that this file replaces is not available, so nothing can be called old or new.
    AbsentEarlierVersion(PointerOrEncrypted),
}

impl Unread {
    /// The SHA-256 of the content, where a pointer gives it.
    pub fn sha256(&self) -> Option<[u8; 32]> {
        if let Self::PointerOrEncrypted(PointerOrEncrypted::Lfs(pointer)) = self {
            Some(pointer.sha256)
        } else {
            None
        }
    }

    pub fn help(&self) -> Help {
        or_exclude(match self {
            Self::TooLarge | Self::ExpandsTooFar => "Split it.",
            Self::EmbeddedExpandsTooFar => "Store the data in a file of its own.",
            Self::TooManyLayers => "Decompress it, and compress it only once.",
            Self::UnknownCompression => "Compress the original with gzip, zstd, xz or bzip2.",
            Self::Damaged(_) => "Compress it again from the original.",
            Self::PointerOrEncrypted(pointer) | Self::AbsentEarlierVersion(pointer) => {
                match pointer {
                    PointerOrEncrypted::Lfs(_) => {
                        "Install Git LFS, and run `git lfs fetch origin REV` for each revision \
                     being checked."
                    }
                    PointerOrEncrypted::Annex(_) => {
                        "Run `git annex get --branch REV` for each revision being checked."
                    }
                    PointerOrEncrypted::GitCrypt => "",
                }
            }
        })
    }
}

/// Adds the way out that every unreadable file has to the remedy for one.
pub fn or_exclude(remedy: &str) -> Help {
    let exclude =
        "To leave the file unchecked, list it under `exclude` in driftgate.toml, and do that";
    Help { remedy: remedy.to_owned(), do_first: Some(exclude.to_owned()) }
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
                 one document or record, {} MiB in inner layers of compression, or {} GiB in all",
                FREE_RECORD_SIZE >> 20,
                FREE_INNER_SIZE >> 20,
                FREE_FILE_SIZE >> 30
            ),
            Self::EmbeddedExpandsTooFar => write!(
                f,
                "embedded data expands past the limit of {MOST_EMBEDDED_EXPANSION} times its size"
            ),
            Self::TooManyLayers => {
                write!(f, "it has more than the limit of {MOST_LAYERS} layers of compression")
            }
            Self::UnknownCompression => {
                f.write_str("it is compressed, but does not start as gzip, zstd, xz or bzip2 do")
            }
            Self::Damaged(problem) => write!(f, "its compressed stream is damaged ({problem})"),
            Self::PointerOrEncrypted(PointerOrEncrypted::Lfs(_)) => {
                f.write_str("its Git LFS object is not in the local store, and was not fetched")
            }
            Self::PointerOrEncrypted(PointerOrEncrypted::Annex(_)) => {
                f.write_str("its content is not in the local annex")
            }
            Self::PointerOrEncrypted(PointerOrEncrypted::GitCrypt) => {
                f.write_str("it is encrypted by git-crypt")
            }
            Self::AbsentEarlierVersion(_) => {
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
