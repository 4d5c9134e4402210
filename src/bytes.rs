//! How much two byte strings share, at the speed of `memcmp`.

use rayon::prelude::*;

const BLOCK: usize = 256;
/// Longer than this, one core cannot fetch memory as fast as several.
const SHARE: usize = 4 << 20;

pub fn common_prefix(one: &[u8], other: &[u8]) -> usize {
    let shares = one.par_chunks_exact(SHARE).zip(other.par_chunks_exact(SHARE));
    let all = shares.len();
    let shared = SHARE * shares.position_first(|(one, other)| one != other).unwrap_or(all);
    shared + short_common_prefix(&one[shared..], &other[shared..])
}

fn short_common_prefix(one: &[u8], other: &[u8]) -> usize {
    let blocks = one.chunks_exact(BLOCK).zip(other.chunks_exact(BLOCK));
    let shared = BLOCK * blocks.take_while(|(one, other)| one == other).count();
    let rest = one[shared..].iter().zip(&other[shared..]);
    shared + rest.take_while(|(one, other)| one == other).count()
}

pub fn common_suffix(one: &[u8], other: &[u8]) -> usize {
    let blocks = one.rchunks_exact(BLOCK).zip(other.rchunks_exact(BLOCK));
    let shared = BLOCK * blocks.take_while(|(one, other)| one == other).count();
    let rest = one.iter().rev().skip(shared).zip(other.iter().rev().skip(shared));
    shared + rest.take_while(|(one, other)| one == other).count()
}
