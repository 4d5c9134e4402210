//! The objects that one thread decoded last.

use std::collections::HashMap;
use std::hash::Hash;

use foldhash::fast::RandomState;

/// Bytes in each generation. A small cache stays in the processor's, and touches few new pages.
const GENERATION: usize = 1 << 20;
/// A larger object is not worth the memory that it would hold on to.
pub(super) const LARGEST_CACHED: usize = 32 << 20;

/// Two generations. When the young one is full, what nobody asked the old one for is dropped.
pub(super) struct Cache<K, V> {
    young: HashMap<K, (V, usize), RandomState>,
    old: HashMap<K, (V, usize), RandomState>,
    young_bytes: usize,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { young: HashMap::default(), old: HashMap::default(), young_bytes: 0 }
    }
}

impl<K: Copy + Eq + Hash, V: Clone> Cache<K, V> {
    pub fn get(&mut self, key: K) -> Option<V> {
        if let Some((value, _)) = self.young.get(&key) {
            return Some(value.clone());
        }
        let (value, size) = self.old.remove(&key)?;
        self.insert(key, value.clone(), size);
        Some(value)
    }

    pub fn insert(&mut self, key: K, value: V, size: usize) {
        if size > LARGEST_CACHED {
            return;
        }
        if self.young_bytes >= GENERATION {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += size;
        self.young.insert(key, (value, size));
    }
}
