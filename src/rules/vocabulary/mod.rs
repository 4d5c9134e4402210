//! `[[vocabulary]]` rules: closed sets of tokens.
//!
//! - **Loading.** `settings` is what a user writes. `load` validates a rule, and `extend` adds to
//!   one. `source` and `enumeration` read tokens from another file, and `members` admits each
//!   token. `change` says how a vocabulary may grow without loosening the policy.
//! - **Checking.** `check` finds the strings that are meant as tokens. It calls `slots` for places
//!   that must hold one, and `rows` for tables of tokens. `code` checks strings in source code.
//!   `unknown` words the finding, and asks `spelling` for the member that was meant.
//!
//! `loader` is a kind of rule of its own, which checks the same rows as another program would read
//! them.

mod change;
mod check;
mod code;
mod enumeration;
mod extend;
mod load;
mod loader;
mod members;
mod row;
mod rows;
mod settings;
mod slots;
mod source;
mod spelling;
mod unknown;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use bstr::{BString, ByteSlice};

use self::check::VocabularyChecker;
pub use self::loader::LoaderSettings;
pub use self::members::Token;
pub use self::settings::{Extensions, VocabularySettings};
use self::settings::{Meaning, Slot};
use self::spelling::Spellings;
use super::info::{RuleInfo, list};
use super::rule::{FileContext, Rule};
use super::traversal::{Checker, violation_on};
use super::words::Word;
use crate::digest::Digest;
use crate::finding::{Code, Violation};
use crate::settings::Origin;
use crate::syntax::Value;
use crate::syntax::code::{Section, Site};

#[derive(Debug)]
pub struct Vocabulary {
    info: RuleInfo,
    pub prefix: Option<String>,
    pub categories: BTreeMap<String, String>,
    pub tokens: Vec<Token>,
    /// The position of each token in `tokens`, by its name.
    positions: HashMap<Vec<u8>, usize, foldhash::fast::RandomState>,
    /// Built when the first text that is no member needs it.
    spellings: OnceLock<Spellings>,
    /// The files that members were read from, under `[extend]` too.
    source_files: Vec<BString>,
    /// In the rules of a base, the misspellings that the change declares as members, and where.
    declared_misspellings: HashMap<Vec<u8>, Origin>,
    pub keys: Vec<String>,
    slots: Vec<Slot>,
    is_hand_edited: bool,
    optional_row_keys: Vec<String>,
    unknown_token: Arc<Code>,
    wrong_category: Arc<Code>,
    bad_row: Arc<Code>,
    duplicate_token: Arc<Code>,
}

impl Rule for Vocabulary {
    fn info(&self) -> &RuleInfo {
        &self.info
    }

    /// With no prefix, nothing marks a text as a token, so the search looks for the keys.
    fn words(&self) -> Vec<Word> {
        let keys = self.keys.iter().filter(|_| self.prefix.is_none());
        let keys = keys.map(|key| Word::exact(key.trim_start_matches('*')));
        let slots = self.slots.iter().flat_map(|slot| slot.when.value.as_slice());
        let slots = slots.map(|marker| Word::exact(marker));
        keys.chain(slots).chain(self.prefix.as_deref().map(Word::caseless)).collect()
    }

    fn checker<'a>(&'a self, file: FileContext<'a>) -> Box<dyn Checker + 'a> {
        Box::new(VocabularyChecker::new(self, file))
    }

    fn summary(&self) -> String {
        let what = match &self.prefix {
            Some(prefix) => format!("`{prefix}` tokens"),
            None if self.keys.is_empty() => "its slots".to_owned(),
            None => format!("the strings under {}", list(&self.keys, usize::MAX)),
        };
        format!("Limits {what} to a list of {}", self.tokens.len())
    }

    fn remarks(&self) -> Vec<String> {
        // The rule's own source comes first, and its description already names that.
        let of_extensions = self.source_files.iter().skip(usize::from(self.info.source.is_some()));
        of_extensions.map(|path| format!("Extended from `{path}`.")).collect()
    }

