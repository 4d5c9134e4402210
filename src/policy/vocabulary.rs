//! A validated `[[vocabulary]]` rule: a closed set of tokens.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use bstr::ByteSlice;

use super::codes::Registry;
use super::origin::{Origin, PolicyFile};
use super::syntax::{self, Defaults, Meaning, Member, Row, Slot};
use crate::document::{Value, parse_markdown};
use crate::error::Result;
use crate::finding::Code;

/// How many edits from a member a string may be, and still be taken for a slip.
pub const NEAR: usize = 2;

#[derive(Debug)]
pub struct Token {
    pub name: String,
    /// Its parts are empty where the rule gave only a name.
    pub meaning: Meaning,
    pub origin: Origin,
}

#[derive(Debug)]
pub struct Vocabulary {
    pub id: String,
    pub prefix: String,
    pub about: Option<String>,
    pub categories: BTreeMap<String, String>,
    pub tokens: Vec<Token>,
    positions: HashMap<Vec<u8>, usize>,
    keys: Vec<String>,
    pub slots: Vec<Slot>,
    pub unknown_token: Arc<Code>,
    pub wrong_category: Arc<Code>,
    pub bad_row: Arc<Code>,
    pub duplicate_token: Arc<Code>,
}

impl Vocabulary {
    pub(super) fn new(
        file: &Arc<PolicyFile>,
        rule: syntax::Vocabulary,
        source: Option<&Arc<PolicyFile>>,
        defaults: &Defaults,
        registry: &mut Registry,
    ) -> Result<Self> {
        let id = registry.claim_id(file, &rule.id)?;
        let prefix = file.filled("prefix", &rule.prefix)?;
        let is_incomplete = |slot: &Slot| slot.path.is_empty() || slot.when.value.is_empty();
        if let Some(slot) = rule.slots.iter().find(|slot| is_incomplete(slot.get_ref())) {
            return Err(file
                .origin(slot)
                .error("a slot's `path` or `when` is empty", "Fill it in."));
        }
        let fills = [("{id}", id.as_str()), ("{prefix}", prefix)];
        let mut vocabulary = Self {
            unknown_token: registry.code(&id, "unknown-token", &fills)?,
            wrong_category: registry.code(&id, "wrong-category", &fills)?,
            bad_row: registry.code(&id, "bad-row", &fills)?,
            duplicate_token: registry.code(&id, "duplicate-token", &fills)?,
            id,
            prefix: prefix.to_owned(),
            about: rule.about,
            categories: rule.categories,
            tokens: Vec::new(),
            positions: HashMap::new(),
            keys: rule.keys.unwrap_or_else(|| defaults.token_keys.clone()),
            slots: rule.slots.into_iter().map(toml::Spanned::into_inner).collect(),
        };
        if let Some(source) = source {
            vocabulary.add_documented(source)?;
        }
        for member in rule.tokens {
            let origin = file.origin(&member);
            match member.into_inner() {
                Member::Name(name) => {
                    vocabulary.add(Token { name, meaning: Meaning::default(), origin })?
                }
                Member::Row(Row { token: name, category, summary, fix }) => {
                    vocabulary.add_full(Token {
                        name,
                        meaning: Meaning { category, summary, fix },
                        origin,
                    })?;
                }
            }
        }
        if vocabulary.tokens.is_empty() {
            return Err(file.origin(rule.source.as_ref().unwrap_or(&rule.id)).error(
                format!(
                    "the vocabulary `{}` has no token that starts with `{prefix}`",
                    vocabulary.id
                ),
                "List them in `tokens`, or name as `source` a Markdown file with a `Token` column.",
            ));
        }
        Ok(vocabulary)
    }

    /// A page may document other vocabularies too, and repeat a token in a later table.
    fn add_documented(&mut self, source: &Arc<PolicyFile>) -> Result<()> {
        let document = parse_markdown(&source.text, 1)
            .map_err(|error| source.at(error.span).error(error.problem, "Split the file."))?;
        for row in document.roots().flat_map(Value::items) {
            let cell = |key| {
                let text = row.get(key).and_then(Value::text).unwrap_or_default();
                text.to_str_lossy().into_owned()
            };
            let name = cell("token");
            if name.starts_with(&self.prefix) && self.member(name.as_bytes()).is_none() {
                let meaning = Meaning {
                    category: cell("category"),
                    summary: cell("summary"),
                    fix: cell("fix"),
                };
                self.add(Token { name, meaning, origin: source.at(row.span()) })?;
            }
        }
        Ok(())
    }

    pub(super) fn add_full(&mut self, token: Token) -> Result<()> {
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
        let Token { name, meaning: Meaning { category, .. }, origin } = &token;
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

    pub fn member(&self, text: &[u8]) -> Option<&Token> {
        self.positions.get(text).map(|position| &self.tokens[*position])
    }

    /// Letter case aside.
    pub fn has_prefix(&self, text: &[u8]) -> bool {
        text.get(..self.prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(self.prefix.as_bytes()))
    }

    pub fn is_token_key(&self, key: &[u8]) -> bool {
        self.keys.iter().any(|pattern| match pattern.strip_prefix('*') {
            Some(ending) => key.ends_with(ending.as_bytes()),
            None => key == pattern.as_bytes(),
        })
    }

    /// Whether the text is within two edits of a member, letter case aside.
    pub fn is_near(&self, text: &[u8]) -> bool {
        let length_is_near = |token: &&Token| token.name.len().abs_diff(text.len()) <= 4 * NEAR;
        let mut candidates = self.tokens.iter().filter(length_is_near);
        candidates.any(|token| super::edits(&token.name, &text.to_str_lossy()) <= NEAR)
    }

    pub fn nearest(&self, text: &[u8]) -> &str {
        let names = || self.tokens.iter().map(|token| token.name.as_str());
        let start: String = text.chars().take(64).collect();
        // A member followed by prose is many edits away, and plainly the one meant.
        let leading = names().filter(|name| start.starts_with(name)).max_by_key(|name| name.len());
        leading.or_else(|| super::nearest(&start, names())).unwrap_or_default()
    }
}
