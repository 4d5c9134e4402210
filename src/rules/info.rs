//! What every retirement and vocabulary has: a name, an origin, and the files that it is for.

use std::sync::Arc;

use toml::Spanned;

use crate::error::Result;
use crate::settings::{Origin, Patterns, SettingsFile, Text};

#[derive(Debug)]
pub struct RuleInfo {
    pub id: String,
    pub about: Option<String>,
    /// Absent for a built-in rule.
    pub origin: Option<Origin>,
    /// As written, with any pointer.
    pub source: Option<String>,
    pub paths: Option<Paths>,
    pub in_code: bool,
}

#[derive(Debug)]
pub struct Paths {
    pub written: Vec<String>,
    pub origin: Origin,
    patterns: Patterns,
}

impl Paths {
    pub(super) fn new(file: &Arc<SettingsFile>, setting: &Spanned<Vec<Text>>) -> Result<Self> {
        let (patterns, origin) = (setting.get_ref(), file.origin(setting));
        if patterns.is_empty() {
            return Err(origin.error(
                "`paths` is empty, so the rule applies nowhere",
                "Remove it to check every file.",
            ));
        }
        let written = patterns.iter().map(|pattern| pattern.get_ref().clone()).collect();
        Ok(Self { written, origin, patterns: Patterns::new(file, patterns)? })
    }
}

impl RuleInfo {
    pub fn applies_to(&self, path: &[u8]) -> bool {
        self.paths.as_ref().is_none_or(|paths| paths.patterns.is_match(path))
    }
}
