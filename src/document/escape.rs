//! Backslash escapes in JSON strings.

use memchr::memchr;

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
    let digits = text.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)?))
}

pub(super) fn escape_length(text: &[u8]) -> Option<usize> {
    read_escape(text).map(|(_, length)| length)
}

/// UTF-8, but a lone surrogate gets its three bytes too, so that unequal strings stay unequal.
fn encode(point: u32, buffer: &mut [u8; 4]) -> &[u8] {
    if let Some(character) = char::from_u32(point) {
        return character.encode_utf8(buffer).as_bytes();
    }
    *buffer = [0xED, 0x80 | (point >> 6 & 0x3F) as u8, 0x80 | (point & 0x3F) as u8, 0];
    &buffer[..3]
}

/// Decodes the content of a string that the scanner accepted.
pub(super) fn unescape(mut raw: &[u8]) -> Vec<u8> {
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
