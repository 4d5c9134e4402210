//! Gathers rules into a [`RuleSet`]. Built-in files and users' files are loaded the same way.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use toml::Spanned;
use toml::de::DeTable;

use super::RuleSet;
use super::context::{ChangedFiles, Context, Defaults};
use super::kinds::{BUILT_IN, KINDS};
use super::registry::{CodeFilter, Registry};
use super::selection::Selections;
use crate::error::Result;
use crate::finding::Severity;
use crate::settings::{Files, SettingsFile, Text};

const DEFAULTS: &[u8] = include_bytes!("../../rules/defaults.toml");

/// The rules that one file declares, not yet validated.
pub struct RuleFile<'a> {
    file: &'a Arc<SettingsFile>,
    tables: DeTable<'a>,
}

impl<'a> RuleFile<'a> {
    pub fn parse(file: &'a Arc<SettingsFile>) -> Result<Self> {
        Ok(Self::parse_beside(file, &[])?.0)
    }

    /// Parses a file that may also have `other_keys`, and gives those back as a table.
    pub fn parse_beside(
        file: &'a Arc<SettingsFile>,
        other_keys: &[&str],
    ) -> Result<(Self, Spanned<DeTable<'a>>)> {
        let known = other_keys.iter().copied().chain(KINDS.iter().map(|kind| kind.key));
        let mut rest = file.table(&Vec::from_iter(known))?;
        let tables = KINDS.iter().filter_map(|kind| rest.get_mut().remove_entry(kind.key));
        Ok((Self { file, tables: tables.collect() }, rest))
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        let rules = self.tables.values().filter_map(|rules| rules.get_ref().as_array()).flatten();
        rules.filter_map(|rule| rule.get_ref().get("id")?.get_ref().as_str())
    }
}

impl RuleSet {
    pub fn load(
        own: Vec<RuleFile>,
        severities: &BTreeMap<Text, Severity>,
        filter: &CodeFilter,
        files: &dyn Files,
        changed: Option<ChangedFiles>,
    ) -> Result<Self> {
        let defaults: Defaults = SettingsFile::new("rules/defaults.toml", DEFAULTS).parse()?;
        let built_in =
            Vec::from_iter(BUILT_IN.iter().map(|(path, text)| SettingsFile::new(*path, text)));
        let mut all = built_in.iter().map(RuleFile::parse).collect::<Result<Vec<_>>>()?;
        let own_ids: HashSet<_> = own.iter().flat_map(RuleFile::ids).collect();
        all.retain(|rules| !rules.ids().any(|id| own_ids.contains(id)));
        let built_in_files = all.len();
        all.extend(own);
        let file_numbers: HashMap<String, usize> = (all.iter().enumerate())
            .flat_map(|(number, rules)| rules.ids().map(move |id| (id.to_owned(), number)))
            .collect();

        let mut context = Context {
            registry: Registry::new(&defaults.codes, severities, filter),
            defaults: &defaults,
            rules: Vec::new(),
            unused_settings: Vec::new(),
            is_built_in: true,
            files,
            changed,
            sources: HashSet::new(),
            unread_rules: HashSet::new(),
        };
        for kind in KINDS {
            for (number, RuleFile { file, tables }) in all.iter_mut().enumerate() {
                context.is_built_in = number < built_in_files;
                if let Some(written) = tables.remove(kind.key) {
                    (kind.load)(file, written, &mut context)?;
                }
            }
        }

        let Context { mut registry, rules, sources, unread_rules, unused_settings, .. } = context;
        // Rules load kind by kind, but people expect them listed file by file.
        registry.codes.sort_by_key(|code| file_numbers.get(code.rule()));
        Ok(Self {
            example: registry.code("docs", "example", &[])?,
            frozen_changed: registry.code("frozen", "changed", &[])?,
            loosened: registry.code("policy", "loosened", &[])?,
            ignored: registry.code("policy", "ignored", &[])?,
            unused: registry.code("policy", "unused", &[])?,
            unreadable: registry.code("input", "unreadable", &[])?,
            codes: registry.codes,
            selections: Selections::new(&rules),
            rules,
            sources,
            unread_rules,
            unused_settings,
        })
    }
}
