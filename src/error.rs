//! Why a run could not reach a verdict: a cause, a remedy, and maybe a place.

use std::fmt::{self, Display};
use std::path::Path;

use crate::location::Citation;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What is at fault when nothing could be checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The configuration, or a file that it names, is invalid.
    Config,
    /// A file or folder cannot be read or written.
    Io,
    /// The Git repository is absent, incomplete or damaged.
    Repository,
    /// The arguments or the environment ask for something that cannot be done.
    Usage,
}

/// A failure to reach a verdict. It displays as its cause.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    pub(crate) cause: String,
    pub(crate) remedy: String,
    pub(crate) citation: Option<Box<Citation>>,
}

impl Error {
    /// What is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What the user can do about it.
    pub fn remedy(&self) -> &str {
        &self.remedy
    }

    fn new(kind: ErrorKind, cause: impl Display, remedy: impl Display) -> Self {
        Self { kind, cause: cause.to_string(), remedy: remedy.to_string(), citation: None }
    }

    pub(crate) fn config(cause: impl Display, remedy: impl Display) -> Self {
        Self::new(ErrorKind::Config, cause, remedy)
    }

    pub(crate) fn repository(cause: impl Display, remedy: impl Display) -> Self {
        Self::new(ErrorKind::Repository, cause, remedy)
    }

    pub(crate) fn usage(cause: impl Display, remedy: impl Display) -> Self {
        Self::new(ErrorKind::Usage, cause, remedy)
    }

    /// A file operation failed. `action` is a verb, such as "read".
    pub(crate) fn io(action: &str, path: &Path, error: impl Display) -> Self {
        let cause = format!("cannot {action} `{}`: {error}", dunce::simplified(path).display());
        Self::new(ErrorKind::Io, cause, "Check the path and its permissions.")
    }

    pub(crate) fn at(self, citation: Citation) -> Self {
        Self { citation: Some(Box::new(citation)), ..self }
    }

    pub(crate) fn with_remedy(self, remedy: impl Display) -> Self {
        Self { remedy: remedy.to_string(), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}
