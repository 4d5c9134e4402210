//! Validates a `[[vocabulary]]` table, and gathers its members.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use toml::Spanned;

use super::settings::{Meaning, RowSettings, Slot, TextOr, TokenSettings, VocabularySettings};
use super::source;
use super::{Token, Vocabulary};
use crate::error::Result;
use crate::rules::context::{Context, RuleSettings};
use crate::rules::info::{Paths, RuleInfo};
use crate::rules::registry::Standing;
use crate::settings::{SettingsFile, Text, UnusedSetting};

impl RuleSettings for VocabularySettings {
    fn load(self, file: &Arc<SettingsFile>, context: &mut Context) -> Result<()> {
        let rule = Vocabulary::new(file, self, context)?;
        context.rules.push(Box::new(rule));
        Ok(())
    }
}

impl Vocabulary {
    fn new(
        file: &Arc<SettingsFile>,
        settings: VocabularySettings,
        context: &mut Context,
    ) -> Result<Self> {
        let (id, source) = (&settings.id, &settings.source);
        let info = RuleInfo {
            about: settings.about,
            source: source.as_ref().map(|source| source.get_ref().clone()),
            paths: Paths::read(file, settings.paths.as_ref())?,
            in_code: settings.in_code.as_ref().is_some_and(|flag| *flag.get_ref()),
            ..context.info(file, id)?
        };
        let prefix = settings
            .prefix
            .as_ref()
            .map(|prefix| unclaimed_prefix(file, prefix, &info, context))
            .transpose()?;
        let default_keys =
            || prefix.map(|_| context.defaults.token_keys.clone()).unwrap_or_default();
        let keys = settings.keys.unwrap_or_else(default_keys);
        if prefix.is_none() && keys.is_empty() && settings.slots.is_empty() {
            let cause = "a vocabulary with no `prefix` needs `keys` or `slots`";
            return Err(file.origin(id).error(
                cause,
                "Name the keys that must hold a member, as in `keys = [\"status\"]`.",
            ));
        }
        if let Some(flag) = settings.in_code.as_ref().filter(|_| info.in_code && prefix.is_none()) {
            let cause =
                "with no `prefix`, a token cannot be told from other strings in source code";
            return Err(file
                .origin(flag)
                .error(cause, "Remove `in_code`, or give the tokens a prefix."));
        }
        // Without a prefix, a row of this vocabulary cannot be told from a row of any other.
        let for_rows = if prefix.is_some() { Standing::InForce } else { Standing::Unused };
        let fills = [("{id}", info.id.as_str()), ("{prefix}", prefix.unwrap_or(&info.id))];
        let mut code =
            |standing, check| context.registry.code_as(standing, &info.id, check, &fills);
        let mut vocabulary = Self {
            unknown_token: code(Standing::InForce, "unknown-token")?,
            wrong_category: code(for_rows, "wrong-category")?,
            bad_row: code(for_rows, "bad-row")?,
            duplicate_token: code(for_rows, "duplicate-token")?,
            info,
            prefix: prefix.map(String::from),
            categories: settings.categories,
            tokens: Vec::new(),
            source_files: Vec::new(),
            declared_misspellings: HashMap::new(),
            positions: HashMap::default(),
            spellings: OnceLock::new(),
            keys,
            is_hand_edited: settings.hand_edited,
            slots: complete_slots(file, settings.slots)?,
            optional_row_keys: context.defaults.optional_row_keys.clone(),
        };
        let mut empty_source = None;
        if let Some(source) = source {
            let members = source::read(source.get_ref(), file.origin(source), context)?;
            empty_source = vocabulary.add_sourced(members)?;
            context.unused_settings.extend(empty_source.clone());
        }
        for member in settings.tokens {
            vocabulary.add_listed(file, member)?;
        }
        if vocabulary.tokens.is_empty() {
            let remedy = "List the members in `tokens`. Or name as `source` a Markdown table, \
                a file with a `reasons` table, or `FILE#/pointer` to a list in JSON, YAML or \
                TOML.";
            let UnusedSetting { why, origin } = empty_source.unwrap_or_else(|| UnusedSetting {
                why: format!("the vocabulary `{}` has no member", id.get_ref()),
                origin: file.origin(id),
            });
            return Err(origin.error(why, remedy));
        }
        Ok(vocabulary)
    }

    fn add_listed(
        &mut self,
        file: &Arc<SettingsFile>,
        member: Spanned<TokenSettings>,
    ) -> Result<()> {
        let origin = file.origin(&member);
        match member.into_inner() {
            TextOr::Text(name) => self.add(Token::new(name, Meaning::default(), origin)),
            TextOr::Table(RowSettings { token, category, summary, fix }) => {
                self.add_row(Token::new(token, Meaning { category, summary, fix }, origin))
            }
        }
    }
}

/// Two vocabularies may share a prefix only if each has its own `paths`.
fn unclaimed_prefix<'a>(
    file: &Arc<SettingsFile>,
    setting: &'a Text,
    info: &RuleInfo,
    context: &Context,
) -> Result<&'a str> {
    let prefix = file.non_blank("prefix", setting)?;
    let clashes = |other: &&Vocabulary| {
        other.prefix().eq_ignore_ascii_case(prefix.as_bytes())
            && (info.paths.is_none() || other.info.paths.is_none())
    };
    let Some(Vocabulary { info: RuleInfo { id, .. }, .. }) = context.rules_of_kind().find(clashes)
    else {
        return Ok(prefix);
    };
    Err(file.origin(setting).error(
        format!("the vocabulary `{id}` already has this prefix"),
        format!(
            "Add tokens to it with `[extend.{id}.TOKEN]`. To replace a built-in one, take its id."
        ),
    ))
}

fn complete_slots(file: &Arc<SettingsFile>, slots: Vec<Spanned<Slot>>) -> Result<Vec<Slot>> {
    let is_incomplete = |slot: &Slot| {
        let markers = slot.when.value.as_slice();
        slot.path.is_empty() || markers.is_empty() || markers.iter().any(String::is_empty)
    };
    if let Some(slot) = slots.iter().find(|slot| is_incomplete(slot.get_ref())) {
        return Err(file.origin(slot).error("a slot's `path` or `when` is empty", "Fill it in."));
    }
    Ok(slots.into_iter().map(Spanned::into_inner).collect())
}
