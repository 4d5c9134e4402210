//! Where a setting was written, so that errors and findings can point at it.

use std::fmt::Display;
use std::sync::Arc;

use bstr::BString;
use serde::Deserializer;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::DeTable;

use crate::error::{Error, Result};
use crate::input::decode;
use crate::location::{Citation, Locator, Span};

const CORRECT_LINE: &str = "Correct this line. `driftgate schema` describes every key.";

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
        toml::from_str(&self.text).map_err(|error| self.toml_error(&error))
    }

    /// The file's top table, which may have no keys but the known ones.
    pub fn table<'a>(self: &'a Arc<Self>, known_keys: &[&str]) -> Result<Spanned<DeTable<'a>>> {
        let table = DeTable::parse(&self.text).map_err(|error| self.toml_error(&error))?;
        match table.get_ref().keys().find(|key| !known_keys.contains(&key.get_ref().as_ref())) {
            Some(key) => {
                let known = known_keys.join("`, `");
                let cause = format!("unknown field `{}`, expected one of `{known}`", key.get_ref());
                Err(self.origin(key).error(cause, CORRECT_LINE))
            }
            None => Ok(table),
        }
    }

    /// Reads a part of [`SettingsFile::table`].
    pub fn deserialize<'a, T: DeserializeOwned>(
        self: &Arc<Self>,
        part: impl Deserializer<'a, Error = toml::de::Error>,
    ) -> Result<T> {
        T::deserialize(part).map_err(|error| self.toml_error(&error))
    }

    fn toml_error(self: &Arc<Self>, error: &toml::de::Error) -> Error {
        self.at(error.span().unwrap_or(0..0)).error(error.message(), CORRECT_LINE)
    }

    pub fn at(self: &Arc<Self>, span: Span) -> Origin {
        Origin { file: Arc::clone(self), span }
    }

    pub fn origin<T>(self: &Arc<Self>, setting: &Spanned<T>) -> Origin {
        self.at(setting.span())
    }

    /// The setting's text. It is an error if that is blank.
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

/// The place in a file where a setting was written.
#[derive(Debug, Clone)]
pub struct Origin {
    file: Arc<SettingsFile>,
    span: Span,
}

impl Origin {
    pub fn cite(&self, label: &str) -> Citation {
        let location = Locator::new(self.file.text.as_bytes()).locate(self.span.clone());
        Citation {
            path: self.file.path.clone(),
            span: self.span.clone(),
            location,
            label: label.to_owned(),
        }
    }

    /// The place as `path:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.path, self.cite("").location.line)
    }

    pub fn error(&self, cause: impl Display, remedy: impl Display) -> Error {
        Error::config(cause, remedy).at(self.cite("here"))
    }
}
