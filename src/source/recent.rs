//! The objects that one thread decoded last.
//!
//! A small cache stays in the processor's and is the fastest, so this one grows
//! only while decoding is being repeated.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use foldhash::fast::RandomState;

use super::Bytes;
use super::packs::Position;

const SMALLEST_GENERATION: usize = 256 << 10;
pub(super) const LARGEST_GENERATION: usize = 64 << 20;

/// Two generations. When the young one is full, what nobody asked the old one for is dropped.
#[derive(Default)]
pub(super) struct Recent {
    young: HashMap<Position, Bytes, RandomState>,
    old: HashMap<Position, Bytes, RandomState>,
    young_bytes: usize,
    doublings: u32,
    ever_decoded: HashSet<Position, RandomState>,
    /// How many of the young had been decoded before, and dropped.
    repeats: usize,
}

impl Recent {
    pub fn get(&mut self, position: Position) -> Option<Bytes> {
        if let Some(bytes) = self.young.get(&position) {
            return Some(Arc::clone(bytes));
        }
        let bytes = self.old.remove(&position)?;
        self.keep(position, &bytes);
        Some(bytes)
    }

    pub fn put(&mut self, position: Position, bytes: &Bytes) {
        if bytes.len() < LARGEST_GENERATION {
            self.repeats += usize::from(!self.ever_decoded.insert(position));
            self.keep(position, bytes);
        }
    }

    fn keep(&mut self, position: Position, bytes: &Bytes) {
        let room = SMALLEST_GENERATION << self.doublings;
        if self.young_bytes >= room {
            let is_wasteful = 2 * self.repeats > self.young.len();
            self.doublings += u32::from(is_wasteful && room < LARGEST_GENERATION);
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            (self.young_bytes, self.repeats) = (0, 0);
        }
        self.young_bytes += bytes.len();
        self.young.insert(position, Arc::clone(bytes));
    }
}
