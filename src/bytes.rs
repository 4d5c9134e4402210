//! How much two byte strings share, at the speed of `memcmp`.

const BLOCK: usize = 256;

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
