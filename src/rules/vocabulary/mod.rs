//! `[[vocabulary]]` rules: closed sets of tokens.

mod check;
mod code;
mod load;
mod rows;
mod settings;
mod source;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

pub(super) use self::check::{Check, State};
pub(super) use self::rows::{REASONS, Row};
use self::settings::Slot;
pub use self::settings::{Extensions, Meaning, VocabularySettings};
use super::words::plain_part;
use super::{RuleInfo, Violation};
use crate::digest::Digest;
use crate::finding::{Advice, Code};
use crate::location::Span;
use crate::settings::{Origin, edit_distance, nearest};

/// A string this many edits from a member is taken for a misspelling of it.
pub const MOST_EDITS: usize = 2;

#[derive(Debug, Clone)]
pub struct Token {
    pub name: String,
    /// Its parts are empty where the rule gave only a name.
    pub meaning: Meaning,
    pub origin: Origin,
    /// Shared by all the findings that have this token as their nearest member.
    advice: OnceLock<Arc<Advice>>,
}

impl Token {
    fn is_near(&self, text: &[u8]) -> bool {
        // One edit changes the length by at most the four bytes of a character.
        self.name.len().abs_diff(text.len()) <= 4 * MOST_EDITS
            && edit_distance(&self.name, &text.to_str_lossy()) <= MOST_EDITS
    }
}

#[derive(Debug)]
pub struct Vocabulary {
    pub info: RuleInfo,
    pub prefix: Option<String>,
    pub categories: BTreeMap<String, String>,
    pub tokens: Vec<Token>,
    positions: HashMap<Vec<u8>, usize, foldhash::fast::RandomState>,
    pub keys: Vec<String>,
    slots: Vec<Slot>,
    optional_row_keys: Vec<String>,
    unknown_token: Arc<Code>,
    wrong_category: Arc<Code>,
    bad_row: Arc<Code>,
    duplicate_token: Arc<Code>,
}

impl Vocabulary {
    /// The vocabulary that a text belongs to: of those whose prefix it has, the one that
    /// lists it, or else the one with the longest prefix.
    pub fn owning<'a>(
        vocabularies: impl IntoIterator<Item = &'a Self>,
        text: &[u8],
    ) -> Option<&'a Self> {
        let candidates = vocabularies.into_iter().filter(|vocabulary| vocabulary.has_prefix(text));
        candidates
            .max_by_key(|vocabulary| (vocabulary.member(text).is_some(), vocabulary.prefix().len()))
    }

    pub fn member(&self, text: &[u8]) -> Option<&Token> {
        self.positions.get(text).map(|position| &self.tokens[*position])
    }

    /// A sentence for each thing that is known of the token.
    pub fn describe(&self, token: &Token) -> Vec<String> {
        let Meaning { category, summary, fix } = &token.meaning;
        let mut sentences =
            vec![format!("{} is a token of the {} vocabulary.", token.name, self.info.id)];
        let sense =
            self.categories.get(category).map(|sense| format!(" {sense}")).unwrap_or_default();
        sentences.extend((!category.is_empty()).then(|| format!("Category: {category}.{sense}")));
        sentences.extend((!summary.is_empty()).then(|| format!("Fires when: {summary}")));
        sentences.extend((!fix.is_empty()).then(|| format!("Next step: {fix}")));
        sentences
    }

    /// Besides the prefix, the words that a file must hold to have a finding.
    pub(super) fn exact_words(&self) -> impl Iterator<Item = &str> {
        let keys = self
            .keys
            .iter()
            .filter(|_| self.prefix.is_none())
            .map(|key| key.trim_start_matches('*'));
        keys.chain(self.slots.iter().map(|slot| slot.when.value.as_str()))
    }

    /// In another letter case the prefix is an everyday word, as in `relay_id`, unless a member is
    /// near.
    pub(super) fn is_mentioned_in(&self, text: &[u8]) -> bool {
        let is_boundary =
            |byte: &u8| byte.is_ascii_whitespace() || br#""'\=.:,[]{}"#.contains(byte);
        self.prefix.as_ref().is_some_and(|prefix| text.contains_str(plain_part(prefix)))
            || text
                .split(is_boundary)
                .any(|word| self.has_prefix(word) && self.is_misspelling(word))
    }

    /// Empty if it has none.
    fn prefix(&self) -> &[u8] {
        self.prefix.as_deref().unwrap_or_default().as_bytes()
    }

    /// Letter case aside. With no prefix, no text can be told to be a token by its look.
    fn has_prefix(&self, text: &[u8]) -> bool {
        let prefix = self.prefix();
        !prefix.is_empty()
            && text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    }

    /// Documentation writes `RELAY_*` or `RELAY_<NAME>` for any token.
    fn is_placeholder(&self, text: &[u8]) -> bool {
        text == self.prefix()
            || text.find_byteset("*<{[$|").is_some()
            || ["...", "…"].iter().any(|dots| text.contains_str(dots))
    }

    pub fn is_token_key(&self, key: &[u8]) -> bool {
        self.keys.iter().any(|pattern| match pattern.strip_prefix('*') {
            Some(ending) => key.ends_with(ending.as_bytes()),
            None => key == pattern.as_bytes(),
        })
    }

    fn is_misspelling(&self, text: &[u8]) -> bool {
        self.tokens.iter().any(|token| token.is_near(text))
    }

    fn nearest(&self, text: &[u8]) -> Option<&Token> {
        let names = || self.tokens.iter().map(|token| token.name.as_str());
        let start: String = text.chars().take(64).collect();
        // A member followed by prose is many edits away, and plainly the one meant.
        let leading = names().filter(|name| start.starts_with(name)).max_by_key(|name| name.len());
        self.member(leading.or_else(|| nearest(&start, names()))?.as_bytes())
    }

    /// `described` is how the message names what stands at `span`.
    fn unknown(&self, span: Span, text: &[u8], described: &str, record: Digest) -> Violation {
        let message = format!("{described} is not a token of the {} vocabulary", self.info.id);
        let nearest = self.nearest(text);
        let correction = nearest
            .filter(|token| !text.is_empty() && token.is_near(text))
            .map(|token| Arc::new(token.name.clone()));
        let advice = nearest.map(|token| {
            let help =
                || format!("The nearest member is `{}`. {}", token.name, self.unknown_token.help);
            Arc::clone(token.advice.get_or_init(|| Advice::new(help())))
        });
        Violation {
            advice,
            correction,
            ..Violation::new(&self.unknown_token, span, text, record, message)
        }
    }
}
