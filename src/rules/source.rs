//! The file that a rule's `source` names: a schema, or a list of tokens.

use std::sync::Arc;

use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};
use crate::input::{FileKind, Syntax};
use crate::settings::{Origin, SettingsFile};
use crate::syntax::{Document, SyntaxError, json, toml, yaml};

pub(super) struct Source {
    pub file: Arc<SettingsFile>,
    /// Where the `source` setting is written. Errors point there.
    pub setting: Origin,
}

/// Whether the path names a plain JSON, YAML or TOML file.
pub(super) fn holds_data(path: &[u8]) -> bool {
    FileKind::known(path).is_some_and(|kind| {
        kind.compression.is_none()
            && !kind.is_log()
            && matches!(kind.syntax, Syntax::Json | Syntax::Yaml | Syntax::Toml)
    })
}

/// Splits `FILE#FRAGMENT`, as a `source` or a `$ref` is written, and decodes the fragment.
pub(super) fn split_fragment(written: &str) -> (&str, Option<String>) {
    // A file's own path may have a `#` too, as in `c#/schema.json`.
    let is_all_path = |before: &str| {
        !before.is_empty() && !holds_data(before.as_bytes()) && holds_data(written.as_bytes())
    };
    match written.rsplit_once('#').filter(|(before, _)| !is_all_path(before)) {
        Some((path, rest)) => (path, Some(percent_decode_str(rest).decode_utf8_lossy().into())),
        None => (written, None),
    }
}

impl Source {
    pub fn new(path: &str, bytes: Vec<u8>, setting: Origin) -> Self {
        // A schema may be many megabytes long, so plain UTF-8 is kept without a copy.
        let file = match String::from_utf8(bytes) {
            Ok(text) if !text.starts_with('\u{feff}') => {
                Arc::new(SettingsFile { path: path.into(), text })
            }
            Ok(text) => SettingsFile::new(path, text.as_bytes()),
            Err(error) => SettingsFile::new(path, error.as_bytes()),
        };
        Self { file, setting }
    }

    pub fn parse(&self) -> Result<Document<'_>> {
        let SettingsFile { path, text } = &*self.file;
        if !holds_data(path) {
            let cause = format!("`{path}` is of a kind that cannot be read as this source");
            return Err(self.setting.error(cause, "Name a `.json`, `.yaml` or `.toml` file."));
        }
        let parsed = match FileKind::of(path).syntax {
            Syntax::Yaml => yaml::parse(text),
            Syntax::Toml => toml::parse(text),
            _ => json::parse(text.as_bytes()),
        };
        parsed.map_err(|error| self.unreadable(error))
    }

    /// Fails if reading the parsed source has passed the limit on YAML aliases, as some of its
    /// values were then left out. Call this once all that is needed has been read.
    pub fn check_aliases(&self, document: &Document) -> Result<()> {
        document.check_alias_limit().map_err(|error| self.unreadable(error))
    }

    fn unreadable(&self, SyntaxError { problem, span }: SyntaxError) -> Error {
        let setting = self.setting.place();
        let cause = format!("the source that {setting} names does not parse: {problem}");
        self.file.at(span).error(cause, "Repair it.")
    }
}
