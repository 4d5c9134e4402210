//! Takes a file's name apart.
//!
//! From its end, a name gives its compression, its rotation and its extension, in any letter
//! case. So the extension of `Ledger.JSONL.3.gz` is `JSONL`.

use std::borrow::Cow;

/// The compression that a name announces. Only the first bytes of the file are believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Compression {
    Gzip,
    Zstandard,
    Xz,
    Bzip2,
}

pub(super) struct Name<'a> {
    pub compression: Option<Compression>,
    /// Whether a number, a date or the mark of a backup follows the extension.
    pub is_rotated: bool,
    /// In small letters and without its dot. It is empty if the name has none.
    pub extension: Cow<'a, [u8]>,
}

impl<'a> Name<'a> {
    pub fn of(path: &'a [u8]) -> Self {
        let mut name = Self { compression: None, is_rotated: false, extension: Cow::default() };
        let mut rest = file_name(path);
        while let Some(start) = rest.iter().rposition(|byte| matches!(byte, b'.' | b'-')) {
            let suffix = &rest[start..];
            if let Some(compression) = compression_of(suffix) {
                name.compression.get_or_insert(compression);
            } else if is_rotation(suffix) {
                name.is_rotated = true;
            } else {
                name.extension = lowercase(suffix.strip_prefix(b".").unwrap_or_default());
                break;
            }
            rest = &rest[..start];
        }
        name
    }

    /// Whether the extension ends the name, as it must for a program to run or load the file.
    pub fn is_plain(&self) -> bool {
        self.compression.is_none() && !self.is_rotated
    }
}

/// The last part of a path.
pub fn file_name(path: &[u8]) -> &[u8] {
    &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..]
}

/// Whether the file can hold settings. A backup such as `rules.toml.bak` cannot.
pub fn is_plain_toml(path: &[u8]) -> bool {
    let name = Name::of(path);
    name.is_plain() && *name.extension == *b"toml"
}

fn compression_of(suffix: &[u8]) -> Option<Compression> {
    match &*lowercase(suffix) {
        b".gz" => Some(Compression::Gzip),
        b".zst" => Some(Compression::Zstandard),
        b".xz" => Some(Compression::Xz),
        b".bz2" => Some(Compression::Bzip2),
        _ => None,
    }
}

/// Whether it is a number, one part of a date or a time, or the mark of a backup.
fn is_rotation(suffix: &[u8]) -> bool {
    let is_in_date = |byte: &u8| byte.is_ascii_digit() || b"_:+TtZz".contains(byte);
    // In a date, a letter follows at least two digits. So `.7z` is an extension.
    let has_early_letter = suffix.get(2).is_some_and(u8::is_ascii_alphabetic);
    matches!(suffix, [_, b'0'..=b'9', rest @ ..] if rest.iter().all(is_in_date) && !has_early_letter)
        || matches!(&*lowercase(suffix), b".old" | b".bak")
}

fn lowercase(text: &[u8]) -> Cow<'_, [u8]> {
    let has_capital = text.iter().any(u8::is_ascii_uppercase);
    if has_capital { text.to_ascii_lowercase().into() } else { text.into() }
}
