//! Finds the member that a text is a misspelling of, without a pass over all members.
//!
//! The names are kept sorted, so those that start alike stand together. A search follows the text
//! through them, one character at a time, and at each character it also tries every edit that
//! some name has there. Its cost depends on the names that resemble the text, and not on the rest.

use std::cmp::Ordering;

use bstr::ByteSlice;

/// A text that is at most this many edits from a member is taken for a misspelling of it. An edit
/// adds, removes or replaces a character, or swaps two neighbours. Letter case is ignored.
pub const MOST_EDITS: usize = 2;

#[derive(Debug)]
pub struct Spellings {
    /// Each name in capitals with its position in the vocabulary, sorted.
    names: Vec<(Vec<char>, usize)>,
    longest: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub struct NearName {
    pub position: usize,
    pub edits: usize,
}

fn in_capitals(text: &[u8]) -> impl Iterator<Item = char> {
    text.chars().map(|character| character.to_ascii_uppercase())
}

impl Spellings {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut names: Vec<(Vec<char>, usize)> =
            names.map(|name| in_capitals(name.as_bytes()).collect()).zip(0..).collect();
        names.sort_unstable();
        Self { longest: names.iter().map(|(name, _)| name.len()).max().unwrap_or(0), names }
    }

    /// The name with the fewest edits, up to [`MOST_EDITS`]. Of several, the first declared.
    pub fn nearest(&self, text: &[u8]) -> Option<NearName> {
        // A text that is cut here is still too long to be near any name.
        let text: Vec<_> = in_capitals(text).take(self.longest + MOST_EDITS + 1).collect();
        let all = Group { names: &self.names, depth: 0 };
        (0..=MOST_EDITS)
            .find_map(|edits| Some(NearName { position: all.first_within(&text, edits)?, edits }))
    }
}

/// The names that have the same first `depth` characters.
#[derive(Clone, Copy)]
struct Group<'a> {
    names: &'a [(Vec<char>, usize)],
    depth: usize,
}

impl Group<'_> {
    /// The lowest position of a name whose rest is at most `edits` from `text`.
    fn first_within(mut self, mut text: &[char], edits: usize) -> Option<usize> {
        let mut found = Vec::new();
        while let Some((shortest, position)) = self.names.first() {
            if edits > 0 {
                found.extend(self.first_after_an_edit(text, edits - 1));
            }
            let Some((next, rest)) = text.split_first() else {
                found.extend((shortest.len() == self.depth).then_some(*position));
                break;
            };
            (self, text) = (self.going_on_with(*next), rest);
        }
        found.into_iter().min()
    }

    /// Tries each edit at the start of `text`.
    fn first_after_an_edit(self, text: &[char], edits_left: usize) -> Option<usize> {
        let after_first = text.get(1..);
        let removed = after_first.map(|rest| (self, rest));
        let added = self.subgroups().map(|group| (group, text));
        let replaced = self.subgroups().filter_map(|group| Some((group, after_first?)));
        let swapped = text
            .split_first_chunk()
            .map(|([one, other], rest)| (self.going_on_with(*other).going_on_with(*one), rest));
        let tries = removed.into_iter().chain(added).chain(replaced).chain(swapped);
        tries.filter_map(|(group, rest)| group.first_within(rest, edits_left)).min()
    }

    fn going_on_with(self, next: char) -> Self {
        let order = |(name, _): &(Vec<char>, usize)| name.get(self.depth).cmp(&Some(&next));
        // Along a shared prefix all names agree, and then the two ends settle it with no search.
        let names = match (self.names.first().map(order), self.names.last().map(order)) {
            (Some(Ordering::Equal), Some(Ordering::Equal)) => self.names,
            (first, last) if first == last => &[],
            _ => {
                let start = self.names.partition_point(|name| order(name).is_lt());
                &self.names[start..self.names.partition_point(|name| order(name).is_le())]
            }
        };
        Self { names, depth: self.depth + 1 }
    }

    /// One group for each character that some name goes on with.
    fn subgroups(self) -> impl Iterator<Item = Self> {
        let mut rest = self.names;
        std::iter::from_fn(move || {
            let next = *rest.last()?.0.get(self.depth)?;
            let group = Self { names: rest, ..self }.going_on_with(next);
            rest = &rest[..rest.len() - group.names.len()];
            Some(group)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{MOST_EDITS, NearName, Spellings};
    use crate::settings::edit_distance;

    /// Every text of up to five of these characters.
    fn texts() -> Vec<String> {
        let longer = |texts: &Vec<String>| {
            let with_each = |text: &String| ['a', 'B', 'é'].map(|last| format!("{text}{last}"));
            Some(texts.iter().flat_map(with_each).collect())
        };
        std::iter::successors(Some(vec![String::new()]), longer).take(6).flatten().collect()
    }

    #[test]
    fn the_search_agrees_with_measuring_every_name() {
        let texts = texts();
        for step in [7, 31, 97, 400] {
            let names: Vec<_> = texts.iter().rev().step_by(step).map(String::as_str).collect();
            let spellings = Spellings::new(names.iter().copied());
            for text in &texts {
                let measured = names.iter().map(|name| edit_distance(name, text)).zip(0..).min();
                let expected = measured
                    .filter(|(edits, _)| *edits <= MOST_EDITS)
                    .map(|(edits, position)| NearName { position, edits });
                let found = spellings.nearest(text.to_ascii_lowercase().as_bytes());
                assert_eq!(found, expected, "{text} among {names:?}");
            }
        }
    }

    #[test]
    fn a_long_text_is_not_near_the_name_that_it_starts_with() {
        assert_eq!(Spellings::new(["DONE"].into_iter()).nearest(b"DONE and dusted"), None);
    }
}
