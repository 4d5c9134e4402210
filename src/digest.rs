//! 128-bit hashes of content.

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

pub type Digest = u128;

pub fn digest_bytes(bytes: &[u8]) -> Digest {
    xxh3_128(bytes)
}

/// One digest from two. Their order matters.
pub fn combine(first: Digest, second: Digest) -> Digest {
    xxh3_128([first.to_le_bytes(), second.to_le_bytes()].as_flattened())
}

/// Ignores white space, so that text which does not parse can still be reformatted.
pub fn digest_without_spaces(text: &[u8]) -> Digest {
    let mut hasher = Xxh3Default::new();
    text.split(u8::is_ascii_whitespace).for_each(|word| hasher.update(word));
    hasher.digest128()
}
