//! Finds any of a set of words at close to the speed of memory.
//!
//! SIMD search takes a pattern's first four bytes as its fingerprint, and those
//! of `protocol_…` and `relay_` start everyday words. So each word is searched
//! for by its rarest four bytes, and confirmed where they occur.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::packed;
use bstr::ByteSlice;

const FINGERPRINT: usize = 4;

#[derive(Debug, Clone)]
pub struct Word {
    pub(super) text: Vec<u8>,
    /// Matches in any ASCII letter case.
    pub(super) is_caseless: bool,
}

impl Word {
    /// Keeps the longest part of the word that has no space, quote or slash, as escapes can spell
    /// those in many ways.
    pub fn exact(word: &str) -> Self {
        let parts = word.split(|character: char| character <= ' ' || r#""'\/"#.contains(character));
        Self {
            text: parts.max_by_key(|part| part.len()).unwrap_or(word).into(),
            is_caseless: false,
        }
    }

    pub fn caseless(word: &str) -> Self {
        Self { is_caseless: true, ..Self::exact(word) }
    }

    /// Whether the text has the word in its own letter case, with no escapes.
    pub fn is_spelled_in(&self, text: &[u8]) -> bool {
        text.contains_str(&self.text)
    }

    /// Whether the word starts in the text `offset` bytes before `at`.
    fn is_at(&self, text: &[u8], at: usize, offset: usize) -> bool {
        let candidate =
            at.checked_sub(offset).and_then(|from| text.get(from..from + self.text.len()));
        candidate.is_some_and(|text| {
            text == self.text || self.is_caseless && text.eq_ignore_ascii_case(&self.text)
        })
    }
}

#[derive(Debug)]
pub(super) struct Search {
    /// The length of each needle, which is the part of a word that is searched for.
    length: usize,
    engine: Engine,
    /// For each needle's [`key`], the words that hold it, and at what offset.
    words_by_key: BTreeMap<u32, Vec<(Word, usize)>>,
}

#[derive(Debug)]
enum Engine {
    Simd(packed::Searcher),
    /// This is used for more needles than SIMD search takes. It says whether any needle has a
    /// given hash. No lookup depends on the one before, so it is much faster than an automaton.
    Table(Box<[bool; 1 << 16]>),
}

impl Search {
    /// No word may be empty. With none at all, it finds nothing.
    pub fn new(words: Vec<Word>) -> Self {
        let length = words.iter().map(|word| word.text.len()).fold(FINGERPRINT, usize::min);
        let mut words_by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut needles = BTreeSet::new();
        for word in words {
            let offset = rarest_window(&word.text, length);
            needles.extend(spellings(&word.text[offset..offset + length], word.is_caseless));
            words_by_key.entry(key(&word.text[offset..], length)).or_default().push((word, offset));
        }
        let engine = packed::Config::new().builder().extend(&needles).build().map(Engine::Simd);
        let engine = engine.unwrap_or_else(|| {
            let mut table = Box::new([false; 1 << 16]);
            words_by_key.keys().for_each(|key| table[hash(*key)] = true);
            Engine::Table(table)
        });
        Self { length, engine, words_by_key }
    }

    /// An offset inside the first word that lies at or after `start`, or inside one that overlaps
    /// it.
    pub fn find(&self, text: &[u8], mut start: usize) -> Option<usize> {
        loop {
            let at = self.next_needle(text, start)?;
            let candidates = self.words_by_key.get(&key(&text[at..], self.length));
            if candidates.into_iter().flatten().any(|(word, offset)| word.is_at(text, at, *offset))
            {
                return Some(at);
            }
            start = at + 1;
        }
    }

    fn next_needle(&self, text: &[u8], start: usize) -> Option<usize> {
        match &self.engine {
            Engine::Simd(searcher) => {
                Some(searcher.find_in(text, (start..text.len()).into())?.start())
            }
            Engine::Table(table) => {
                let mut windows = text[start..].array_windows();
                let found = windows.position(|window| table[hash(fold(*window, self.length))]);
                // The last few bytes fill no window, and may still hold a short needle.
                let last_bytes = (text.len() - start).saturating_sub(FINGERPRINT - 1);
                Some(start + found.unwrap_or(last_bytes)).filter(|at| *at < text.len())
            }
        }
    }
}

/// A number made from the first `length` bytes. It is the same in any letter case.
fn key(text: &[u8], length: usize) -> u32 {
    fold(std::array::from_fn(|at| text.get(at).copied().unwrap_or(0)), length)
}

fn fold(window: [u8; FINGERPRINT], length: usize) -> u32 {
    u32::from_le_bytes(window) & (0xDFDF_DFDF >> (8 * (FINGERPRINT - length)))
}

fn hash(key: u32) -> usize {
    (key.wrapping_mul(0x9E37_79B1) >> 16) as usize
}

/// The offset of the bytes to search for. Bytes around a separator, such as `l_ac`, span two parts
/// of a name, so few other names have them.
fn rarest_window(word: &[u8], length: usize) -> usize {
    let rarity = |window: &[u8]| match window.iter().position(|byte| !byte.is_ascii_alphanumeric())
    {
        Some(0) if window[0] == b'\\' => 3,
        Some(1) => 2,
        Some(_) => 1,
        None => 0,
    };
    let windows = word.windows(length).enumerate().rev();
    windows.max_by_key(|(_, window)| rarity(window)).map_or(0, |(offset, _)| offset)
}

fn spellings(needle: &[u8], is_caseless: bool) -> Vec<Vec<u8>> {
    let mut spellings = vec![needle.to_vec()];
    for at in (0..needle.len()).filter(|at| is_caseless && needle[*at].is_ascii_alphabetic()) {
        spellings.extend_from_within(..);
        let half = spellings.len() / 2;
        spellings[half..].iter_mut().for_each(|spelling| spelling[at] ^= 0x20);
    }
    spellings
}

#[cfg(test)]
mod tests {
    use super::{Search, Word};

    #[test]
    fn both_engines_find_a_word_at_every_place_and_nothing_else() {
        let word = |text: &str, is_caseless| Word { text: text.into(), is_caseless };
        for (wanted, spelled) in [("x", "X"), ("ab_", "Ab_"), ("long_word", "LONG_word")] {
            for others in [0, 300] {
                let mut words = Vec::from_iter(
                    (0..others).map(|number| word(&format!("o_{number:03}"), false)),
                );
                words.extend([word(wanted, true), word("exact_case", false)]);
                let search = Search::new(words);
                for (before, after) in
                    (0..70).flat_map(|before| (0..5).map(move |after| (before, after)))
                {
                    let text = format!("{}{spelled}{}", "-".repeat(before), "-".repeat(after));
                    let found = search.find(text.as_bytes(), 0);
                    assert!(
                        found.is_some_and(|at| (before..before + spelled.len()).contains(&at)),
                        "{text}"
                    );
                    assert_eq!(search.find(text.as_bytes(), before + spelled.len()), None);
                }
                assert_eq!(search.find(b"long_wore, no_case", 0), None);
            }
        }
    }
}
