//! Counts that are used up one at a time, so that each thing counted answers for one other.

use std::collections::HashMap;
use std::hash::Hash;

pub(super) struct Counts<K>(HashMap<K, usize, foldhash::fast::RandomState>);

impl<K: Hash + Eq> Counts<K> {
    pub fn of(&self, key: &K) -> usize {
        self.0.get(key).copied().unwrap_or(0)
    }

    /// Whether one was left to take.
    pub fn take_one(&mut self, key: &K) -> bool {
        self.0.get_mut(key).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, usize)> {
        self.0.iter().map(|(key, count)| (key, *count))
    }
}

impl<K: Hash + Eq> FromIterator<K> for Counts<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut counts = HashMap::default();
        keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        Self(counts)
    }
}
