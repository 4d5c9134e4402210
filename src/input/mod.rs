//! From a name and a source of bytes to text in whole records.

mod content;
mod decompress;
mod kind;
mod pointer;
mod reader;
pub mod records;
mod unread;
mod zstandard;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

pub use self::content::{Bytes, Content};
pub use self::kind::{FileKind, Framing, Language, Syntax, file_name, is_plain_toml, is_test};
pub use self::pointer::{LfsPointer, PointerOrEncrypted, parse_sha256, to_hex};
pub use self::reader::{Chunk, LOOK_BEHIND, PARAGRAPH_REACH, RecordReader};
pub use self::unread::{ReadError, Unread, or_exclude};

/// The largest document or record, in bytes.
pub const MAX_SIZE: usize = 1 << 30;

/// Drops a byte order mark, and turns UTF-16 that has one into UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}
