//! Reads the configuration and the files that it names, and validates them into a [`Policy`].

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use bstr::BString;

use super::codes::Registry;
use super::origin::PolicyFile;
use super::patterns::{Patterns, fixed_start, unrooted};
use super::syntax::{Config, Defaults, Extensions, OnlyPins, RuleFile, Text};
use super::{CONFIG_NAME, Loader, Pin, Policy, Retired, Token, Vocabulary, Words};
use crate::document::{Format, Omissions};
use crate::error::{Error, Result};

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

/// The disk, the index or a commit, as far as loading a policy needs them.
pub trait Files {
    fn read(&self, path: &[u8]) -> Result<Option<Vec<u8>>>;
    /// The file at `start`, or all files below it. The root is the empty path.
    fn list(&self, start: &[u8]) -> Result<Vec<BString>>;
}

struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn list(&self, _: &[u8]) -> Result<Vec<BString>> {
        Ok(Vec::new())
    }
}

impl Policy {
    pub fn built_in() -> Result<Self> {
        Self::load(&NoFiles, None)
    }

    /// The built-in policy, with the pins that can still be read from an invalid configuration.
    pub fn only_pins_of(files: &dyn Files) -> Result<Self> {
        let bytes = files.read(CONFIG_NAME.as_bytes()).unwrap_or_default().unwrap_or_default();
        let file = PolicyFile::new(CONFIG_NAME, &bytes);
        let frozen = file.parse::<OnlyPins>().unwrap_or_default().frozen;
        let pins = frozen.iter().filter_map(|frozen| Pin::new(&file, frozen).ok());
        Ok(Self { pins: pins.map(|pin| (pin.path.clone(), pin)).collect(), ..Self::built_in()? })
    }

    /// `replacement` stands in for the `driftgate.toml` of `files`.
    pub fn load(files: &dyn Files, replacement: Option<&Arc<PolicyFile>>) -> Result<Self> {
        let file = match replacement {
            Some(file) => Arc::clone(file),
            None => PolicyFile::new(
                CONFIG_NAME,
                &files.read(CONFIG_NAME.as_bytes())?.unwrap_or_default(),
            ),
        };
        let config: Config = file.parse()?;
        let defaults: Defaults = PolicyFile::new(DEFAULTS.0, DEFAULTS.1).parse()?;
        let named = rule_files(&file, &config.rules, files)?;
        let mut not_artifacts: HashSet<_> = named.iter().map(|file| file.path.clone()).collect();
        not_artifacts.extend([file.path.clone(), CONFIG_NAME.into()]);

        let mut rules = Rules {
            registry: Registry::new(&defaults.codes, &config.severity),
            defaults: &defaults,
            files,
            retired: Vec::new(),
            vocabularies: Vec::new(),
            loaders: Vec::new(),
            extensions: Vec::new(),
            sources: HashSet::new(),
        };
        for rule_file in
            BUILT_IN.map(|(path, bytes)| PolicyFile::new(path, bytes)).iter().chain(&named)
        {
            rules.add(rule_file, rule_file.parse()?)?;
        }
        let Config { retired, vocabulary, loader, extend, .. } = config;
        rules.add(&file, RuleFile { retired, vocabulary, loader, extend })?;
        rules.apply_extensions()?;

        let Rules { mut registry, retired, vocabularies, loaders, sources, .. } = rules;
        let frozen_changed = registry.code("frozen", "changed", &[])?;
        let loosened = registry.code("policy", "loosened", &[])?;
        let unreadable = registry.code("input", "unreadable", &[])?;
        for name in config.severity.keys().chain(config.allow.iter().map(|allow| &allow.code)) {
            registry.require_known(&file, name)?;
        }
        for allow in &config.allow {
            file.filled("reason", &allow.reason)?;
        }
        let mut pins = BTreeMap::new();
        for frozen in config.frozen.iter().flat_map(toml::Spanned::get_ref) {
            let pin = Pin::new(&file, frozen)?;
            if let Some(earlier) = pins.insert(pin.path.clone(), pin) {
                let cause = format!("`{}` is pinned twice", earlier.path);
                return Err(file.origin(&frozen.path).error(cause, "Remove one of its entries."));
            }
        }
        Ok(Self {
            words: Words::new(&retired, &vocabularies),
            omissions: omissions(&retired),
            codes: registry.codes,
            frozen_changed,
            loosened,
            unreadable,
            retired,
            vocabularies,
            loaders,
            optional_row_keys: defaults.optional_row_keys,
            exclude: Patterns::new(&file, &config.exclude)?,
            include: Patterns::new(&file, &config.include)?,
            rule_patterns: Patterns::new(&file, &config.rules)?,
            allowed_paths: Patterns::new(&file, config.allow.iter().map(|allow| &allow.path))?,
            allows: config.allow,
            severities: config
                .severity
                .keys()
                .map(|name| (name.get_ref().clone(), file.origin(name)))
                .collect(),
            pins,
            not_artifacts,
            sources,
        })
    }
}

