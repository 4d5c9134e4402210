//! The text around a finding that is only counted.

use bstr::ByteSlice;

use crate::digest::{Digest, digest_without_spaces};
use crate::location::Span;

/// How many bytes on each side of the finding are looked at.
const REACH: usize = 200;

/// Digests of the lines around a finding. When a count goes up, they tell which finding is the
/// added one. They never decide whether it went up.
#[derive(Debug, Clone, Copy)]
pub struct Surroundings {
    pub line: Digest,
    pub with_line_above: Digest,
    pub with_both_neighbours: Digest,
}

impl Surroundings {
    pub fn of(text: &[u8], span: Span) -> Self {
        let near = span.start.saturating_sub(REACH)..text.len().min(span.end + REACH);
        let mut above = text[near.start..span.start].rsplit_str("\n");
        let mut below = text[span.end..near.end].split_str("\n");
        let line = [above.next(), below.next()].map(Option::unwrap_or_default).join(&0);
        let is_filled = |line: &&[u8]| !line.trim_ascii().is_empty();
        let previous = above.find(is_filled).unwrap_or_default();
        let next = below.find(is_filled).unwrap_or_default();
        Self {
            line: digest_without_spaces(&line),
            with_line_above: digest_without_spaces(&[previous, &line].concat()),
            with_both_neighbours: digest_without_spaces(&[previous, &line, next].concat()),
        }
    }
}