    fn names(&self) -> Vec<&str> {
        self.tokens.iter().map(|token| token.name.as_str()).collect()
    }

    /// The name may be a token or a category.
    fn explain(&self, name: &str) -> Vec<String> {
        if let Some(token) = self.member(name.as_bytes()) {
            return self.describe_token(token);
        }
        let is_asked_for = |token: &&Token| !name.is_empty() && token.meaning.category == name;
        self.tokens
            .iter()
            .filter(is_asked_for)
            .map(|token| self.describe_token(token).join(" "))
            .collect()
    }

    /// In another letter case the prefix is an everyday word, as in `relay_id`. So there it counts
    /// only in a misspelled member.
    fn is_mentioned_in(&self, text: &[u8]) -> bool {
        let is_boundary =
            |byte: &u8| byte.is_ascii_whitespace() || br#""'\=.:,[]{}"#.contains(byte);
        self.words().iter().any(|word| word.is_spelled_in(text))
            || text
                .split(is_boundary)
                .any(|word| self.has_prefix(word) && self.is_near_member(word))
    }

    fn looks_for_in_code(&self, file: FileContext, content: &[u8], section: Section) -> bool {
        section == Section::Strings && self.is_unknown_token(content) && self.owns(file, content)
    }

    fn check_code(&self, file: FileContext, site: &Site, text: &[u8]) -> Option<Violation> {
        let is_ours = site.is_string && self.owns(file, &text[site.content.clone()]);
        is_ours.then(|| self.unknown_in_code(site, text))?
    }
}

impl Vocabulary {
    /// The vocabulary that a text belongs to. Of those whose prefix it has, that is the one that
    /// lists it, or else the one with the longest prefix.
    fn owning<'a>(file: FileContext<'a>, text: &[u8]) -> Option<&'a Self> {
        let candidates = file.rules_of_kind::<Self>().filter(|rule| rule.has_prefix(text));
        candidates.max_by_key(|rule| (rule.member(text).is_some(), rule.prefix().len()))
    }

    fn owns(&self, file: FileContext, text: &[u8]) -> bool {
        self.has_prefix(text)
            && Self::owning(file, text).is_some_and(|owner| std::ptr::eq(owner, self))
    }

    /// A violation that marks a key or a value of the record with the digest `record`.
    fn violation(
        &self,
        marked: Value,
        code: &Arc<Code>,
        record: Digest,
        message: String,
    ) -> Violation {
        let found = violation_on(marked, code, record, message);
        if self.is_hand_edited {
            found.into_counted(&marked.text().unwrap_or_default())
        } else {
            found
        }
    }

    /// A sentence for each thing that is known of the token.
    pub fn describe_token(&self, token: &Token) -> Vec<String> {
        let Meaning { category, summary, fix } = &token.meaning;
        let mut sentences =
            vec![format!("{} is a token of the {} vocabulary.", token.name, self.info.id)];
        let sense =
            self.categories.get(category).map(|sense| format!(" {sense}")).unwrap_or_default();
        sentences.extend((!category.is_empty()).then(|| format!("Category: {category}.{sense}")));
        sentences.extend((!summary.is_empty()).then(|| format!("Meaning: {summary}")));
        sentences.extend((!fix.is_empty()).then(|| format!("Next step: {fix}")));
        sentences
    }

    /// The prefix, which is empty if the vocabulary has none.
    fn prefix(&self) -> &[u8] {
        self.prefix.as_deref().unwrap_or_default().as_bytes()
    }

    /// Ignores letter case and leading spaces. This is never true if there is no prefix.
    fn has_prefix(&self, text: &[u8]) -> bool {
        let prefix = self.prefix();
        let start = text.trim_start().get(..prefix.len());
        !prefix.is_empty() && start.is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    }

    /// Ignores leading spaces, but not letter case.
    fn has_exact_prefix(&self, text: &[u8]) -> bool {
        text.trim_start().starts_with(self.prefix())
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
}
