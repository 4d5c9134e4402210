//! Reads the configuration and the files that it names, and validates them into a [`Policy`].

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bstr::BString;
use toml::Spanned;

use super::config::{Config, Frozen};
use super::{Allows, BASELINE_NAME, Overrides, Pin, Policy, Scope};
use crate::error::{ErrorKind, Result};
use crate::finding::{Code, Severity};
use crate::input::is_plain_toml;
use crate::rules::{ChangedFiles, RuleFile, RuleSet, require_known};
use crate::settings::{
    CONFIG_NAME, Files, NoFiles, Patterns, SettingsFile, Text, UnusedSetting, fixed_start,
    missing_file,
};

impl Policy {
    /// The built-in rules, with no configuration.
    pub fn built_in() -> Result<Self> {
        Self::read(&NoFiles, &Overrides::default())
    }

    pub(crate) fn read(files: &dyn Files, overrides: &Overrides) -> Result<Self> {
        let policy = Self::read_files(files, overrides)?;
        overrides.codes.names().try_for_each(|name| require_known(&policy.rules.codes, name))?;
        Ok(policy)
    }

    fn read_files(files: &dyn Files, overrides: &Overrides) -> Result<Self> {
        let file = config_file(files, overrides)?;
        let (config, inline_rules) = Config::parse(&file)?;
        let rule_files = rule_files(&file, &config.rules, files)?;
        let mut own_rules = rule_files.iter().map(RuleFile::parse).collect::<Result<Vec<_>>>()?;
        own_rules.push(inline_rules);
        let settings_files = rule_files.iter().chain([&file]).map(|file| file.path.clone());
        let scope = Scope {
            exclude: Patterns::new(&file, &config.exclude)?,
            include: Patterns::new(&file, &config.include)?,
            rule_patterns: Patterns::new(&file, &config.rules)?,
            settings_files: settings_files
                .chain([CONFIG_NAME.into(), BASELINE_NAME.into()])
                .collect(),
        };

        // A change to the settings must prove all of them valid.
        let keeps_settings =
            |paths: &&[BString]| !paths.iter().any(|path| scope.could_be_settings(path));
        let is_in_scope = |path: &[u8]| scope.contains(path);
        let changed = overrides.changed_paths.as_deref().filter(keeps_settings);
        let changed = changed.map(|paths| ChangedFiles { paths, is_in_scope: &is_in_scope });
        let mut rules =
            RuleSet::load(own_rules, &config.severity, &overrides.codes, files, changed)?;
        for name in config.severity.keys().chain(config.allow.iter().map(|allow| &allow.code)) {
            require_known(&rules.codes, name.get_ref())
                .map_err(|error| error.at(file.origin(name).cite("here")))?;
        }
        for (name, severity) in &config.severity {
            let is_unused = |code: &Arc<Code>| code.name == *name.get_ref() && !code.is_in_force;
            if *severity != Severity::Off && rules.codes.iter().any(is_unused) {
                let why = format!("`{}` stays off, as its rule has no `prefix`", name.get_ref());
                rules.unused_settings.push(UnusedSetting { why, origin: file.origin(name) });
            }
        }
        Ok(Self {
            allows: Allows::new(&file, config.allow, &mut rules.unused_settings)?,
            rules,
            scope,
            root: None,
            omits_excerpts: overrides.omits_excerpts,
            has_code_filter: !overrides.codes.is_empty(),
            pins: pins(&file, &config.frozen.map(Spanned::into_inner).unwrap_or_default())?,
            severities: config
                .severity
                .keys()
                .map(|name| (name.get_ref().clone(), file.origin(name)))
                .collect(),
        })
    }

    /// Reads the policy of a base. If its configuration is invalid, the built-in rules apply, with
    /// the pins that can still be read. So a change that repairs it can land, but cannot drop its
    /// pins.
    pub(crate) fn read_base(files: &dyn Files, overrides: &Overrides) -> Result<Self> {
        match Self::read_files(files, overrides) {
            Err(error) if error.kind() == ErrorKind::Config => {
                let pins = config_file(files, overrides)
                    .map(|file| Pin::salvage(&file))
                    .unwrap_or_default();
                // Of two pins on one path, the first stays.
                let pins = pins.into_iter().rev().map(|pin| (pin.path.clone(), pin)).collect();
                let defaults = Overrides { config: None, ..overrides.clone() };
                Ok(Self { pins, ..Self::read_files(&NoFiles, &defaults)? })
            }
            read => read,
        }
    }
}

fn config_file(files: &dyn Files, overrides: &Overrides) -> Result<Arc<SettingsFile>> {
    match &overrides.config {
        Some(file) => Ok(Arc::clone(file)),
        None => Ok(SettingsFile::new(
            CONFIG_NAME,
            &files.read(CONFIG_NAME.as_bytes())?.unwrap_or_default(),
        )),
    }
}

fn rule_files(
    config: &Arc<SettingsFile>,
    patterns: &[Text],
    files: &dyn Files,
) -> Result<Vec<Arc<SettingsFile>>> {
    let mut paths = BTreeSet::new();
    for pattern in patterns {
        let matcher = Patterns::new(config, [pattern])?;
        let mut matches = files.list(fixed_start(pattern.get_ref()).as_bytes())?;
        matches
            .retain(|path| matcher.is_match(path) && is_plain_toml(path) && *path != config.path);
        if matches.is_empty() {
            let cause = format!("no `.toml` file matches `{}`", pattern.get_ref());
            return Err(missing_file(&config.origin(pattern), cause));
        }
        paths.extend(matches);
    }
    let read = |path: BString| {
        let bytes = files.read(&path)?.unwrap_or_default();
        Ok(SettingsFile::new(path, &bytes))
    };
    paths.into_iter().map(read).collect()
}

fn pins(file: &Arc<SettingsFile>, entries: &[Frozen]) -> Result<BTreeMap<BString, Pin>> {
    let mut pins = BTreeMap::new();
    for frozen in entries {
        let pin = Pin::new(file, frozen)?;
        if let Some(earlier) = pins.insert(pin.path.clone(), pin) {
            let cause = format!("`{}` is pinned twice", earlier.path);
            return Err(file.origin(&frozen.path).error(cause, "Remove one of its entries."));
        }
    }
    Ok(pins)
}
