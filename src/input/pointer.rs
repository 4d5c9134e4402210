//! Files that stand in Git for content that is kept elsewhere, or encrypted.

use std::fmt;

use bstr::ByteSlice;

/// By its specification, a pointer of Git LFS is smaller than this.
const LFS_POINTER_LIMIT: usize = 1024;
/// The current version, and the two earlier ones that git-lfs still reads.
const LFS_VERSIONS: [&str; 3] = [
    "https://git-lfs.github.com/spec/v1",
    "https://hawser.github.com/spec/v1",
    "http://git-media.io/v/2",
];
const ANNEX_START: &[u8] = b"/annex/objects/";
const GIT_CRYPT_START: &[u8] = b"\0GITCRYPT\0";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PointerOrEncrypted {
    Lfs(LfsPointer),
    /// With the key that names the content.
    Annex(String),
    GitCrypt,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LfsPointer {
    pub sha256: [u8; 32],
    pub size: u64,
}

impl PointerOrEncrypted {
    /// `head` is the start of the file.
    pub fn parse(head: &[u8]) -> Option<Self> {
        if head.starts_with(GIT_CRYPT_START) {
            return Some(Self::GitCrypt);
        }
        if let Some(rest) = head.strip_prefix(ANNEX_START) {
            let key = super::file_name(rest.lines().next()?).to_str().ok()?;
            // git-annex takes a pointer with other lines after it for content.
            let is_pointer =
                key.contains("--") && rest.lines().skip(1).all(|line| line.contains_str("/annex/"));
            return is_pointer.then(|| Self::Annex(key.to_owned()));
        }
        LfsPointer::parse(head).map(Self::Lfs)
    }
}

impl LfsPointer {
    /// Like git-lfs, this takes blank lines, CRLF, space around the text and extension lines.
    fn parse(bytes: &[u8]) -> Option<Self> {
        if bytes.len() >= LFS_POINTER_LIMIT || !bytes.contains_str("oid sha256:") {
            return None;
        }
        let lines = bytes.to_str().ok()?.trim().lines();
        let lines: Vec<_> =
            lines.filter(|line| !line.is_empty() && !line.starts_with("ext-")).collect();
        let [version, oid, size] = lines[..] else { return None };
        LFS_VERSIONS.contains(&version.strip_prefix("version ")?).then_some(Self {
            sha256: parse_sha256(oid.strip_prefix("oid sha256:")?)?,
            size: size.strip_prefix("size ")?.parse().ok()?,
        })
    }
}

impl fmt::Display for LfsPointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (version, hash) = (LFS_VERSIONS[0], to_hex(&self.sha256));
        writeln!(f, "version {version}\noid sha256:{hash}\nsize {}", self.size)
    }
}

/// Reads 64 hex digits, in either letter case.
pub fn parse_sha256(hex: &str) -> Option<[u8; 32]> {
    gix_hash::ObjectId::from_hex(hex.as_bytes()).ok()?.as_bytes().try_into().ok()
}

pub fn to_hex(sha256: &[u8; 32]) -> String {
    gix_hash::ObjectId::from_bytes_or_panic(sha256).to_string()
}

#[cfg(test)]
mod tests {
    use super::PointerOrEncrypted;

    /// The verdicts are those of `git lfs pointer --check`, version 3.3.
    #[test]
    fn a_pointer_is_what_git_lfs_takes_for_one() {
        for (text, is_pointer) in [
            ("\nversion http://git-media.io/v/2\noid @\nsize 5\n", true),
            ("version https://hawser.github.com/spec/v1\r\noid @\r\nsize 5\r\n", true),
            ("  version https://git-lfs.github.com/spec/v1\n\next-0-a @\noid @\nsize +5  ", true),
            ("ext-0-a @\nversion https://git-lfs.github.com/spec/v1\noid @\nsize 5", true),
            ("\u{a0}version https://git-lfs.github.com/spec/v1\noid @\nsize 5\n", true),
            ("version https://x/v1\noid @\nsize 5\n", false),
            ("version https://git-lfs.github.com/spec/v1\noid @\nsize 5\n{\"a\":1}\n", false),
        ] {
            let text = text.replace('@', &format!("sha256:{}", "a".repeat(64)));
            assert_eq!(
                PointerOrEncrypted::parse(text.as_bytes()).is_some(),
                is_pointer,
                "{text:?}"
            );
        }
    }
}
