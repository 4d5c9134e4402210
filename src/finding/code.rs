//! Kinds of finding, and how much they matter.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Help;

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It is not reported.
    Off,
    /// It is reported, and the run passes.
    Warning,
    /// It fails the run.
    Error,
}

impl Severity {
    /// The word for it in the configuration and in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Which commands add a code's findings to the baseline.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AcceptedBy {
    /// Both `init` and `accept` do, because old findings of this code are history.
    Init,
    /// Only `accept` does, because such a finding is more likely a mistake to fix.
    #[default]
    Accept,
    /// No command does.
    Nothing,
}

/// One kind of finding. Its wording comes from `rules/defaults.toml`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Code {
    /// The rule's id and the check, as in `relay/unknown-token`.
    #[serde(skip)]
    pub name: String,
    /// What the configuration, `--select` and `--ignore` ask for. The judge applies it.
    pub severity: Severity,
    /// The configuration turns it on, even if this run does not select it.
    #[serde(skip)]
    pub is_in_force: bool,
    #[serde(default)]
    pub accepted_by: AcceptedBy,
    /// One line on when it fires.
    pub summary: String,
    /// Exactly when it fires, for `explain` and for SARIF.
    pub detail: String,
    /// The words under the marked text.
    pub label: String,
    pub help: Help,
    /// How to keep such a finding on purpose, or empty. Only `explain` shows it, because a program
    /// that is blocked does whatever the help offers.
    #[serde(default)]
    pub way_out: String,
}

impl Code {
    /// Settings may name a code in full, or all of a rule's codes by the rule's id.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.rule() == name
    }

    /// The part of the name before the slash.
    pub fn rule(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    /// The part of the name after the slash.
    pub fn check(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }
}
