//! Decodes the backslash escapes in strings, and maps offsets between a string and its spelling.

use memchr::{memchr, memchr_iter};

/// The code point of the escape that starts `text`, and the escape's length.
fn read_escape(text: &[u8]) -> Option<(u32, usize)> {
    let byte = match text.get(1)? {
        b'u' => {
            let unit = code_unit(text)?;
            return Some(match (unit, code_unit(&text[6..])) {
                (0xD800..0xDC00, Some(low @ 0xDC00..0xE000)) => {
                    (0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00), 12)
                }
                _ => (unit, 6),
            });
        }
        b'b' => 0x08,
        b'f' => 0x0C,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        byte @ (b'"' | b'\\' | b'/') => *byte,
        _ => return None,
    };
    Some((byte.into(), 2))
}

fn code_unit(text: &[u8]) -> Option<u32> {
    hex_value(text.strip_prefix(b"\\u")?.get(..4)?)
}

fn hex_value(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)?))
}

pub(super) fn escape_length(text: &[u8]) -> Option<usize> {
    read_escape(text).map(|(_, length)| length)
}

/// Encodes as UTF-8. A lone surrogate gets three bytes too, so that unequal strings stay unequal.
fn encode(point: u32, buffer: &mut [u8; 4]) -> &[u8] {
    if let Some(character) = char::from_u32(point) {
        return character.encode_utf8(buffer).as_bytes();
    }
    *buffer = [0xED, 0x80 | (point >> 6 & 0x3F) as u8, 0x80 | (point & 0x3F) as u8, 0];
    &buffer[..3]
}

/// Decodes the content of a string, up to the first escape that JSON does not have.
pub fn unescape(mut raw: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(raw.len());
    while let Some(at) = memchr(b'\\', raw)
        && let Some((point, length)) = read_escape(&raw[at..])
    {
        text.extend_from_slice(&raw[..at]);
        text.extend_from_slice(encode(point, &mut [0; 4]));
        raw = &raw[at + length..];
    }
    text.extend_from_slice(raw);
    text
}

/// The escapes that can spell a word in some syntax.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Escapes {
    /// `\uXXXX`.
    Json,
    /// Also `\xXX`, `\UXXXXXXXX`, and a backslash that joins two lines. YAML has the same.
    Toml,
    /// Also a backslash before punctuation, as in `RELAY\_ARMED`.
    Markdown,
}

impl Escapes {
    /// The character of the escape that starts `text`, if it gives one, and the escape's length.
    fn read(self, text: &[u8]) -> Option<(Option<u32>, usize)> {
        let hex = |digits: usize| Some((Some(hex_value(text.get(2..2 + digits)?)?), 2 + digits));
        match (text.get(1)?, self) {
            (b'u', _) => read_escape(text).map(|(point, length)| (Some(point), length)),
            (b'x', Self::Toml) => hex(2),
            (b'U', Self::Toml) => hex(8),
            (_, Self::Toml) => {
                let blanks = &text[1..text.len() - text[1..].trim_ascii_start().len()];
                blanks.contains(&b'\n').then_some((None, 1 + blanks.len()))
            }
            (sign, Self::Markdown) if sign.is_ascii_punctuation() && *sign != b'\\' => {
                Some((Some(u32::from(*sign)), 2))
            }
            (_, Self::Json | Self::Markdown) => None,
        }
    }

    /// Undoes one layer of these escapes in text that was not parsed. Gives `None` if it has none.
    pub fn undo(self, text: &[u8]) -> Option<Vec<u8>> {
        let mut decoded = Vec::new();
        let mut copied = 0;
        for at in memchr_iter(b'\\', text) {
            if at >= copied
                && let Some((point, length)) = self.read(&text[at..])
            {
                decoded.extend_from_slice(&text[copied..at]);
                if let Some(point) = point {
                    decoded.extend_from_slice(encode(point, &mut [0; 4]));
                }
                copied = at + length;
            }
        }
        if copied == 0 {
            return None;
        }
        decoded.extend_from_slice(&text[copied..]);
        Some(decoded)
    }
}

/// Maps ascending offsets in a string's content to offsets in its quoted spelling.
#[derive(Clone)]
pub struct RawOffsets<'a> {
    raw: &'a [u8],
    in_raw: usize,
    in_content: usize,
}

impl<'a> RawOffsets<'a> {
    pub fn new(quoted: &'a [u8]) -> Self {
        Self { raw: quoted, in_raw: 1, in_content: 0 }
    }

    pub fn advance_to(&mut self, offset: usize) -> usize {
        while self.in_content < offset && self.in_raw < self.raw.len() {
            let rest = &self.raw[self.in_raw..];
            let escape = if rest[0] == b'\\' { read_escape(rest) } else { None };
            let (decoded, spelled) =
                escape.map_or((1, 1), |(point, length)| (encode(point, &mut [0; 4]).len(), length));
            self.in_content += decoded;
            self.in_raw += spelled;
        }
        self.in_raw
    }
}
