//! Counts that are used up one at a time, so that each thing counted answers for one other.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};

/// Whether one was left to take.
pub(super) fn take_one<K, Q>(counts: &mut HashMap<K, usize, impl BuildHasher>, key: &Q) -> bool
where
    K: Borrow<Q> + Hash + Eq,
    Q: Hash + Eq + ?Sized,
{
    match counts.get_mut(key) {
        Some(left) if *left > 0 => {
            *left -= 1;
            true
        }
        _ => false,
    }
}
