//! Finds any of a set of words at close to the speed of memory.
//!
//! SIMD search takes a pattern's first four bytes as its fingerprint, and those
//! of `protocol_…` and `relay_` start everyday words. So each word is searched
//! for by its rarest four bytes, and confirmed where they occur.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError, Input, packed};

const FINGERPRINT: usize = 4;

#[derive(Debug, Clone)]
pub(super) struct Word {
    pub text: Vec<u8>,
    /// Matches in any ASCII letter case.
    pub is_caseless: bool,
}

#[derive(Debug)]
pub(super) struct Search {
    engine: Engine,
    /// For each needle, the words that hold it, and at what offset.
    owners: Vec<Vec<(Word, usize)>>,
}

#[derive(Debug)]
enum Engine {
    Simd(packed::Searcher),
    /// For more needles than SIMD search takes, and for other processors.
    Automaton(AhoCorasick),
}

impl Search {
    /// No word may be empty.
    pub fn new(words: Vec<Word>) -> Result<Self, BuildError> {
        // With needles of one length, no match can shadow another at the same place.
        let length = words.iter().map(|word| word.text.len()).fold(FINGERPRINT, usize::min);
        let mut needles: BTreeMap<Vec<u8>, Vec<(Word, usize)>> = BTreeMap::new();
        for word in words {
            let offset = rarest_window(&word.text, length);
            for needle in spellings(&word.text[offset..offset + length], word.is_caseless) {
                needles.entry(needle).or_default().push((word.clone(), offset));
            }
        }
        let engine = match packed::Config::new().builder().extend(needles.keys()).build() {
            Some(searcher) => Engine::Simd(searcher),
            None => Engine::Automaton(
                AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(needles.keys())?,
            ),
        };
        Ok(Self { engine, owners: needles.into_values().collect() })
    }

    /// An offset inside the first word that lies at or after `start`, or inside one that overlaps it.
    pub fn find(&self, text: &[u8], mut start: usize) -> Option<usize> {
        loop {
            let found = match &self.engine {
                Engine::Simd(searcher) => searcher.find_in(text, (start..text.len()).into()),
                Engine::Automaton(automaton) => automaton.find(Input::new(text).range(start..)),
            }?;
            let at = found.start();
            let is_there = |(word, offset): &(Word, usize)| {
                let candidate =
                    at.checked_sub(*offset).and_then(|from| text.get(from..from + word.text.len()));
                candidate.is_some_and(|text| {
                    text == word.text || word.is_caseless && text.eq_ignore_ascii_case(&word.text)
                })
            };
            if self.owners[found.pattern()].iter().any(is_there) {
                return Some(at);
            }
            start = at + 1;
        }
    }
}

/// A window across a separator ties two parts of a name together, which few other names do.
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
