//! Why a run could not reach a verdict: a cause, a remedy, and maybe a place.

use std::fmt::{self, Display};

use crate::location::Citation;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub struct Error {
    pub cause: String,
    pub remedy: String,
    /// Present exactly when the configuration is at fault.
    pub citation: Option<Box<Citation>>,
}

impl Error {
    pub fn new(cause: impl Display, remedy: impl Display) -> Self {
        Self { cause: cause.to_string(), remedy: remedy.to_string(), citation: None }
    }

    pub fn at(self, citation: Citation) -> Self {
        Self { citation: Some(Box::new(citation)), ..self }
    }

    /// A file operation failed. `action` reads like "read".
    pub fn io(action: &str, path: &std::path::Path, error: impl Display) -> Self {
        Self::new(
            format!("cannot {action} `{}`: {error}", path.display()),
            "Check the path and its permissions.",
        )
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}
