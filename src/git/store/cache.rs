//! Keeps the objects that one thread decoded last, as the next delta is likely to need one.

use std::collections::HashMap;
use std::hash::Hash;

use foldhash::fast::RandomState;

/// The bytes in each generation. A cache this small fits in the processor's own cache.
const GENERATION: usize = 1 << 20;
/// A larger object is not worth the memory that it would hold on to.
pub(super) const LARGEST_CACHED: usize = 32 << 20;

/// New entries go to the young generation. When that is full it becomes the old one, whose entries
/// are dropped. An old entry that is used again becomes young, and so survives.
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
