//! The members of a vocabulary, and what a new one must be like.

use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

use super::Vocabulary;
use super::settings::Meaning;
use super::source::{SourcedMembers, SourcedToken};
use crate::error::Result;
use crate::finding::Help;
use crate::settings::{Origin, UnusedSetting};

#[derive(Debug, Clone)]
pub struct Token {
    pub name: String,
    /// Its parts are empty where the rule gave only a name.
    pub meaning: Meaning,
    pub origin: Origin,
    /// It was added under `[extend]`.
    pub(super) is_extension: bool,
    /// The help that all misspellings of this token share.
    pub(super) help: OnceLock<Arc<Help>>,
}

impl Token {
    pub(super) fn new(name: String, meaning: Meaning, origin: Origin) -> Self {
        Self { name, meaning, origin, is_extension: false, help: OnceLock::new() }
    }

    /// Keeps prose from being declared as a token.
    pub(super) fn require_one_word(&self) -> Result<()> {
        if !self.name.contains(char::is_whitespace) {
            return Ok(());
        }
        let remedy = "Make it one word, with `_` between its parts. Prose goes in `summary`.";
        Err(self.origin.error(format!("the token `{}` has white space", self.name), remedy))
    }
}

impl Vocabulary {
    pub fn member(&self, text: &[u8]) -> Option<&Token> {
        self.positions.get(text).map(|position| &self.tokens[*position])
    }

    /// Adds the tokens that have the prefix and are not members yet. If the source has no token
    /// with the prefix, this gives a note that says so.
    pub(super) fn add_sourced(&mut self, source: SourcedMembers) -> Result<Option<UnusedSetting>> {
        let SourcedMembers { path, setting, mut tokens, why_empty } = source;
        self.source_files.push(path);
        let why = if tokens.is_empty() {
            why_empty
        } else {
            format!("the source has no token that starts with `{}`", self.prefix().as_bstr())
        };
        tokens.retain(|sourced| sourced.token.name.as_bytes().starts_with(self.prefix()));
        let note = tokens.is_empty().then_some(UnusedSetting { why, origin: setting });
        for SourcedToken { mut token, implied_category } in tokens {
            if let Some(implied) = implied_category
                && !self.takes_category(&token.meaning.category)
            {
                token.meaning.category = implied;
            }
            if self.member(token.name.as_bytes()).is_none() {
                self.add(token)?;
            }
        }
        Ok(note)
    }

    /// Adds a token that must come with its whole meaning.
    pub(super) fn add_row(&mut self, token: Token) -> Result<()> {
        let Token { name, meaning: Meaning { category, summary, fix }, origin, .. } = &token;
        let has_blank = [category, summary, fix].iter().any(|text| text.trim().is_empty());
        if has_blank || summary.trim().contains('\n') {
            let remedy = "Give it a `category`, a one-line `summary` and a `fix`.";
            return Err(origin.error(format!("the row of `{name}` is incomplete"), remedy));
        }
        self.add(token)
    }

    pub(super) fn add(&mut self, token: Token) -> Result<()> {
        let Token { name, meaning: Meaning { category, .. }, origin, .. } = &token;
        if !name.as_bytes().starts_with(self.prefix()) {
            let cause = format!("`{name}` does not start with `{}`", self.prefix().as_bstr());
            let remedy = "Rename the token, or change the vocabulary's `prefix`.";
            return Err(origin.error(cause, remedy));
        }
        // With no prefix, the members are another format's values, such as `in progress`.
        if self.prefix.is_some() {
            token.require_one_word()?;
        }
        if !self.takes_category(category) {
            let known: Vec<_> = self.categories.keys().map(String::as_str).collect();
            let cause = format!("`{category}` is not a category of `{}`", self.info.id);
            return Err(origin.error(cause, format!("Use one of: {}.", known.join(", "))));
        }
        if self.member(name.as_bytes()).is_some() {
            let cause = format!("`{name}` is already a member");
            return Err(origin.error(cause, "Declare each token once."));
        }
        self.insert(token);
        Ok(())
    }

    /// Adds a token unchecked, or replaces the one of that name.
    pub(super) fn insert(&mut self, token: Token) {
        let end = self.tokens.len();
        match *self.positions.entry(token.name.clone().into_bytes()).or_insert(end) {
            position if position == end => self.tokens.push(token),
            position => self.tokens[position] = token,
        }
        self.spellings.take();
    }

    fn takes_category(&self, category: &str) -> bool {
        category.is_empty() || self.categories.is_empty() || self.categories.contains_key(category)
    }
}
