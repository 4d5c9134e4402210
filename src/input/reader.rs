//! Cuts content into chunks that can be checked separately.
//!
//! A document is one chunk. A log or a text is cut between records, so that memory stays small and
//! threads can share the work.

use std::io::{ErrorKind, Read};
use std::sync::Arc;

use super::content::{Content, Stream};
use super::decompress::{Decompressed, Meter};
use super::encoding::UTF8_MARK;
use super::{
    Chunk, FileKind, Framing, MAX_SIZE, ReadError, Syntax, Unread, blocks, decode, documents,
    is_utf16, records,
};

/// How much of a log one thread takes at a time. This much fits in the cache of a core.
const CHUNK_SIZE: usize = 256 << 10;
/// A check of JSON Lines may look this far before its chunk.
pub const LOOK_BEHIND: usize = 4 << 10;
/// A check of text may look this far before and after its chunk.
pub const PARAGRAPH_REACH: usize = 64 << 10;

pub struct RecordReader {
    kind: FileKind,
    /// What was read and not yet handed out. Its last record may be unfinished.
    pending: Chunk,
    source: Option<Stream>,
    size: Option<u64>,
    /// Present if the source decompresses.
    meter: Option<Arc<Meter>>,
}

impl RecordReader {
    pub fn new(plain: Decompressed, kind: FileKind) -> Result<Self, ReadError> {
        if plain.hides_text(kind) {
            return Err(Unread::UnknownCompression.into());
        }
        let kind = kind.given_first_bytes(plain.head());
        let Decompressed { content: Content { head, rest, size }, meter } = plain;
        let needs_decoding = is_utf16(&head);
        let start = if head.starts_with(UTF8_MARK) { UTF8_MARK.len() } else { 0 };
        let pending = Chunk { span: start..head.len(), buffer: head, ..Chunk::default() };
        let mut reader = Self { kind, pending, source: rest, size, meter };
        if needs_decoding {
            reader.decode_utf16()?;
        }
        Ok(reader)
    }

    /// UTF-16 is decoded in one piece, so the size limit is on the whole file.
    fn decode_utf16(&mut self) -> Result<(), ReadError> {
        self.read_to_end()?;
        let stored = Arc::clone(&self.pending.buffer);
        let text = decode(&stored).into_owned().into_bytes();
        self.pending = Chunk {
            span: 0..text.len(),
            buffer: text.into(),
            utf16: Some(stored),
            ..Chunk::default()
        };
        Ok(())
    }

    pub fn kind(&self) -> FileKind {
        self.kind
    }

    /// Whether the last chunk was handed out.
    pub fn is_done(&self) -> bool {
        self.source.is_none() && self.pending.span.is_empty()
    }

    /// The next chunk, which is empty only at the end. An error ends the reading.
    pub fn next_chunk(&mut self) -> Result<Chunk, ReadError> {
        let length = match self.kind.framing {
            Framing::Whole => self.read_to_end(),
            Framing::Records | Framing::Paragraphs | Framing::Sections => self.read_records(),
        };
        if length.is_err() {
            (self.source, self.pending) = (None, Chunk::default());
        }
        Ok(Chunk { program: self.kind.program(), ..self.pending.split_off_front(length?) })
    }

    /// Reads all that is left, and returns its length.
    fn read_to_end(&mut self) -> Result<usize, ReadError> {
        let size = self.size.unwrap_or(0);
        if size > MAX_SIZE as u64 {
            return Err(Unread::TooLarge.into());
        }
        // Asking for one byte more than the known size finds the end without growing the buffer.
        self.read_more((size as usize + 1).saturating_sub(self.pending.buffer.len()))?;
        while self.source.is_some() {
            self.read_more(self.pending.span.len().max(CHUNK_SIZE))?;
        }
        if self.pending.span.len() > MAX_SIZE {
            return Err(Unread::TooLarge.into());
        }
        Ok(self.pending.span.len())
    }

    /// Reads until at least one record is complete, and returns the length of the complete ones.
    fn read_records(&mut self) -> Result<usize, ReadError> {
        loop {
            // Doubling the read keeps the time linear in a very long record.
            self.read_more(self.pending.span.len().max(CHUNK_SIZE))?;
            let text = self.pending.text();
            if self.source.is_none() {
                return Ok(text.len());
            }
            let ahead = if self.holds_text() { PARAGRAPH_REACH } else { 0 };
            let limit = text.len().saturating_sub(ahead);
            let starts_file = self.pending.offset() <= UTF8_MARK.len();
            let whole = match self.kind.syntax {
                Syntax::Yaml => documents::around(text, limit).start,
                Syntax::Markdown => blocks::chunk_end(text, limit, starts_file),
                _ => records::start_at_or_before(text, limit),
            };
            if whole > 0 {
                return Ok(whole);
            }
        }
    }

