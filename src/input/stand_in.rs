//! Files that stand in Git for content that is kept elsewhere.

use bstr::ByteSlice;

/// By the specification, a pointer is smaller than this.
const POINTER_LIMIT: usize = 1024;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LfsPointer {
    pub sha256: [u8; 32],
    pub size: u64,
}

impl LfsPointer {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        if bytes.len() >= POINTER_LIMIT || !bytes.starts_with(b"version https://") {
            return None;
        }
        let field =
            |name: &str| bytes.lines().find_map(|line| line.to_str().ok()?.strip_prefix(name));
        Some(Self {
            sha256: parse_sha256(field("oid sha256:")?)?,
            size: field("size ")?.parse().ok()?,
        })
    }
}

/// Reads 64 hex digits, in either letter case.
pub fn parse_sha256(hex: &str) -> Option<[u8; 32]> {
    gix_hash::ObjectId::from_hex(hex.as_bytes()).ok()?.as_bytes().try_into().ok()
}

pub fn to_hex(sha256: &[u8; 32]) -> String {
    gix_hash::ObjectId::from_bytes_or_panic(sha256).to_string()
}
