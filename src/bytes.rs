//! Passes over bytes that must run at the speed of memory.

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

/// The number of line ends, and whether there is a NUL, in one pass that the compiler vectorizes.
pub fn newlines_and_nul(text: &[u8]) -> (usize, bool) {
    const LANES: usize = 64;
    let (rows, rest) = text.as_chunks::<LANES>();
    let mut newlines = rest.iter().filter(|byte| **byte == b'\n').count();
    let mut lowest = [u8::MAX; LANES];
    // A lane's count must fit in a byte.
    for rows in rows.chunks(u8::MAX.into()) {
        let mut counts = [0_u8; LANES];
        for row in rows {
            for lane in 0..LANES {
                counts[lane] += u8::from(row[lane] == b'\n');
                lowest[lane] = lowest[lane].min(row[lane]);
            }
        }
        newlines += counts.iter().map(|count| usize::from(*count)).sum::<usize>();
    }
    (newlines, lowest.contains(&0) || rest.contains(&0))
}