fn rule_files(
    config: &Arc<PolicyFile>,
    patterns: &[Text],
    files: &dyn Files,
) -> Result<Vec<Arc<PolicyFile>>> {
    let mut paths = BTreeSet::new();
    for pattern in patterns {
        let matcher = Patterns::new(config, [pattern])?;
        let mut matches = files.list(fixed_start(pattern.get_ref()).as_bytes())?;
        matches.retain(|path| {
            matcher.is_match(path) && Format::of(path) == Format::Toml && *path != config.path
        });
        if matches.is_empty() {
            return Err(missing(config, pattern, "no `.toml` file matches"));
        }
        paths.extend(matches);
    }
    paths
        .into_iter()
        .map(|path| Ok(PolicyFile::new(path.clone(), &files.read(&path)?.unwrap_or_default())))
        .collect()
}

fn missing(file: &Arc<PolicyFile>, path: &Text, cause: &str) -> Error {
    file.origin(path).error(
        format!("{cause} `{}`", path.get_ref()),
        "Correct the path. Hooks, gates and audits read it from Git, so `git add` a new file.",
    )
}

fn omissions(retired: &[Retired]) -> Omissions {
    let keys = retired.iter().flat_map(|rule| rule.signatures.iter().chain([&rule.field]));
    let wrappers = retired.iter().flat_map(|rule| &rule.wrappers);
    Omissions {
        keys: keys.map(|key| key.as_bytes().to_vec()).collect(),
        keys_when_empty: wrappers.map(|key| key.as_bytes().to_vec()).collect(),
    }
}

/// The rules gathered so far. Built-in files and users' files take the same way in.
struct Rules<'a> {
    registry: Registry<'a>,
    defaults: &'a Defaults,
    files: &'a dyn Files,
    retired: Vec<Retired>,
    vocabularies: Vec<Vocabulary>,
    loaders: Vec<Loader>,
    extensions: Vec<(Arc<PolicyFile>, Extensions)>,
    sources: HashSet<BString>,
}

impl Rules<'_> {
    fn add(&mut self, file: &Arc<PolicyFile>, rules: RuleFile) -> Result<()> {
        for rule in rules.retired {
            let field = rule.field.get_ref();
            if let Some(owner) = self.retired.iter().find(|owner| owner.field == *field) {
                let cause = format!("the rule `{}` already retires `{field}`", owner.id);
                return Err(file.origin(&rule.field).error(cause, "Remove one of the two rules."));
            }
            self.retired.push(Retired::new(file, rule, self.defaults, &mut self.registry)?);
        }
        for rule in rules.vocabulary {
            let source =
                rule.source.as_ref().map(|path| self.read_source(file, path)).transpose()?;
            let prefix = file.origin(&rule.prefix);
            let vocabulary =
                Vocabulary::new(file, rule, source.as_ref(), self.defaults, &mut self.registry)?;
            let shares_prefix =
                |owner: &&Vocabulary| owner.prefix.eq_ignore_ascii_case(&vocabulary.prefix);
            if let Some(Vocabulary { id, .. }) = self.vocabularies.iter().find(shares_prefix) {
                let remedy = format!("Add tokens to it with `[extend.{id}.TOKEN]`.");
                return Err(
                    prefix.error(format!("the vocabulary `{id}` already has this prefix"), remedy)
                );
            }
            self.vocabularies.push(vocabulary);
            self.sources.extend(source.map(|source| source.path.clone()));
        }
        for rule in rules.loader {
            self.loaders.push(Loader::new(file, rule, &mut self.registry)?);
        }
        self.extensions.push((Arc::clone(file), rules.extend));
        Ok(())
    }

    fn read_source(&self, file: &Arc<PolicyFile>, source: &Text) -> Result<Arc<PolicyFile>> {
        let path = unrooted(source.get_ref()).as_bytes();
        let bytes =
            self.files.read(path)?.ok_or_else(|| missing(file, source, "there is no file"))?;
        Ok(PolicyFile::new(path, &bytes))
    }

    /// Comes last, so that a file may extend a vocabulary of any other.
    fn apply_extensions(&mut self) -> Result<()> {
        for (file, extensions) in std::mem::take(&mut self.extensions) {
            for (id, tokens) in extensions {
                let Some(vocabulary) =
                    self.vocabularies.iter_mut().find(|rule| rule.id == *id.get_ref())
                else {
                    let cause = format!("there is no vocabulary `{}` to extend", id.get_ref());
                    return Err(file.origin(&id).error(cause, "`driftgate rules` lists the ids."));
                };
                for (name, meaning) in tokens {
                    vocabulary.add_full(Token {
                        origin: file.origin(&name),
                        name: name.into_inner(),
                        meaning,
                    })?;
                }
            }
        }
        Ok(())
    }
}
