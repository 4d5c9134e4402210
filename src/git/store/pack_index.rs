//! Finds an object in a pack's index.
//!
//! Ids are hashes, so they are spread evenly, and an id's value tells about where it is in the
//! sorted list. Searching from there takes three or four steps. A binary search takes about ten,
//! and each is a miss in the processor's cache.

use std::cmp::Ordering;

/// After this many guesses the ids are not spread evenly, so the search halves what is left.
const MOST_GUESSES: usize = 8;

/// The position of `wanted` among `count` sorted ids.
pub(super) fn position_of<'a>(
    wanted: &[u8],
    count: u32,
    id_at: impl Fn(u32) -> &'a [u8],
) -> Option<u32> {
    let target = first_bits(wanted);
    let (mut start, mut end) = (0, count);
    let (mut lowest, mut highest) = (0, u64::MAX);
    for guesses in 0.. {
        if start == end {
            break;
        }
        let share = match guesses {
            ..MOST_GUESSES => (target - lowest) as f64 / (highest - lowest) as f64,
            _ => 0.5,
        };
        let at = (start + (share * f64::from(end - start)) as u32).min(end - 1);
        let id = id_at(at);
        match first_bits(id).cmp(&target).then_with(|| id.cmp(wanted)) {
            Ordering::Equal => return Some(at),
            Ordering::Less => (start, lowest) = (at + 1, first_bits(id)),
            Ordering::Greater => (end, highest) = (at, first_bits(id)),
        }
    }
    None
}

fn first_bits(id: &[u8]) -> u64 {
    id.first_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes))
}

#[cfg(test)]
mod tests {
    use super::position_of;
    use crate::digest::combine;

    #[test]
    fn every_id_is_found_however_the_ids_are_spread() {
        let spreads: [fn(u128) -> u128; 4] = [|n| combine(n, 0), |n| n, |n| !n, |n| n << (n % 110)];
        for (spread, count) in
            spreads.into_iter().flat_map(|spread| [0, 1, 500].map(|n| (spread, n)))
        {
            let mut ids = Vec::from_iter((0..count).map(|n| spread(2 * n).to_be_bytes()));
            ids.sort_unstable();
            ids.dedup();
            for wanted in (0..1000).map(|n| spread(n).to_be_bytes()) {
                let found = position_of(&wanted, ids.len() as u32, |at| &ids[at as usize]);
                assert_eq!(found.map(|at| at as usize), ids.binary_search(&wanted).ok());
            }
        }
    }
}
