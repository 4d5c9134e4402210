//! The prefilter: text that holds none of the rules' words needs no parse.
//!
//! The search may stop where there is no word, but must never pass one. So it also stops at each
//! `\u` escape that could spell a part of a word. `search` has the fast search itself.

mod search;

use std::collections::BTreeSet;

use self::search::Search;
pub use self::search::Word;

#[derive(Debug)]
pub struct Words {
    /// Absent if a word could be spelled with no fixed bytes at all. Then every byte is a stop.
    search: Option<Search>,
}

impl Words {
    pub fn new(mut words: Vec<Word>) -> Self {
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
    let escape = |unit: u16| Word { text: format!(r"\u{unit:04x}").into(), is_caseless: true };
    units.into_iter().map(escape).collect()
}
