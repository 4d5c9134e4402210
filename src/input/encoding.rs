//! Byte order marks and UTF-16.

use std::borrow::Cow;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub(super) const UTF8_MARK: &[u8] = "\u{feff}".as_bytes();

/// Drops a byte order mark, and turns UTF-16 that has one into UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Whether the bytes start with a byte order mark of UTF-16.
pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// Decodes a file of UTF-16, and keeps records that were appended to it in UTF-8 as they are.
/// Pins hash this text, so it must never change.
pub fn decode_with_appended(stored: &[u8]) -> Vec<u8> {
    let first_appended: &[u8] = if stored.starts_with(b"\xff") { b"\n\0{\"" } else { b"\0\n{\"" };
    let (wide, appended) =
        stored.split_at(stored.find(first_appended).map_or(stored.len(), |at| at + 2));
    [decode(wide).as_bytes(), appended].concat()
}

/// Decodes a file of UTF-16 from one byte too far in.
///
/// That turns the file's own text into noise. It brings out any UTF-16 that was appended after an
/// odd number of other bytes.
pub(super) fn decode_out_of_step(stored: &[u8]) -> Vec<u8> {
    let Some((encoding, mark_length)) = Encoding::for_bom(stored) else { return Vec::new() };
    // Starting inside the mark and adding a NUL keeps the first and the last character whole.
    let shifted = [&stored[mark_length - 1..], &[0]].concat();
    encoding.decode_without_bom_handling(&shifted).0.into_owned().into_bytes()
}

/// Decodes a file of UTF-16 in the other byte order, which also turns its own text into noise.
pub(super) fn decode_swapped(stored: &[u8]) -> Vec<u8> {
    let other = if stored.starts_with(b"\xff") { UTF_16BE } else { UTF_16LE };
    other.decode_without_bom_handling(stored).0.into_owned().into_bytes()
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::{decode, decode_out_of_step};

    #[test]
    fn appended_utf16_shows_in_exactly_one_of_the_two_readings() {
        let orders = [u16::to_le_bytes, u16::to_be_bytes];
        let encode = |text: &str, order: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(order).collect::<Vec<_>>()
        };
        for (first, second) in orders.into_iter().flat_map(|one| orders.map(|other| (one, other))) {
            for between in ["", "a", "ab", "abc"] {
                let parts =
                    [encode("\u{feff}go", first), between.into(), encode(" größe ", second)];
                let stored = parts.concat();
                let in_step = decode(&stored).contains("größe");
                assert_ne!(
                    in_step,
                    decode_out_of_step(&stored).contains_str("größe"),
                    "{stored:?}"
                );
            }
        }
    }
}
