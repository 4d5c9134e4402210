//! Turns a name and a source of bytes into text, in whole records.
//!
//! The name only chooses the parser. `name` takes it apart, `kind` turns it into a [`FileKind`],
//! and `skip` lists the few names that are never opened. Where the name says nothing, a shebang
//! may still give a `language`.
//!
//! Everything else is told by the content, in these steps:
//!
//! 1. `content` holds the stored bytes, whether a file, a blob or standard input gave them.
//! 2. `pointer` recognizes a file whose content is kept elsewhere, for the caller to look up.
//! 3. `decompress` undoes each layer that `first_bytes` finds, with the decoders in `streams`.
//! 4. `reader` decodes UTF-16 and hands out chunks, which end where `records` says a record ends.
//!    In YAML they end between `documents`, and in Markdown between `blocks`.
//!
//! A step that cannot go on, as when one of the `limits` is passed, gives an [`Unread`].

pub mod blocks;
mod chunk;
mod content;
mod decompress;
pub mod documents;
mod embedded;
mod encoding;
mod first_bytes;
mod kind;
mod language;
mod limits;
mod name;
mod pointer;
mod reader;
pub mod records;
mod skip;
mod streams;
mod unread;
mod zstandard;

pub use self::chunk::Chunk;
pub use self::content::{Bytes, Content, annex_link_at};
pub use self::decompress::Decompressed;
pub use self::embedded::read_embedded;
pub use self::encoding::{decode, decode_with_appended, is_utf16};
pub use self::first_bytes::is_compressed;
pub use self::kind::{FileKind, Framing, Program, Syntax};
pub use self::language::Language;
pub use self::limits::MAX_SIZE;
pub use self::name::{file_name, is_plain_toml};
pub use self::pointer::{LfsPointer, PointerOrEncrypted, is_annex_link, parse_sha256, to_hex};
pub use self::reader::{LOOK_BEHIND, PARAGRAPH_REACH, RecordReader};
pub use self::skip::{Skip, is_test};
pub use self::unread::{ReadError, Unread, or_exclude};
