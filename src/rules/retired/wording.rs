//! What the findings of a retirement say.

use std::collections::BTreeMap;
use std::sync::Arc;

use bstr::BString;

use super::{Field, RetiredSettings};
use crate::error::Result;
use crate::finding::{Help, quote};
use crate::settings::{Day, SettingsFile, Text};

pub(super) struct Wording {
    help: Option<String>,
    message: Option<String>,
    /// Follows the field's name in the default message.
    value: String,
    /// Follows any message.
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
        let value =
            settings.value.as_ref().map(|value| format!(" with the value {}", value.get_ref()));
        Ok(Self {
            help: given("help", &settings.help)?,
            message: given("message", &settings.message)?,
            value: value.unwrap_or_default(),
            grace: grace.map(|day| format!(" (allowed through {})", day.date)).unwrap_or_default(),
        })
    }

    /// How the rule's codes name what is retired, and their help. Only a schema gives a default help.
    pub fn of_rule(
        &self,
        names: &BTreeMap<String, Option<String>>,
        schema: Option<&BString>,
    ) -> Option<(String, String)> {
        let Some(path) = schema else {
            return Some((
                format!("the retired key `{}`", names.keys().next()?),
                self.help.clone()?,
            ));
        };
        let default = || format!("Stop writing it. `{path}` marks it as deprecated.");
        Some((format!("a key that `{path}` deprecates"), self.help.clone().unwrap_or_else(default)))
    }

    pub fn of_field(&self, name: &str, description: Option<String>) -> Field {
        let default = || format!("{}{} is retired", quote(name.as_bytes()), self.value);
        let message = self.message.clone().unwrap_or_else(default) + &self.grace;
        let description = description.filter(|_| self.help.is_none());
        Field {
            message: message.into(),
            help: description.map(|text| Help::new(text.trim()).into()),
        }
    }
}
