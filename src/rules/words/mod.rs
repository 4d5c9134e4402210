//! The prefilter: text with none of the rules' words needs no parse.
//!
//! The search may stop at too much but never at too little, so it also stops at
//! each `\u` escape that could spell part of a word.

mod search;

use std::collections::BTreeSet;

use self::search::{Search, Word};
use super::retired::Retired;
use super::vocabulary::Vocabulary;

#[derive(Debug)]
pub struct Words {
    /// Absent where a word has no plain part, so that any byte may start it.
    search: Option<Search>,
}

impl Words {
    pub fn new<'a>(
        retired: impl Iterator<Item = &'a Retired>,
        vocabularies: impl Iterator<Item = &'a Vocabulary> + Clone,
    ) -> Self {
        let exact = exact_words(retired, vocabularies.clone()).map(Word::exact);
        let prefixes =
            vocabularies.filter_map(|rule| Some(Word::caseless(plain_part(rule.prefix.as_ref()?))));
        let mut words: Vec<_> = exact.chain(prefixes).collect();
        if words.iter().any(|word| word.text.is_empty()) {
            return Self::everywhere();
        }
        words.extend(escapes_of(&words));
        Self { search: Some(Search::new(words)) }
    }

    pub fn everywhere() -> Self {
        Self { search: None }
    }

    /// An offset inside the next text, from `start` on, that may spell a word.
    pub fn find(&self, text: &[u8], start: usize) -> Option<usize> {
        match &self.search {
            Some(search) => search.find(text, start),
            None => (start < text.len()).then_some(start),
        }
    }
}

/// The words that count only in their own letter case.
pub fn exact_words<'a>(
    retired: impl IntoIterator<Item = &'a Retired>,
    vocabularies: impl IntoIterator<Item = &'a Vocabulary>,
) -> impl Iterator<Item = &'a str> {
    let fields = retired.into_iter().flat_map(Retired::names);
    fields.chain(vocabularies.into_iter().flat_map(Vocabulary::exact_words)).map(plain_part)
}

/// The longest part of a word that only a numeric escape can disguise.
pub fn plain_part(word: &str) -> &str {
    let parts = word.split(|character: char| character <= ' ' || r#""'\/"#.contains(character));
    parts.max_by_key(|part| part.len()).unwrap_or(word)
}

/// The `\u` escape of each character of the words.
fn escapes_of(words: &[Word]) -> Vec<Word> {
    // An escape in captured output is itself text, and may be escaped again.
    let mut alphabet = r"\u0123456789abcdefABCDEF".to_owned();
    for word in words {
        let text = String::from_utf8_lossy(&word.text);
        alphabet += &text;
        if word.is_caseless {
            alphabet.extend([text.to_ascii_uppercase(), text.to_ascii_lowercase()]);
        }
    }
    let units: BTreeSet<_> = alphabet.encode_utf16().collect();
    units.into_iter().map(|unit| Word::caseless(&format!(r"\u{unit:04x}"))).collect()
}
