//! Passes over bytes that must run at the speed of memory.

use memchr::memrchr;

const BLOCK: usize = 256;

/// The start of the line that holds the offset.
pub fn line_start(text: &[u8], at: usize) -> usize {
    memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)
}

pub fn common_prefix(one: &[u8], other: &[u8]) -> usize {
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
