//! Validates a `[[vocabulary]]` table, and gathers its members.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use toml::Spanned;

use super::settings::{Extensions, Meaning, Member, Row, Slot, VocabularySettings};
use super::{Token, Vocabulary};
use crate::error::Result;
use crate::rules::load::Context;
use crate::settings::{Origin, SettingsFile};
use crate::syntax::{Value, markdown};

impl Token {
    pub(super) fn new(name: String, meaning: Meaning, origin: Origin) -> Self {
        Self { name, meaning, origin, advice: OnceLock::new() }
    }
}

impl Vocabulary {
    pub(in crate::rules) fn new(
        file: &Arc<SettingsFile>,
        settings: VocabularySettings,
        others: &[Self],
        context: &mut Context,
    ) -> Result<Self> {
        let id = context.registry.claim_id(file, &settings.id)?;
        let prefix = file.non_blank("prefix", &settings.prefix)?;
        if let Some(Self { id, .. }) =
            others.iter().find(|other| other.prefix.eq_ignore_ascii_case(prefix))
        {
            return Err(file.origin(&settings.prefix).error(
                format!("the vocabulary `{id}` already has this prefix"),
                format!("Add tokens to it with `[extend.{id}.TOKEN]`."),
            ));
        }
        let fills = [("{id}", id.as_str()), ("{prefix}", prefix)];
        let mut vocabulary = Self {
            unknown_token: context.registry.code(&id, "unknown-token", &fills)?,
            wrong_category: context.registry.code(&id, "wrong-category", &fills)?,
            bad_row: context.registry.code(&id, "bad-row", &fills)?,
            duplicate_token: context.registry.code(&id, "duplicate-token", &fills)?,
            id,
            prefix: prefix.to_owned(),
            about: settings.about,
            categories: settings.categories,
            tokens: Vec::new(),
            positions: HashMap::default(),
            keys: settings.keys.unwrap_or_else(|| context.defaults.token_keys.clone()),
            slots: complete_slots(file, settings.slots)?,
            optional_row_keys: context.defaults.optional_row_keys.clone(),
        };
        if let Some(source) = &settings.source {
            vocabulary.add_documented(&context.read_source(file, source, source.get_ref())?)?;
        }
        for member in settings.tokens {
            vocabulary.add_listed(file, member)?;
        }
        if vocabulary.tokens.is_empty() {
            return Err(file.origin(settings.source.as_ref().unwrap_or(&settings.id)).error(
                format!(
                    "the vocabulary `{}` has no token that starts with `{prefix}`",
                    vocabulary.id
                ),
                "List them in `tokens`, or name as `source` a Markdown file with a `Token` column.",
            ));
        }
        Ok(vocabulary)
    }

    pub(in crate::rules) fn extend(
        vocabularies: &mut [Self],
        file: &Arc<SettingsFile>,
        extensions: Extensions,
    ) -> Result<()> {
        for (id, tokens) in extensions {
            let Some(vocabulary) = vocabularies.iter_mut().find(|rule| rule.id == *id.get_ref())
            else {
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

    /// Takes over the members of a later version of the same vocabulary, with their meanings there.
    pub fn adopt_members(&mut self, later: &Self) {
        for token in later.tokens.iter().filter(|token| token.name.starts_with(&self.prefix)) {
            let position =
                *self.positions.entry(token.name.clone().into_bytes()).or_insert(self.tokens.len());
            match self.tokens.get_mut(position) {
                Some(earlier) => *earlier = token.clone(),
                None => self.tokens.push(token.clone()),
            }
        }
    }

    /// A page may document other vocabularies too, and repeat a token in a later table.
    fn add_documented(&mut self, source: &Arc<SettingsFile>) -> Result<()> {
        let document = markdown::parse(&source.text, 1).tables;
        for row in document.roots().flat_map(Value::items) {
            let cell = |key| {
                row.get(key).and_then(Value::text).unwrap_or_default().to_str_lossy().into_owned()
            };
            let name = cell("token");
            if name.starts_with(&self.prefix) && self.member(name.as_bytes()).is_none() {
                let meaning = Meaning {
                    category: cell("category"),
                    summary: cell("summary"),
                    fix: cell("fix"),
                };
                self.add(Token::new(name, meaning, source.at(row.span())))?;
            }
        }
        Ok(())
    }

    fn add_listed(&mut self, file: &Arc<SettingsFile>, member: Spanned<Member>) -> Result<()> {
        let origin = file.origin(&member);
        match member.into_inner() {
            Member::Name(name) => self.add(Token::new(name, Meaning::default(), origin)),
            Member::Row(Row { token, category, summary, fix }) => {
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
        if !name.starts_with(&self.prefix) {
            let cause = format!("`{name}` does not start with `{}`", self.prefix);
            return Err(
                origin.error(cause, "Rename the token, or change the vocabulary's `prefix`.")
            );
        }
        if !category.is_empty()
            && !self.categories.is_empty()
            && !self.categories.contains_key(category)
        {
            let known: Vec<_> = self.categories.keys().map(String::as_str).collect();
            let cause = format!("`{category}` is not a category of `{}`", self.id);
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

fn complete_slots(file: &Arc<SettingsFile>, slots: Vec<Spanned<Slot>>) -> Result<Vec<Slot>> {
    let is_incomplete = |slot: &Slot| slot.path.is_empty() || slot.when.value.is_empty();
    if let Some(slot) = slots.iter().find(|slot| is_incomplete(slot.get_ref())) {
        return Err(file.origin(slot).error("a slot's `path` or `when` is empty", "Fill it in."));
    }
    Ok(slots.into_iter().map(Spanned::into_inner).collect())
}
