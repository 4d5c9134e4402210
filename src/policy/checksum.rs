//! The hash that a pin holds. Users have stored these, so its definition never changes.

use bstr::ByteSlice;
use memchr::memchr_iter;
use sha2::{Digest, Sha256};

use crate::bytes::line_start;
use crate::error::Result;
use crate::input::{Content, FileKind, decode_with_appended, is_utf16};
use crate::syntax::json;

/// The SHA-256 of a file's content with LF line ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Checksum {
    pub sha256: [u8; 32],
    /// Only this many lines are hashed, so the file may grow.
    pub lines: Option<usize>,
}

impl Checksum {
    pub fn may_grow(kind: FileKind) -> bool {
        kind.is_log() && kind.compression.is_none()
    }

    /// Hashes all the content. The last line of a log is left out if its writer has not finished
    /// it.
    pub fn of(kind: FileKind, content: Content) -> Result<Self> {
        if !Self::may_grow(kind) || content.is_compressed() {
            return Ok(Self { sha256: hash(content, None)?, lines: None });
        }
        let mut hasher = LineHasher::default();
        let mut last_line = Vec::new();
        for_each_piece(content, |piece| {
            let (whole_lines, rest) = piece.split_at(line_start(piece, piece.len()));
            if !whole_lines.is_empty() {
                hasher.update(&std::mem::take(&mut last_line));
                hasher.update(whole_lines);
            }
            last_line.extend_from_slice(rest);
        })?;
        if json::parse(&last_line).is_ok() {
            hasher.update(&last_line);
        }
        hasher.end_last_line();
        Ok(Self { lines: Some(hasher.lines), sha256: hasher.finish() })
    }

    pub fn holds_for(&self, content: Content) -> Result<bool> {
        Ok(hash(content, self.lines)? == self.sha256)
    }
}

fn hash(content: Content, lines: Option<usize>) -> Result<[u8; 32]> {
    let mut hasher = LineHasher { most_lines: lines, ..LineHasher::default() };
    for_each_piece(content, |piece| hasher.update(piece))?;
    if lines.is_some() {
        hasher.end_last_line();
    }
    Ok(hasher.finish())
}

/// A UTF-8 byte order mark is content, as it is to `sha256sum`. UTF-16 is hashed as UTF-8.
fn for_each_piece(content: Content, mut take: impl FnMut(&[u8])) -> Result<()> {
    if !is_utf16(content.head()) {
        return content.for_each_piece(take);
    }
    take(&decode_with_appended(&content.into_bytes()?));
    Ok(())
}

/// Hashes text that comes in pieces, with each CRLF as LF.
#[derive(Default)]
struct LineHasher {
    sha256: Sha256,
    lines: usize,
    most_lines: Option<usize>,
    /// The last piece ended with a CR, which is not hashed until the next byte is known.
    holds_back_cr: bool,
    is_in_line: bool,
}

impl LineHasher {
    fn update(&mut self, mut piece: &[u8]) {
        let lines_left = self.most_lines.map_or(usize::MAX, |most| most - self.lines);
        if lines_left == 0 || piece.is_empty() {
            return;
        }
        if let Some(last_newline) =
            self.most_lines.and_then(|_| memchr_iter(b'\n', piece).nth(lines_left - 1))
        {
            piece = &piece[..=last_newline];
        }
        self.lines += memchr_iter(b'\n', piece).count();
        self.is_in_line = !piece.ends_with(b"\n");
        if self.holds_back_cr && !piece.starts_with(b"\n") {
            self.sha256.update("\r");
        }
        self.holds_back_cr = piece.ends_with(b"\r");
        let piece = piece.strip_suffix(b"\r").unwrap_or(piece);
        for (index, part) in piece.split_str("\r\n").enumerate() {
            self.sha256.update(if index == 0 { "" } else { "\n" });
            self.sha256.update(part);
        }
    }

    fn release_cr(&mut self) {
        if std::mem::take(&mut self.holds_back_cr) {
            self.sha256.update("\r");
        }
    }

    /// A log's last line gains its line end when the log grows, so it is hashed with one.
    fn end_last_line(&mut self) {
        self.release_cr();
        if self.is_in_line {
            self.update(b"\n");
        }
    }

    fn finish(mut self) -> [u8; 32] {
        self.release_cr();
        self.sha256.finalize().into()
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::LineHasher;

    #[test]
    fn the_hash_is_the_same_wherever_the_pieces_meet() {
        let text = b"a\r\nb\r\r\nc\rd\ne\r";
        for (most_lines, hashed) in
            [(None, "a\nb\r\nc\rd\ne\r"), (Some(2), "a\nb\r\n"), (Some(0), "")]
        {
            for seam in 0..=text.len() {
                let mut hasher = LineHasher { most_lines, ..LineHasher::default() };
                hasher.update(&text[..seam]);
                hasher.update(&text[seam..]);
                assert_eq!(hasher.finish(), <[u8; 32]>::from(Sha256::digest(hashed)), "at {seam}");
            }
        }
    }
}
