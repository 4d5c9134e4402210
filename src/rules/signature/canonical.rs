//! The one spelling of a value that gets signed: JSON with sorted keys and no spaces.
//!
//! A string is decoded, and then escaped only where JSON demands it. A number keeps its spelling.
//! So `{ "b": "\u00e9", "a": 1.0 }` becomes `{"a":1.0,"b":"é"}`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bstr::ByteSlice;
use sha2::{Digest, Sha256};

use crate::syntax::{Kind, MERGE_KEY, Value};

/// The members of an object in the order of their keys. An absent value is written as null.
pub type SortedMembers<'doc> = BTreeMap<Cow<'doc, [u8]>, Option<Value<'doc>>>;

/// How many characters the canonical text has. The order of keys does not change that, so this
/// takes one pass and builds no text.
pub fn length(value: Value) -> usize {
    match value.kind() {
        Kind::Object => {
            bracketed_length(value.members().map(|(key, value)| length(key) + 1 + length(value)))
        }
        Kind::Array => bracketed_length(value.items().map(length)),
        Kind::String => string_length(&value.text().unwrap_or_default()),
        _ => value.raw().len(),
    }
}

/// Each part is followed by a comma or by the closing bracket.
fn bracketed_length(parts: impl Iterator<Item = usize>) -> usize {
    let after_opening: usize = parts.map(|part| part + 1).sum();
    1 + after_opening.max(1)
}

fn string_length(text: &[u8]) -> usize {
    2 + text.iter().map(|byte| usize::from(CHARACTERS_FOR_BYTE[usize::from(*byte)])).sum::<usize>()
}

/// How many characters each byte of a string adds to the canonical text.
const CHARACTERS_FOR_BYTE: [u8; 256] = {
    let mut table = [1; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = match byte as u8 {
            byte if short_escape(byte).is_some() => 2,
            ..b' ' => r"\u0000".len() as u8,
            // These bytes continue a character that has been counted.
            0x80..0xC0 => 0,
            _ => 1,
        };
        byte += 1;
    }
    table
};

/// The letter or sign that follows the backslash, for a byte that has such an escape.
const fn short_escape(byte: u8) -> Option<u8> {
    match byte {
        b'"' | b'\\' => Some(byte),
        0x08 => Some(b'b'),
        0x0C => Some(b'f'),
        b'\n' => Some(b'n'),
        b'\r' => Some(b'r'),
        b'\t' => Some(b't'),
        _ => None,
    }
}

/// The hash of an object's canonical text, as `sha256:` and 64 digits.
pub fn hash(members: &SortedMembers) -> String {
    let mut text = Vec::new();
    write_object(members, &mut text);
    let digits: String = Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{digits}")
}

fn write(value: Value, out: &mut Vec<u8>) {
    match value.kind() {
        Kind::Object => {
            // Of duplicate keys the last counts, as it does when the signer reads the file.
            let mut members = SortedMembers::new();
            members.extend(
                value.members().map(|(key, value)| (key.text().unwrap_or_default(), Some(value))),
            );
            write_object(&members, out);
        }
        Kind::Array => {
            out.push(b'[');
            for (index, item) in value.items().enumerate() {
                out.extend((index > 0).then_some(b','));
                write(item, out);
            }
            out.push(b']');
        }
        Kind::String => write_string(&value.text().unwrap_or_default(), out),
        _ => out.extend(value.raw()),
    }
}

fn write_object(members: &SortedMembers, out: &mut Vec<u8>) {
    out.push(b'{');
    for (index, (key, value)) in members.iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        write_string(key, out);
        out.push(b':');
        match value {
            Some(value) => write(*value, out),
            None => out.extend(b"null"),
        }
    }
    out.push(b'}');
}

