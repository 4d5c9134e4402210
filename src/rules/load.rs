//! Gathers rules into a [`RuleSet`]. Built-in files and users' files take the same way in.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use bstr::BString;
use serde::Deserialize;
use toml::Spanned;

use super::RuleSet;
use super::info::{Paths, RuleInfo};
use super::loader::{Loader, LoaderSettings};
use super::registry::{CodeFilter, Registry};
use super::retired::{Retired, RetiredSettings};
use super::selection::Selections;
use super::source::Source;
use super::vocabulary::{Extensions, Vocabulary, VocabularySettings};
use crate::error::Result;
use crate::finding::{Code, Severity};
use crate::settings::{Files, Origin, SettingsFile, Text, UnusedSetting, missing_file, unrooted};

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
    pub loaders: Vec<Loader>,
    pub unused_settings: Vec<UnusedSetting>,
    is_built_in: bool,
    files: &'a dyn Files,
    sources: HashSet<BString>,
}

impl Context<'_> {
    /// Reads the file at `path`, which the `source` setting of a rule names.
    pub fn read_source(&mut self, setting: Origin, path: &str) -> Result<Source> {
        let path = unrooted(path);
        let missing = || missing_file(&setting, format!("there is no file `{path}`"));
        let bytes = self.files.read(path.as_bytes())?.ok_or_else(missing)?;
        self.sources.insert(path.into());
        Ok(Source { file: SettingsFile::new(path, &bytes), setting })
    }

    pub fn info(
        &mut self,
        file: &Arc<SettingsFile>,
        id: &Text,
        about: Option<String>,
        source: Option<&Text>,
        paths: Option<&Spanned<Vec<Text>>>,
        in_code: Option<&Spanned<bool>>,
    ) -> Result<RuleInfo> {
        Ok(RuleInfo {
            id: self.registry.claim_id(file, id)?,
            about,
            in_code: in_code.is_some_and(|flag| *flag.get_ref()),
            origin: (!self.is_built_in).then(|| file.origin(id)),
            source: source.map(|source| source.get_ref().clone()),
            paths: paths.map(|paths| Paths::new(file, paths)).transpose()?,
        })
    }
}

impl RuleFile {
    fn ids(&self) -> impl Iterator<Item = &Text> {
        let retired = self.retired.iter().map(|rule| &rule.id);
        retired
            .chain(self.vocabulary.iter().map(|rule| &rule.id))
            .chain(self.loader.iter().map(|rule| &rule.id))
    }
}

impl RuleSet {
    pub fn load(
        own: Vec<(Arc<SettingsFile>, RuleFile)>,
        severities: &BTreeMap<Text, Severity>,
        filter: &CodeFilter,
        files: &dyn Files,
    ) -> Result<Self> {
        let defaults: Defaults = SettingsFile::new(DEFAULTS.0, DEFAULTS.1).parse()?;
        let mut context = Context {
            registry: Registry::new(&defaults.codes, severities, filter),
            defaults: &defaults,
            loaders: Vec::new(),
            unused_settings: Vec::new(),
            is_built_in: true,
            files,
            sources: HashSet::new(),
        };
        // Each built-in file has one rule, which a user's rule with the same id replaces.
        let own_ids: HashSet<_> = own.iter().flat_map(|(_, rules)| rules.ids()).collect();
        let mut all = built_in()?;
        all.retain(|(_, rules)| !rules.ids().any(|id| own_ids.contains(id)));
        let built_in_files = all.len();
        all.extend(own);

        // Loaders come first, as a vocabulary may take in the tokens that one declares.
        for (file, rules) in &mut all {
            for settings in std::mem::take(&mut rules.loader) {
                context.loaders.push(Loader::new(file, settings, &mut context.registry)?);
            }
        }
        let loader_codes = context.registry.codes.len();
        let (mut retired, mut vocabularies) = (Vec::new(), Vec::new());
        let mut extensions = Vec::new();
        for (position, (file, rules)) in all.into_iter().enumerate() {
            context.is_built_in = position < built_in_files;
            for settings in rules.retired {
                retired.push(Retired::new(&file, settings, &mut context)?);
            }
            for settings in rules.vocabulary {
                vocabularies.push(Vocabulary::new(&file, settings, &vocabularies, &mut context)?);
            }
            extensions.push((file, rules.extend));
        }
        // Extensions come last, so that a file may extend a vocabulary of any other.
        for (file, tokens) in extensions {
            Vocabulary::extend(&mut vocabularies, &file, tokens)?;
        }

        let Context { mut registry, loaders, sources, unused_settings, .. } = context;
        registry.codes.rotate_left(loader_codes);
        Ok(Self {
            example: registry.code("docs", "example", &[])?,
            frozen_changed: registry.code("frozen", "changed", &[])?,
            loosened: registry.code("policy", "loosened", &[])?,
            ignored: registry.code("policy", "ignored", &[])?,
            unreadable: registry.code("input", "unreadable", &[])?,
            codes: registry.codes,
            retired,
            vocabularies,
            loaders,
            sources,
            unused_settings,
            selections: Selections::default(),
        })
    }
}

fn built_in() -> Result<Vec<(Arc<SettingsFile>, RuleFile)>> {
    let files = BUILT_IN.into_iter().map(|(path, bytes)| SettingsFile::new(path, bytes));
    files.map(|file| file.parse().map(|rules| (file, rules))).collect()
}
