//! What the findings of a retirement say.

use std::sync::Arc;

use super::RetiredSettings;
use crate::error::Result;
use crate::finding::{Help, quote};
use crate::rules::info::list;
use crate::settings::{Day, SettingsFile, Text};

/// A schema may deprecate hundreds of names, so a sentence lists only this many.
pub(super) const MOST_LISTED: usize = 12;

#[derive(Debug)]
pub(super) struct Wording {
    help: Option<String>,
    message: Option<String>,
    /// Ends every message while the rule's deadline is still to come.
    grace: String,
}

impl Wording {
    pub fn new(
        file: &Arc<SettingsFile>,
        settings: &RetiredSettings,
        grace: Option<&Day>,
    ) -> Result<Self> {
        let given = |key, text: &Option<Text>| {
            text.as_ref().map(|text| file.non_blank(key, text).map(String::from)).transpose()
        };
        Ok(Self {
            help: given("help", &settings.help)?,
            message: given("message", &settings.message)?,
            grace: grace.map(|day| format!(" (allowed through {})", day.date)).unwrap_or_default(),
        })
    }

    /// How the summaries of the rule's codes refer to what is retired.
    pub fn subject(names: &[&String], schema_path: Option<&str>) -> String {
        match (schema_path, names) {
            (Some(path), _) => format!("a key that `{path}` deprecates"),
            (None, [name]) => format!("the retired key `{name}`"),
            (None, _) => format!("one of the retired keys {}", list(names, MOST_LISTED)),
        }
    }

    /// The help of the rule's codes. Only a rule with a schema has a default.
    pub fn rule_help(&self, schema_path: Option<&str>) -> Option<String> {
        let default = |path| format!("Stop writing it. `{path}` marks it as deprecated.");
        self.help.clone().or_else(|| schema_path.map(default))
    }

    /// `value` is given if the field is retired only with that value.
    pub fn message(&self, name: &str, value: Option<&str>) -> Arc<str> {
        let value = value.map(|value| format!(" with the value {value}")).unwrap_or_default();
        let default = || format!("{}{value} is retired", quote(name.as_bytes()));
        (self.message.clone().unwrap_or_else(default) + &self.grace).into()
    }

    /// A property's description is the help, unless the rule has its own.
    pub fn help_from(&self, description: Option<&str>) -> Option<Arc<Help>> {
        description.filter(|_| self.help.is_none()).map(|text| Help::new(text.trim()).into())
    }
}