    /// Whether the file may be read as text, which needs more of a chunk's surroundings.
    fn holds_text(&self) -> bool {
        matches!(self.kind.syntax, Syntax::Text | Syntax::Yaml | Syntax::Markdown)
    }

    /// Adds up to `wanted` bytes to what is pending, and drops the source at its end.
    fn read_more(&mut self, wanted: usize) -> Result<(), ReadError> {
        let behind = if self.holds_text() { PARAGRAPH_REACH } else { LOOK_BEHIND };
        let Some(source) = &mut self.source else { return Ok(()) };
        let Chunk { buffer, span, buffer_offset, .. } = std::mem::take(&mut self.pending);
        let room = (MAX_SIZE + 1).saturating_sub(span.len());
        if room == 0 {
            return Err(Unread::TooLarge.into());
        }
        let largest = self.meter.as_ref().map_or(u64::MAX, |meter| meter.largest_record());
        if span.len() as u64 > largest {
            return Err(Unread::ExpandsTooFar.into());
        }
        // Reading one chunk past the limit is enough to show that the record is too large.
        let room = room.min(((largest - span.len() as u64) as usize).saturating_add(CHUNK_SIZE));
        let dropped = span.start.saturating_sub(behind);
        let mut buffer = match dropped {
            0 => Arc::unwrap_or_clone(buffer),
            _ => buffer[dropped..].to_vec(),
        };
        if fill(source, &mut buffer, wanted.min(room))? == Filled::ReachedEnd {
            self.source = None;
        }
        self.pending = Chunk {
            span: span.start - dropped..buffer.len(),
            buffer: buffer.into(),
            buffer_offset: buffer_offset + dropped,
            ..Chunk::default()
        };
        Ok(())
    }
}

#[derive(PartialEq)]
enum Filled {
    Fully,
    ReachedEnd,
}

fn fill(source: &mut Stream, buffer: &mut Vec<u8>, wanted: usize) -> Result<Filled, ReadError> {
    buffer.reserve_exact(wanted);
    let goal = buffer.len() + wanted;
    while buffer.len() < goal {
        // The buffer is zeroed a chunk at a time, so that the read finds it still in the cache.
        let start = buffer.len();
        buffer.resize(goal.min(start + CHUNK_SIZE), 0);
        let mut end = start;
        while end < buffer.len() {
            match source.read(&mut buffer[end..]) {
                Ok(0) => {
                    buffer.truncate(end);
                    return Ok(Filled::ReachedEnd);
                }
                Ok(length) => end += length,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(ReadError::of_io(error)),
            }
        }
    }
    Ok(Filled::Fully)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::{CHUNK_SIZE, Content, Decompressed, FileKind, RecordReader};
    use crate::error::Error;

    fn chunks(name: &str, text: &str) -> Vec<(usize, String)> {
        let source = Cursor::new(text.as_bytes().to_vec());
        let content = Content::of_stream(source, None, |error| Error::usage(error, "")).unwrap();
        let plain = Decompressed::new(content).unwrap();
        let mut reader = RecordReader::new(plain, FileKind::of(name.as_bytes())).unwrap();
        let mut chunks = Vec::new();
        while !reader.is_done() {
            let chunk = reader.next_chunk().unwrap();
            chunks.push((chunk.offset(), String::from_utf8(chunk.text().to_vec()).unwrap()));
        }
        chunks
    }

    #[test]
    fn chunks_hold_whole_records_and_lose_nothing() {
        let long = format!("[\"{}\"]\n", "x".repeat(3 * CHUNK_SIZE));
        for (name, record, times) in [
            ("a.jsonl", "[1]\n", 200_000),
            ("a.jsonl", "[\n 1,\n 2\n]\n", 70_000),
            ("a.jsonl", &long, 5),
            ("a.yaml", "---\na:\n\n- 1\n", 70_000),
            ("a.md", "```\na\n\nb\n```\n", 70_000),
        ] {
            let text = record.repeat(times);
            let chunks = chunks(name, &text);
            assert!(chunks.len() > 1);
            let mut expected_offset = 0;
            for (offset, chunk) in chunks {
                assert_eq!((offset, chunk.len() % record.len()), (expected_offset, 0));
                expected_offset += chunk.len();
            }
            assert_eq!(expected_offset, text.len());
        }
    }

    #[test]
    fn a_document_is_one_chunk_after_its_byte_order_mark() {
        let text = "[1]\n".repeat(CHUNK_SIZE);
        assert_eq!(chunks("a.json", &format!("\u{feff}{text}")), [(3, text)]);
    }
}
