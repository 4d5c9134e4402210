//! Validates a `[[vocabulary]]` table, and gathers its members.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use toml::Spanned;

use super::settings::{Extensions, Meaning, RowSettings, Slot, TokenSettings, VocabularySettings};
use super::source::{self, Members};
use super::{Token, Vocabulary};
use crate::error::Result;
use crate::rules::RuleSet;
use crate::rules::context::{Context, RuleSettings, find_mut};
use crate::rules::info::{Paths, RuleInfo};
use crate::rules::registry::Standing;
use crate::settings::{Origin, SettingsFile, Text, UnusedSetting};

impl Token {
    pub(super) fn new(name: String, meaning: Meaning, origin: Origin) -> Self {
        Self { name, meaning, origin, help: OnceLock::new() }
    }
}

impl RuleSettings for VocabularySettings {
    fn load(self, file: &Arc<SettingsFile>, context: &mut Context) -> Result<()> {
        let rule = Vocabulary::new(file, self, context)?;
        context.rules.push(Box::new(rule));
        Ok(())
    }
}

impl RuleSettings for Extensions {
    fn load(self, file: &Arc<SettingsFile>, context: &mut Context) -> Result<()> {
        for (id, tokens) in self.0 {
            let Some(vocabulary) = find_mut::<Vocabulary>(&mut context.rules, id.get_ref()) else {
                let cause = format!("there is no vocabulary `{}` to extend", id.get_ref());
                return Err(file.origin(&id).error(cause, "`driftgate rules` lists the ids."));
            };
            for (name, meaning) in tokens {
                let origin = file.origin(&name);
                vocabulary.add_row(Token::new(name.into_inner(), meaning, origin))?;
            }
        }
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
            .map(|prefix| own_prefix(file, prefix, &info, context))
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
            let cause = "only a `prefix` tells a token in source code";
            return Err(file
                .origin(flag)
                .error(cause, "Remove `in_code`, or give the tokens a prefix."));
        }
        // Only a prefix tells which rows are a vocabulary's.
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
            positions: HashMap::default(),
            spellings: OnceLock::new(),
            keys,
            is_hand_edited: settings.hand_edited,
            slots: complete_slots(file, settings.slots)?,
            optional_row_keys: context.defaults.optional_row_keys.clone(),
        };
        let mut lack = UnusedSetting {
            why: format!("the vocabulary `{}` has no member", id.get_ref()),
            origin: file.origin(id),
        };
        if let Some(source) = source {
            let members = source::read(source.get_ref(), file.origin(source), context)?;
            lack = UnusedSetting {
                why: vocabulary.add_sourced(members)?,
                origin: file.origin(source),
            };
            context.unused_settings.extend(vocabulary.tokens.is_empty().then(|| lack.clone()));
        }
        for member in settings.tokens {
            vocabulary.add_listed(file, member)?;
        }
        if vocabulary.tokens.is_empty() {
            let remedy = "List the members in `tokens`. Or name as `source` a Markdown table, \
                a file with a `reasons` table, or `FILE#/pointer` to a list in JSON, YAML or \
                TOML.";
            return Err(lack.origin.error(lack.why, remedy));
        }
        Ok(vocabulary)
    }

    /// Gives each vocabulary the members that it has in a later version of the rules.
    pub fn adopt_later_members(earlier: &mut RuleSet, later: &RuleSet) {
        for later in later.rules.iter().filter_map(|rule| rule.as_kind::<Self>()) {
            if let Some(vocabulary) = find_mut::<Self>(&mut earlier.rules, &later.info.id) {
                vocabulary.adopt_members(later);
            }
        }
    }

    fn adopt_members(&mut self, later: &Self) {
        let prefix = self.prefix.clone().unwrap_or_default();
        for token in later.tokens.iter().filter(|token| token.name.starts_with(&prefix)) {
            let position =
                *self.positions.entry(token.name.clone().into_bytes()).or_insert(self.tokens.len());
            match self.tokens.get_mut(position) {
                Some(earlier) => *earlier = token.clone(),
                None => self.tokens.push(token.clone()),
            }
        }
    }

    /// A source may have other vocabularies too, and repeat a token. This returns what to say if
    /// it gave no member.
    fn add_sourced(&mut self, Members { tokens, lack }: Members) -> Result<String> {
        let has_others = !tokens.is_empty();
        for token in tokens {
            if token.name.as_bytes().starts_with(self.prefix())
                && self.member(token.name.as_bytes()).is_none()
            {
                self.add(token)?;
            }
        }
        Ok(if has_others {
            format!("the source has no token that starts with `{}`", self.prefix().as_bstr())
        } else {
            lack
        })
    }

    fn add_listed(
        &mut self,
        file: &Arc<SettingsFile>,
        member: Spanned<TokenSettings>,
    ) -> Result<()> {
        let origin = file.origin(&member);
        match member.into_inner() {
            TokenSettings::Name(name) => self.add(Token::new(name, Meaning::default(), origin)),
            TokenSettings::Row(RowSettings { token, category, summary, fix }) => {
                self.add_row(Token::new(token, Meaning { category, summary, fix }, origin))
            }
        }
    }

    /// Adds a token that must come with its whole meaning.
    fn add_row(&mut self, token: Token) -> Result<()> {
        let Meaning { category, summary, fix } = &token.meaning;
        if [category, summary, fix].iter().any(|text| text.trim().is_empty())
            || summary.trim().contains('\n')
        {
            let remedy = "Give it a `category`, a one-line `summary` and a `fix`.";
            return Err(token
                .origin
                .error(format!("the row of `{}` is incomplete", token.name), remedy));
        }
        self.add(token)
    }

    fn add(&mut self, token: Token) -> Result<()> {
        let Token { name, meaning: Meaning { category, .. }, origin, .. } = &token;
        if !name.as_bytes().starts_with(self.prefix()) {
            let cause = format!("`{name}` does not start with `{}`", self.prefix().as_bstr());
            return Err(
                origin.error(cause, "Rename the token, or change the vocabulary's `prefix`.")
            );
        }
        // With no prefix, the members are another format's values, such as `in progress`.
        if self.prefix.is_some() && name.contains(char::is_whitespace) {
            let remedy = "Make it one word, with `_` between its parts. Prose goes in `summary`.";
            return Err(origin.error(format!("the token `{name}` has white space"), remedy));
        }
        if !category.is_empty()
            && !self.categories.is_empty()
            && !self.categories.contains_key(category)
        {
            let known: Vec<_> = self.categories.keys().map(String::as_str).collect();
            let cause = format!("`{category}` is not a category of `{}`", self.info.id);
            return Err(origin.error(cause, format!("Use one of: {}.", known.join(", "))));
        }
        if self.positions.insert(name.clone().into_bytes(), self.tokens.len()).is_some() {
            return Err(
                origin.error(format!("`{name}` is already a member"), "Declare each token once.")
            );
        }
        self.tokens.push(token);
        Ok(())
    }
}

/// Two vocabularies may share a prefix only if each has its own `paths`.
fn own_prefix<'a>(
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
    let is_incomplete = |slot: &Slot| slot.path.is_empty() || slot.when.value.is_empty();
    if let Some(slot) = slots.iter().find(|slot| is_incomplete(slot.get_ref())) {
        return Err(file.origin(slot).error("a slot's `path` or `when` is empty", "Fill it in."));
    }
    Ok(slots.into_iter().map(Spanned::into_inner).collect())
}
