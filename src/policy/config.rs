//! What `driftgate.toml` may say, before it is validated.
//!
//! The doc comments here become the descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use toml::Spanned;

use crate::error::Result;
use crate::finding::Severity;
use crate::rules::{KINDS, RuleFile};
use crate::settings::{SettingsFile, Text};

/// The configuration of driftgate: `driftgate.toml` at the root of a repository.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(title = "driftgate.toml", !default)]
pub struct Config {
    /// Patterns of files and folders to leave unchecked.
    #[schemars(with = "Option<Vec<String>>")]
    pub exclude: Vec<Text>,
    /// Patterns of files to check although they are of a kind that is skipped.
    #[schemars(with = "Option<Vec<String>>")]
    pub include: Vec<Text>,
    /// Patterns of TOML files that hold more rules.
    #[schemars(with = "Option<Vec<String>>")]
    pub rules: Vec<Text>,
    /// Severities, by code or by rule id.
    #[schemars(with = "Option<BTreeMap<String, Severity>>")]
    pub severity: BTreeMap<Text, Severity>,
    /// Findings to let through, by path and code.
    #[schemars(with = "Option<Vec<Allow>>")]
    pub allow: Vec<Allow>,
    /// Files that may not change, and whose findings are waived. `driftgate freeze` writes these.
    #[schemars(with = "Option<Vec<Frozen>>")]
    pub frozen: Option<Spanned<Vec<Frozen>>>,
}

impl Config {
    const KEYS: [&str; 6] = ["exclude", "include", "rules", "severity", "allow", "frozen"];

    /// The configuration, and the rules that are written in the same file.
    pub(super) fn parse(file: &Arc<SettingsFile>) -> Result<(Self, RuleFile<'_>)> {
        let (rules, rest) = RuleFile::parse_beside(file, &Self::KEYS)?;
        Ok((file.deserialize(toml::de::Deserializer::from(rest))?, rules))
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Allow {
    /// A pattern of files or folders.
    #[schemars(with = "String")]
    pub path: Text,
    /// A code, or a rule id for all of its codes.
    #[schemars(with = "String")]
    pub code: Text,
    /// Why these findings are acceptable.
    #[schemars(with = "String")]
    pub reason: Text,
    /// A date. The entry waives through that day (UTC).
    #[schemars(with = "Option<String>")]
    pub until: Option<Spanned<toml::Value>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Frozen {
    /// The file's path from the root. Not a pattern.
    #[schemars(with = "String")]
    pub path: Text,
    /// The SHA-256 of the content with LF line ends.
    #[schemars(with = "String")]
    pub sha256: Text,
    /// For a log: this many lines are pinned, and the file may grow.
    #[schemars(with = "Option<usize>")]
    pub lines: Option<Spanned<usize>>,
    /// Why the file is kept as it is.
    #[schemars(with = "String")]
    pub reason: Text,
}

/// In draft 7, which the TOML support of editors reads.
pub fn schema() -> serde_json::Value {
    let mut generator = SchemaSettings::draft07().into_generator();
    let kinds = Vec::from_iter(KINDS.iter().map(|kind| (kind, (kind.json_schema)(&mut generator))));
    let mut schema = generator.into_root_schema_for::<Config>().to_value();
    for (kind, mut rules) in kinds {
        rules.insert("description".to_owned(), kind.description.into());
        schema["properties"][kind.key] = rules.to_value();
    }
    schema
}
