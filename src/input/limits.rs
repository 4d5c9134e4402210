//! The limits on what is read. They keep time and memory linear in the stored size.

/// The largest document or record, in bytes.
pub const MAX_SIZE: usize = 1 << 30;

/// How many times a file may have been compressed.
pub(super) const MOST_LAYERS: usize = 8;
/// Beyond the three free sizes below, content may be this many times its stored size.
pub(super) const MOST_EXPANSION: u64 = 200;
/// One document or record may always reach this size. It is what reading holds in memory.
pub(super) const FREE_RECORD_SIZE: u64 = 64 << 20;
/// A whole log may always reach this size.
pub(super) const FREE_FILE_SIZE: u64 = 1 << 30;
/// The inner layers of compression may always reach this size together. It is small because a
/// byte that must be decoded again costs far more than a byte of text.
pub(super) const FREE_INNER_SIZE: u64 = 4 << 20;

/// One file can hold any number of embedded ones, so these get no free size. They may instead
/// expand as far as gzip ever does.
pub(super) const MOST_EMBEDDED_EXPANSION: usize = 1032;
