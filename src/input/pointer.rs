//! Recognizes files whose real content is not in Git: the pointers of Git LFS and git-annex, and
//! files that git-crypt encrypted.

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
const ANNEX_FOLDER: &[u8] = b"/annex/objects/";
/// No system makes a symbolic link with a longer target.
const LONGEST_LINK: usize = 4096;
const GIT_CRYPT_START: &[u8] = b"\0GITCRYPT\0";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PointerOrEncrypted {
    Lfs(LfsPointer),
    /// The string is the key under which the annex keeps the content.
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
        if let Some(key) = annex_key(head) {
            return Some(Self::Annex(key.to_owned()));
        }
        LfsPointer::parse(head).map(Self::Lfs)
    }
}

/// Whether this target of a symbolic link makes it a locked file of git-annex.
pub fn is_annex_link(target: &[u8]) -> bool {
    annex_key(target).is_some()
}

/// The key in the pointer of an unlocked file, or in the target of a locked file's link.
fn annex_key(head: &[u8]) -> Option<&str> {
    if let Some(rest) = head.strip_prefix(ANNEX_FOLDER) {
        // git-annex treats the file as ordinary content if unrelated lines follow the pointer.
        let is_pointer = rest.lines().skip(1).all(|line| line.contains_str("/annex/"));
        return key_at_end(rest.lines().next()?).filter(|_| is_pointer);
    }
    // A link leads up to the Git folder, and from there to `annex/objects/…/KEY/KEY`.
    if !(head.starts_with(b"../") || head.starts_with(b".git/")) || head.len() > LONGEST_LINK {
        return None;
    }
    let key = key_at_end(head)?;
    let is_link = head.contains_str(ANNEX_FOLDER)
        && head.ends_with_str(format!("/{key}/{key}"))
        && !head.contains(&b'\n');
    is_link.then_some(key)
}

fn key_at_end(path: &[u8]) -> Option<&str> {
    super::file_name(path).to_str().ok().filter(|key| key.contains("--"))
}

impl LfsPointer {
    /// Like git-lfs, this allows blank lines, CRLF, space around the text and extension lines.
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
    use super::{PointerOrEncrypted, is_annex_link};

    #[test]
    fn a_locked_file_is_a_link_into_the_annex() {
        for (target, expected) in [
            (".git/annex/objects/Xk/9q/MD5-s1--a/MD5-s1--a", true),
            ("../../.git/modules/a/annex/objects/Xk/9q/MD5-s1--a/MD5-s1--a", true),
            ("../runs/MD5-s1--a/MD5-s1--a", false),
            (".git/annex/objects/Xk/9q/MD5-s1--a", false),
            ("../\n{}\n/annex/objects/Xk/9q/MD5-s1--a/MD5-s1--a", false),
        ] {
            assert_eq!(is_annex_link(target.as_bytes()), expected, "{target}");
        }
    }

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
