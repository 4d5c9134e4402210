//! Lets an alias reach an anchor that was parsed in another part of a broken document.
//!
//! The parser refuses an alias whose anchor it has not seen. So the star of each alias becomes
//! filler, which makes it a scalar, and that scalar is then looked up by its name.

use std::collections::HashSet;

use bstr::{ByteSlice, ByteVec};

use super::template::{FILLER, Masked};
use crate::location::Span;

pub(super) fn mask_aliases(masked: Masked) -> Masked {
    let (mut filled, text) = (masked.filled, masked.text.as_bytes());
    let names: HashSet<_> = names_after(b'&', text).map(|name| &text[name]).collect();
    let mut without_stars = text.to_vec();
    for name in names_after(b'*', text).filter(|name| names.contains(&text[name.clone()])) {
        without_stars[name.start - 1] = FILLER;
        filled.push(name.start - 1..name.start);
    }
    filled.sort_by_key(|span| span.start);
    Masked { text: without_stars.into_string_lossy(), filled, printing: masked.printing }
}

/// The name of the next anchor. Only signs, tags and comments may stand before it.
pub(super) fn next_anchor(text: &[u8]) -> Option<Span> {
    let mut at = 0;
    loop {
        at += text[at..].find_byteset("&#")?;
        match text[at] {
            b'&' => return Some(name_at(text, at + 1)),
            _ => at += text[at..].find_byte(b'\n')?,
        }
    }
}

fn names_after(sign: u8, text: &[u8]) -> impl Iterator<Item = Span> {
    let starts_word = |at: &usize| text[..*at].last().is_none_or(is_boundary);
    let names = memchr::memchr_iter(sign, text).filter(starts_word).map(|at| name_at(text, at + 1));
    names.filter(|name| !name.is_empty())
}

fn name_at(text: &[u8], start: usize) -> Span {
    start..start + text[start..].iter().take_while(|byte| !is_boundary(byte)).count()
}

fn is_boundary(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || b"[]{},".contains(byte)
}