fn write_string(mut text: &[u8], out: &mut Vec<u8>) {
    let numeric_escape = |unit: u16| format!(r"\u{unit:04x}").into_bytes();
    out.push(b'"');
    while let [byte, rest @ ..] = text {
        text = rest;
        if let Some(letter) = short_escape(*byte) {
            out.extend([b'\\', letter]);
        } else if *byte < b' ' {
            out.extend(numeric_escape(u16::from(*byte)));
        } else if let (0xED, [high @ 0xA0..0xC0, low, rest @ ..]) = (byte, rest) {
            // UTF-8 cannot hold half a surrogate pair, so the signer hashes its escape.
            out.extend(numeric_escape(
                0xD000 | u16::from(high & 0x3F) << 6 | u16::from(low & 0x3F),
            ));
            text = rest;
        } else {
            out.push(*byte);
        }
    }
    out.push(b'"');
}

/// Whether the text that was signed can be rebuilt from this value. It cannot if a part is
/// unknown, as in a template, or if a number was signed in one spelling and printed in another.
pub fn can_be_rebuilt(value: Value) -> bool {
    match value.kind() {
        Kind::Object => {
            let has_unknown_members = !value.is_verbatim() && value.get(MERGE_KEY).is_some();
            !has_unknown_members && value.members().all(|(_, value)| can_be_rebuilt(value))
        }
        Kind::Array => value.items().all(can_be_rebuilt),
        Kind::Number => !is_tiny(value.raw()),
        Kind::Alias => false,
        Kind::String | Kind::Boolean | Kind::Null => true,
    }
}

/// Python prints such a number as `1e-05`, where JavaScript has signed `0.00001`.
fn is_tiny(number: &[u8]) -> bool {
    number.to_str_lossy().parse().is_ok_and(|number: f64| number != 0.0 && number.abs() < 1e-4)
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::{can_be_rebuilt, length, write};
    use crate::syntax::json;

    fn canonical(text: &str) -> (String, usize) {
        let document = json::parse(text.as_bytes()).unwrap();
        let (value, mut out) = (document.roots().next().unwrap(), Vec::new());
        write(value, &mut out);
        (out.to_str().unwrap().to_owned(), length(value))
    }

    #[test]
    fn keys_are_sorted_strings_decoded_and_numbers_kept() {
        for (text, expected) in [
            (r#"{ "b": "\u00e9\/", "a": [1.0, 1E3, -0] }"#, r#"{"a":[1.0,1E3,-0],"b":"é/"}"#),
            (r#"[ {}, [], "", null, [true] ]"#, r#"[{},[],"",null,[true]]"#),
            (r#"{"\ud83d\udcda": 1, "\uffee": 2, "Z": 3}"#, "{\"Z\":3,\"\u{ffee}\":2,\"📚\":1}"),
        ] {
            assert_eq!(canonical(text), (expected.to_owned(), expected.chars().count()));
        }
    }

    #[test]
    fn each_character_is_escaped_as_serde_json_does() {
        for character in ('\0'..'\u{100}').chain(['\u{2028}', '\u{d7ff}', '📚']) {
            let expected = serde_json::to_string(&character).unwrap();
            assert_eq!(canonical(&expected), (expected.clone(), expected.chars().count()));
        }
    }

    #[test]
    fn half_a_surrogate_pair_is_one_character_and_is_hashed_as_an_escape() {
        assert_eq!(canonical(r#""a\uD83Dz""#), (r#""a\ud83dz""#.to_owned(), 5));
    }

    #[test]
    fn the_last_of_duplicate_keys_is_signed() {
        assert_eq!(canonical(r#"{"a": 1, "a": 2}"#).0, r#"{"a":2}"#);
    }

    #[test]
    fn only_a_tiny_number_keeps_json_from_being_rebuilt() {
        for (text, expected) in [
            (r#"[0, 0.0, 0.0001, 1e+21, "1e-05", {"<<": 1}]"#, true),
            (r#"{"a": [1e-05]}"#, false),
            ("-0.00002", false),
        ] {
            let document = json::parse(text.as_bytes()).unwrap();
            assert_eq!(document.roots().all(can_be_rebuilt), expected, "{text}");
        }
    }
}
