//! Git LFS pointers, and the local store behind them.

use std::path::Path;

use bstr::ByteSlice;

use super::Content;

/// By the specification, a pointer is smaller than this.
const LARGEST: usize = 1024;

pub struct Pointer {
    pub sha256: String,
    size: u64,
}

impl Pointer {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        if bytes.len() >= LARGEST || !bytes.starts_with(b"version https://") {
            return None;
        }
        let field =
            |name: &str| bytes.lines().find_map(|line| line.to_str().ok()?.strip_prefix(name));
        let sha256 = field("oid sha256:")?.to_owned();
        let is_hash = sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then_some(Self { sha256, size: field("size ")?.parse().ok()? })
    }

    /// A file of the wrong size is a broken download, and counts as absent.
    pub fn resolve(self, store: Option<&Path>) -> Content {
        let hash = &self.sha256;
        let file = store.map(|store| store.join(&hash[..2]).join(&hash[2..4]).join(hash));
        match file.filter(|file| file.metadata().is_ok_and(|metadata| metadata.len() == self.size))
        {
            Some(file) => Content::Stored(file),
            None => Content::Absent(self),
        }
    }
}
