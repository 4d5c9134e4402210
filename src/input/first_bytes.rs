//! What the first bytes of a file say about it, whatever its name.

use memchr::memchr;

use super::encoding::is_utf16;

/// Git looks this far for a NUL.
const BINARY_REACH: usize = 8000;

/// Whether the bytes start a stream of gzip, Zstandard, xz or bzip2.
pub fn is_compressed(head: &[u8]) -> bool {
    let is_gzip = head.starts_with(b"\x1f\x8b\x08");
    // `pzstd` starts a file with a frame that is to be skipped.
    let is_zstandard =
        matches!(head, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]);
    let is_xz = head.starts_with(b"\xfd7zXZ\0");
    // Text can start with `BZh1`, so the mark of a first block, or of the end, must follow.
    let is_bzip2 = matches!(head, [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..]
        if rest.starts_with(b"1AY&SY") || rest.starts_with(b"\x17rE8P\x90"));
    is_gzip || is_zstandard || is_xz || is_bzip2
}

/// Whether the bytes start a stream of LZ4, lzip or `compress`, which have no decoder here.
pub(super) fn is_compressed_otherwise(head: &[u8]) -> bool {
    [&b"\x04\x22\x4d\x18"[..], b"LZIP\x01", b"\x1f\x9d"].iter().any(|mark| head.starts_with(mark))
}

/// Whether there is a NUL near the start that UTF-16 does not explain.
pub(super) fn is_binary(head: &[u8]) -> bool {
    let Some(nul) = memchr(0, &head[..head.len().min(BINARY_REACH)]) else { return false };
    // The byte order mark starts the file, or a part that was appended to text in UTF-8.
    let utf8_length = head[..nul].utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
    !is_utf16(&head[utf8_length..])
}

#[cfg(test)]
mod tests {
    use super::{is_binary, is_compressed};

    #[test]
    fn a_nul_near_the_start_means_binary_unless_a_byte_order_mark_explains_it() {
        let nul_after = |length: usize| [vec![b'a'; length], vec![0]].concat();
        for (bytes, expected) in [
            (&b""[..], false),
            (b"caf\xe9", false),
            (b"\x7fELF\0", true),
            (b"\0\xff\xfe", true),
            (b"\x89\xff\xfea\0", true),
            (b"\xff\xfea\0", false),
            (b"\xfe\xff\0a", false),
            (b"started\n\xff\xfea\0", false),
            (&nul_after(7999), true),
            (&nul_after(8000), false),
        ] {
            assert_eq!(is_binary(bytes), expected, "{:?}", bytes.escape_ascii().to_string());
        }
    }

    #[test]
    fn text_that_starts_like_a_stream_is_not_compressed() {
        for text in ["BZh9 is a name", "(see below)", "P*M"] {
            assert!(!is_compressed(text.as_bytes()), "{text}");
        }
    }
}
