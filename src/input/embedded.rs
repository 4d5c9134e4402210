//! Reads a file that is stored inside another, as in a `!!binary` scalar of YAML.

use std::io::Read;

use super::limits::{MAX_SIZE, MOST_EMBEDDED_EXPANSION};
use super::{Chunk, Content, Decompressed, FileKind, ReadError, RecordReader, Unread};

/// The text in `stored`, which is read as a file of no known kind is. Binary data has none.
pub fn read_embedded(stored: Vec<u8>) -> Result<Option<Chunk>, Unread> {
    read(stored).map_err(|error| match error {
        ReadError::Unread(why) => why,
        // Bytes in memory cannot fail to be read, so a decoder was refused the memory for a window.
        ReadError::Fatal(_) => Unread::EmbeddedExpandsTooFar,
    })
}

fn read(stored: Vec<u8>) -> Result<Option<Chunk>, ReadError> {
    let limit = stored.len().saturating_mul(MOST_EMBEDDED_EXPANSION).min(MAX_SIZE);
    let plain = Decompressed::new(Content::of_bytes(stored))?;
    if plain.is_binary() {
        return Ok(None);
    }
    let Content { head, rest, .. } = plain.content;
    let mut bytes = std::sync::Arc::unwrap_or_clone(head);
    if let Some(rest) = rest {
        rest.take(limit as u64).read_to_end(&mut bytes).map_err(ReadError::of_io)?;
    }
    if bytes.len() > limit {
        return Err(Unread::EmbeddedExpandsTooFar.into());
    }
    let plain = Decompressed { content: Content::of_bytes(bytes), meter: None };
    RecordReader::new(plain, FileKind::UNKNOWN)?.next_chunk().map(Some)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::{Unread, read_embedded};

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn embedded_bytes_are_read_as_a_file_is() {
        let text = |stored: Vec<u8>| read_embedded(stored).unwrap().map(|all| all.text().to_vec());
        assert_eq!(text(gzip(&gzip(b"\xff\xfea\0"))), Some(b"a".to_vec()));
        assert_eq!(text(gzip(b"\x89PNG\0")), None);
        let lines = b"a\n".repeat(500_000);
        assert_eq!(text(gzip(&lines)), Some(lines.clone()));
        assert!(matches!(read_embedded(gzip(&gzip(&lines))), Err(Unread::EmbeddedExpandsTooFar)));
        assert!(matches!(read_embedded(gzip(b"a")[..12].to_vec()), Err(Unread::Damaged(_))));
    }
}
