//! What a kind of rule needs while it turns its settings into rules.

use std::any::Any;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use bstr::BString;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::info::RuleInfo;
use super::registry::Registry;
use super::rule::Rule;
use super::source::Source;
use crate::error::Result;
use crate::finding::Code;
use crate::input::FileKind;
use crate::settings::{Files, Origin, SettingsFile, Text, UnusedSetting, missing_file, unrooted};

/// What a user writes to get a rule.
pub(super) trait RuleSettings: DeserializeOwned + JsonSchema {
    /// Validates the settings, and adds the rule to the context.
    fn load(self, file: &Arc<SettingsFile>, context: &mut Context) -> Result<()>;
}

impl<S: RuleSettings> RuleSettings for Vec<S> {
    fn load(self, file: &Arc<SettingsFile>, context: &mut Context) -> Result<()> {
        self.into_iter().try_for_each(|settings| settings.load(file, context))
    }
}

/// The content of `rules/defaults.toml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Defaults {
    pub describing_maps: Vec<String>,
    pub token_keys: Vec<String>,
    pub optional_row_keys: Vec<String>,
    pub codes: BTreeMap<String, Code>,
}

/// The files that a change adds, edits or deletes.
#[derive(Clone, Copy)]
pub struct ChangedFiles<'a> {
    pub paths: &'a [BString],
    pub is_in_scope: &'a dyn Fn(&[u8]) -> bool,
}

pub(super) struct Context<'a> {
    pub registry: Registry<'a>,
    pub defaults: &'a Defaults,
    /// The rules that have been loaded so far.
    pub rules: Vec<Box<dyn Rule>>,
    pub unused_settings: Vec<UnusedSetting>,
    /// The rule that is being loaded is a built-in one.
    pub is_built_in: bool,
    pub files: &'a dyn Files,
    /// Given if the rules will check only these files.
    pub changed: Option<ChangedFiles<'a>>,
    /// The paths that [`Context::read_source`] has read.
    pub sources: HashSet<BString>,
    /// The ids of the rules whose source was not needed.
    pub unread_rules: HashSet<String>,
}

impl Context<'_> {
    /// Starts a rule that applies to every file of data. This fails if the id is taken.
    pub fn info(&mut self, file: &Arc<SettingsFile>, id: &Text) -> Result<RuleInfo> {
        let origin = (!self.is_built_in).then(|| file.origin(id));
        Ok(RuleInfo { id: self.registry.claim_id(file, id)?, origin, ..RuleInfo::default() })
    }

    /// Whether the rule may have a file to check, or its source has changed and could be broken.
    pub fn needs_source(&self, info: &RuleInfo, source_path: &str) -> bool {
        let Some(ChangedFiles { paths, is_in_scope }) = self.changed else { return true };
        let is_checked = |path: &[u8]| info.reads(path, FileKind::of(path)) && is_in_scope(path);
        paths.iter().any(|path| path == source_path || is_checked(path))
    }

    /// Reads the file at `path`, which the `source` setting of a rule names.
    pub fn read_source(&mut self, setting: Origin, path: &str) -> Result<Source> {
        let path = unrooted(path);
        let missing = || missing_file(&setting, format!("there is no file `{path}`"));
        let bytes = self.files.read(path.as_bytes())?.ok_or_else(missing)?;
        self.sources.insert(path.into());
        Ok(Source::new(path, bytes, setting))
    }

    pub fn rules_of_kind<R: Rule>(&self) -> impl Iterator<Item = &R> {
        self.rules.iter().filter_map(|rule| rule.as_kind())
    }
}

/// The rule with this id, if it is of the kind `R`.
pub(super) fn find_mut<'a, R: Rule>(rules: &'a mut [Box<dyn Rule>], id: &str) -> Option<&'a mut R> {
    let rule = rules.iter_mut().find(|rule| rule.info().id == id)?;
    (&mut **rule as &mut dyn Any).downcast_mut()
}
