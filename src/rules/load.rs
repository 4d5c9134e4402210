//! Gathers rules into a [`RuleSet`]. Built-in files and users' files take the same way in.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use bstr::BString;
use serde::Deserialize;

use super::RuleSet;
use super::codes::Registry;
use super::loader::{Loader, LoaderSettings};
use super::retired::{Retired, RetiredSettings};
use super::vocabulary::{Extensions, Vocabulary, VocabularySettings};
use super::words::Words;
use crate::error::Result;
use crate::finding::{Code, Severity};
use crate::settings::{Files, SettingsFile, Text, missing_file, unrooted};

macro_rules! embedded {
    ($name:literal) => {
        (concat!("rules/", $name), include_bytes!(concat!("../../rules/", $name)))
    };
}

const DEFAULTS: (&str, &[u8]) = embedded!("defaults.toml");
const BUILT_IN: [(&str, &[u8]); 3] = [
    embedded!("protocol-action-packet.toml"),
    embedded!("relay.toml"),
    embedded!("dos-loader.toml"),
];

/// What a rule file may say.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RuleFile {
    pub retired: Vec<RetiredSettings>,
    pub vocabulary: Vec<VocabularySettings>,
    pub loader: Vec<LoaderSettings>,
    pub extend: Extensions,
}

/// `rules/defaults.toml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Defaults {
    pub describing_maps: Vec<String>,
    pub token_keys: Vec<String>,
    pub optional_row_keys: Vec<String>,
    codes: BTreeMap<String, Code>,
}

/// What a rule needs besides its own settings.
pub(super) struct Context<'a> {
    pub registry: Registry<'a>,
    pub defaults: &'a Defaults,
    files: &'a dyn Files,
    sources: HashSet<BString>,
}

impl Context<'_> {
    /// Reads the file at `path`, which the `source` setting of a rule names.
    pub fn read_source(
        &mut self,
        file: &Arc<SettingsFile>,
        source: &Text,
        path: &str,
    ) -> Result<Arc<SettingsFile>> {
        let path = unrooted(path);
        let missing = || missing_file(&file.origin(source), format!("there is no file `{path}`"));
        let bytes = self.files.read(path.as_bytes())?.ok_or_else(missing)?;
        self.sources.insert(path.into());
        Ok(SettingsFile::new(path, &bytes))
    }
}

impl RuleSet {
    pub fn load(
        own: Vec<(Arc<SettingsFile>, RuleFile)>,
        severities: &BTreeMap<Text, Severity>,
        files: &dyn Files,
    ) -> Result<Self> {
        let defaults: Defaults = SettingsFile::new(DEFAULTS.0, DEFAULTS.1).parse()?;
        let registry = Registry::new(&defaults.codes, severities);
        let mut context = Context { registry, defaults: &defaults, files, sources: HashSet::new() };

        let (mut retired, mut vocabularies, mut loaders) = (Vec::new(), Vec::new(), Vec::new());
        let mut extensions = Vec::new();
        for (file, rules) in built_in()?.into_iter().chain(own) {
            for settings in rules.retired {
                retired.push(Retired::new(&file, settings, &retired, &mut context)?);
            }
            for settings in rules.vocabulary {
                vocabularies.push(Vocabulary::new(&file, settings, &vocabularies, &mut context)?);
            }
            for settings in rules.loader {
                loaders.push(Loader::new(&file, settings, &mut context.registry)?);
            }
            extensions.push((file, rules.extend));
        }
        // Extensions come last, so that a file may extend a vocabulary of any other.
        for (file, tokens) in extensions {
            Vocabulary::extend(&mut vocabularies, &file, tokens)?;
        }

        let Context { mut registry, sources, .. } = context;
        Ok(Self {
            example: registry.code("docs", "example", &[])?,
            frozen_changed: registry.code("frozen", "changed", &[])?,
            loosened: registry.code("policy", "loosened", &[])?,
            unreadable: registry.code("input", "unreadable", &[])?,
            codes: registry.codes,
            words: Words::new(&retired, &vocabularies),
            retired,
            vocabularies,
            loaders,
            sources,
        })
    }
}

fn built_in() -> Result<Vec<(Arc<SettingsFile>, RuleFile)>> {
    let files = BUILT_IN.into_iter().map(|(path, bytes)| SettingsFile::new(path, bytes));
    files.map(|file| file.parse().map(|rules| (file, rules))).collect()
}
