//! Maps a JSON Lines file in pieces of whole lines, so that threads share it and memory stays flat.
//!
//! Copying a log out of the page cache takes longer than searching it.

use std::fs::File;
use std::io;
use std::ops::Range;

use memchr::{memchr, memrchr};
use memmap2::{Mmap, MmapOptions};

use crate::document::MAX_SIZE;

const PIECE: u64 = 8 << 20;

pub struct LogFile {
    file: File,
    length: u64,
}

/// The lines that start within one stretch of the file.
pub struct Piece {
    map: Mmap,
    lines: Range<usize>,
    /// One more line starts here, and is over the limit.
    pub ends_with_overlong_line: bool,
}

impl Piece {
    pub fn lines(&self) -> &[u8] {
        &self.map[self.lines.clone()]
    }
}

impl LogFile {
    pub fn new(file: File, length: u64) -> Self {
        Self { file, length }
    }

    pub fn pieces(&self) -> u64 {
        self.length.div_ceil(PIECE)
    }

    pub fn piece(&self, number: u64) -> io::Result<Piece> {
        // A line starts in this piece when the line end before it lies in `from..to`.
        let (from, to) =
            ((number * PIECE).saturating_sub(1), ((number + 1) * PIECE - 1).min(self.length));
        let map = self.map(from..to)?;
        let start = match memchr(b'\n', &map) {
            _ if number == 0 => 0,
            Some(newline) => newline + 1,
            None => return Ok(Piece { map, lines: 0..0, ends_with_overlong_line: false }),
        };
        let last_line = memrchr(b'\n', &map).map_or(0, |newline| newline + 1);
        Ok(match self.line_end(to, from + (last_line + MAX_SIZE) as u64)? {
            Some(end) => Piece {
                map: self.map(from..end)?,
                lines: start..(end - from) as usize,
                ends_with_overlong_line: false,
            },
            None => Piece { map, lines: start..last_line, ends_with_overlong_line: true },
        })
    }

    /// Just past the first line end in `from..=last`, or the file's end if that comes first.
    fn line_end(&self, mut from: u64, last: u64) -> io::Result<Option<u64>> {
        let stop = self.length.min(last + 1);
        while from < stop {
            let window = self.map(from..stop.min(from + PIECE))?;
            if let Some(newline) = memchr(b'\n', &window) {
                return Ok(Some(from + newline as u64 + 1));
            }
            from += PIECE;
        }
        Ok((self.length <= last).then_some(self.length))
    }

    #[expect(unsafe_code, reason = "there is no safe way to map a file")]
    fn map(&self, range: Range<u64>) -> io::Result<Mmap> {
        // SAFETY: logs are appended to, which leaves the mapped range as it is. If one
        // is cut short meanwhile, the process dies with SIGBUS, which is not a pass.
        unsafe {
            MmapOptions::new()
                .offset(range.start)
                .len((range.end - range.start) as usize)
                .map(&self.file)
        }
    }
}
