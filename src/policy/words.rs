//! The words that the rules look for. Text without any needs no parse.
//!
//! The search may stop at too much but never at too little, so it also stops at
//! each `\u` escape that could spell part of a word.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{Captures, Regex};

use super::search::{Search, Word};
use super::{Retired, Vocabulary};
use crate::document::Format;

/// How many layers of escapes are undone in text that does not parse.
const ESCAPE_LAYERS: usize = 8;

#[derive(Debug)]
pub struct Words {
    exact: Vec<String>,
    /// Absent where a word has no plain part, so that any byte may start it.
    search: Option<Search>,
}

impl Words {
    pub(super) fn new(retired: &[Retired], vocabularies: &[Vocabulary]) -> Self {
        let fields = retired.iter().map(|rule| &rule.field);
        let markers = vocabularies.iter().flat_map(|rule| &rule.slots).map(|slot| &slot.when.value);
        let exact: Vec<_> = fields.chain(markers).map(|word| plain_part(word).to_owned()).collect();
        let prefixes: Vec<_> = vocabularies.iter().map(|rule| plain_part(&rule.prefix)).collect();

        // An escape in captured output is itself text, and may be escaped again.
        let letters = prefixes.concat();
        let alphabet = [
            &exact.concat(),
            &letters.to_ascii_uppercase(),
            &letters.to_ascii_lowercase(),
            r"\u0123456789abcdefABCDEF",
        ];
        let units: BTreeSet<_> = alphabet.iter().flat_map(|text| text.encode_utf16()).collect();
        let escapes = units.into_iter().map(|unit| format!(r"\u{unit:04x}"));

        let caseless =
            prefixes.into_iter().map(String::from).chain(escapes).map(|text| (text, true));
        let words = exact.iter().map(|text| (text.clone(), false)).chain(caseless);
        let words: Vec<_> =
            words.map(|(text, is_caseless)| Word { text: text.into(), is_caseless }).collect();
        let is_searchable = words.iter().all(|word| !word.text.is_empty());
        Self { exact, search: is_searchable.then(|| Search::new(words)) }
    }

    /// Stops at every byte, to show in tests that the search changes no finding.
    pub(super) fn stop_everywhere(&mut self) {
        self.search = None;
    }

    /// An offset inside the next stretch, from `start` on, that may spell a word.
    pub fn find(&self, text: &[u8], start: usize) -> Option<usize> {
        match &self.search {
            Some(search) => search.find(text, start),
            None => (start < text.len()).then_some(start),
        }
    }

    /// The stricter test for text that does not parse: it holds a word, however escaped.
    pub(super) fn are_in(&self, text: &[u8], format: Format, vocabularies: &[Vocabulary]) -> bool {
        let mut text = Cow::Borrowed(text);
        for _ in 0..ESCAPE_LAYERS {
            if self.exact.iter().any(|word| text.contains_str(word))
                || vocabularies.iter().any(|vocabulary| mentions(&text, vocabulary))
            {
                return true;
            }
            match undo_escapes(&text, format) {
                Cow::Borrowed(_) => return false,
                Cow::Owned(decoded) => text = decoded.into(),
            }
        }
        true
    }
}

/// The longest part of a word that JSON can only disguise with `\u`.
fn plain_part(word: &str) -> &str {
    let parts =
        word.split(|character: char| character.is_control() || r#""\/"#.contains(character));
    parts.max_by_key(|part| part.len()).unwrap_or(word)
}

/// In another letter case the prefix is an everyday word, as in `relay_id`, unless a member is near.
fn mentions(text: &[u8], vocabulary: &Vocabulary) -> bool {
    let is_boundary = |byte: &u8| byte.is_ascii_whitespace() || br#""'\=.:,[]{}"#.contains(byte);
    text.contains_str(plain_part(&vocabulary.prefix))
        || text
            .split(is_boundary)
            .any(|word| vocabulary.has_prefix(word) && vocabulary.is_near(word))
}

/// Undoes the format's numeric escapes, and TOML's escaped line ends.
fn undo_escapes(text: &[u8], format: Format) -> Cow<'_, [u8]> {
    type Pattern = LazyLock<Option<Regex>>;
    static JSON: Pattern = LazyLock::new(|| Regex::new(r"(?-u)(?:\\u[[:xdigit:]]{4})+").ok());
    static TOML: Pattern = LazyLock::new(|| {
        Regex::new(r"(?-u)\\(?:u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]{2}|[ \t\r]*\n\s*)")
            .ok()
    });
    let Some(escape) = (if format == Format::Toml { &*TOML } else { &*JSON }) else {
        return text.into();
    };
    escape.replace_all(text, |found: &Captures| {
        // A run of escapes is taken whole, as two of them may be one character.
        let points = found[0]
            .split_str("\\")
            .skip(1)
            .filter_map(|escape| u32::from_str_radix(&escape.get(1..)?.to_str_lossy(), 16).ok());
        let units = points.flat_map(|point| match char::from_u32(point) {
            Some(character) => character.encode_utf16(&mut [0; 2]).to_vec(),
            None => vec![u16::try_from(point).unwrap_or(0xFFFD)],
        });
        String::from_utf16_lossy(&Vec::from_iter(units))
    })
}
