//! Where a setting was written, so that errors and findings can point at it.

use std::fmt::Display;
use std::sync::Arc;

use bstr::BString;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::error::{Error, Result};
use crate::input::decode;
use crate::location::{Citation, Locator, Span};

/// A configuration file, a rule file or a rule's source.
#[derive(Debug)]
pub struct SettingsFile {
    pub path: BString,
    pub text: String,
}

impl SettingsFile {
    pub fn new(path: impl Into<BString>, bytes: &[u8]) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: decode(bytes).into_owned() })
    }

    pub fn parse<T: DeserializeOwned>(self: &Arc<Self>) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let remedy = "Correct this line. `driftgate schema` describes every key.";
            self.at(error.span().unwrap_or(0..0)).error(error.message(), remedy)
        })
    }

    pub fn at(self: &Arc<Self>, span: Span) -> Origin {
        Origin { file: Arc::clone(self), span }
    }

    pub fn origin<T>(self: &Arc<Self>, setting: &Spanned<T>) -> Origin {
        self.at(setting.span())
    }

    /// The setting's text, unless it is blank.
    pub fn non_blank<'a>(
        self: &Arc<Self>,
        key: &str,
        setting: &'a Spanned<String>,
    ) -> Result<&'a str> {
        if setting.get_ref().trim().is_empty() {
            return Err(self.origin(setting).error(format!("`{key}` is blank"), "Fill it in."));
        }
        Ok(setting.get_ref())
    }
}

#[derive(Debug, Clone)]
pub struct Origin {
    file: Arc<SettingsFile>,
    span: Span,
}

impl Origin {
    pub fn cite(&self, label: &str) -> Citation {
        let location = Locator::new(self.file.text.as_bytes()).locate(self.span.clone());
        Citation { path: self.file.path.clone(), location, label: label.to_owned() }
    }

    /// `path:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.path, self.cite("").location.line)
    }

    pub fn error(&self, cause: impl Display, remedy: impl Display) -> Error {
        Error::config(cause, remedy).at(self.cite("here"))
    }
}
