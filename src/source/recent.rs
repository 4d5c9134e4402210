//! The objects that one thread decoded last.
//!
//! A small cache stays in the processor's and is the fastest, so this one grows
//! only while decoding is being repeated.

use std::collections::HashMap;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::Bytes;
use super::packs::Position;

const SMALLEST_GENERATION: usize = 1 << 20;
pub(super) const LARGEST_GENERATION: usize = 64 << 20;

/// Two generations. When the young one is full, what nobody asked the old one for is dropped.
#[derive(Default)]
pub(super) struct Recent {
    young: HashMap<Position, Bytes, Xxh3DefaultBuilder>,
    old: HashMap<Position, Bytes, Xxh3DefaultBuilder>,
    young_bytes: usize,
    doublings: u32,
    /// How many of the young were decoded only as a base for another.
    passed_through: usize,
}

impl Recent {
    pub fn get(&mut self, position: Position) -> Option<Bytes> {
        if let Some(bytes) = self.young.get(&position) {
            return Some(Arc::clone(bytes));
        }
        let bytes = self.old.remove(&position)?;
        self.put(position, &bytes, false);
        Some(bytes)
    }

    pub fn put(&mut self, position: Position, bytes: &Bytes, is_only_a_base: bool) {
        if bytes.len() >= LARGEST_GENERATION {
            return;
        }
        let room = SMALLEST_GENERATION << self.doublings;
        if self.young_bytes >= room {
            let is_wasteful = 3 * self.passed_through > self.young.len();
            self.doublings += u32::from(is_wasteful && room < LARGEST_GENERATION);
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            (self.young_bytes, self.passed_through) = (0, 0);
        }
        self.young_bytes += bytes.len();
        self.passed_through += usize::from(is_only_a_base);
        self.young.insert(position, Arc::clone(bytes));
    }
}
