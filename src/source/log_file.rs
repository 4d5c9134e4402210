//! Reads a JSON Lines file in pieces of whole lines, so that threads share it and memory stays flat.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memchr;

use crate::document::MAX_SIZE;

/// Read past a piece's end at once, as its last line most likely ends in there.
const OVERHANG: usize = 16 << 10;

pub struct LogFile {
    file: File,
    buffer: Vec<u8>,
}

/// The lines that start within one stretch of the file.
pub struct Piece<'a> {
    pub lines: &'a [u8],
    /// One more line starts here, and is over the limit.
    pub ends_with_overlong_line: bool,
}

impl LogFile {
    /// Small enough to stay in a core's cache between the read and the search.
    pub const PIECE: usize = 256 << 10;

    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { file: File::open(path)?, buffer: Vec::new() })
    }

    pub fn piece(&mut self, number: u64) -> io::Result<Piece<'_>> {
        // The byte before the piece tells whether a line starts with it.
        let before = usize::from(number > 0);
        let offset = number * Self::PIECE as u64 - before as u64;
        let last = before + Self::PIECE - 1;
        self.buffer.clear();
        self.append(offset, last + OVERHANG)?;
        let owned = &self.buffer[..last.min(self.buffer.len())];
        let start = match memchr(b'\n', owned) {
            _ if number == 0 => 0,
            Some(newline) => newline + 1,
            None => return Ok(Piece { lines: &[], ends_with_overlong_line: false }),
        };
        let last_line = memchr::memrchr(b'\n', owned).map_or(0, |newline| newline + 1);
        let end = match memchr(b'\n', &self.buffer[owned.len()..]) {
            Some(newline) => owned.len() + newline + 1,
            None => {
                let read = self.buffer.len();
                let Some(rest) =
                    self.measure_line(offset + read as u64, MAX_SIZE + 1 - (read - last_line))?
                else {
                    return Ok(Piece {
                        lines: &self.buffer[start..last_line],
                        ends_with_overlong_line: true,
                    });
                };
                self.append(offset + read as u64, rest)?;
                self.buffer.len()
            }
        };
        Ok(Piece { lines: &self.buffer[start..end], ends_with_overlong_line: false })
    }

    fn append(&mut self, offset: u64, length: usize) -> io::Result<()> {
        self.buffer.try_reserve_exact(length)?;
        self.file.seek(SeekFrom::Start(offset))?;
        (&self.file).take(length as u64).read_to_end(&mut self.buffer).map(drop)
    }

    /// The bytes from `offset` through the line's end, if at most `limit`. None of them is kept.
    fn measure_line(&mut self, offset: u64, limit: usize) -> io::Result<Option<usize>> {
        self.file.seek(SeekFrom::Start(offset))?;
        let mut reader =
            io::BufReader::with_capacity(Self::PIECE, (&self.file).take(limit as u64 + 1));
        let length = io::BufRead::skip_until(&mut reader, b'\n')?;
        Ok((length <= limit).then_some(length))
    }
}
