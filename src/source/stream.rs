//! Reads a large blob a piece at a time, which spares the time and memory of holding it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::read::ZlibDecoder;

pub struct Stream {
    content: BufReader<ZlibDecoder<File>>,
    left: u64,
}

impl Stream {
    pub(super) fn packed(pack: &Path, offset: u64, size: u64) -> io::Result<Self> {
        let mut file = File::open(pack)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(Self { content: BufReader::new(ZlibDecoder::new(file)), left: size })
    }

    pub(super) fn loose(file: &Path, size: u64) -> io::Result<Self> {
        let mut stream = Self::packed(file, 0, size)?;
        // Its header ends with a NUL.
        stream.content.skip_until(0)?;
        Ok(stream)
    }

    /// Adds up to `most` bytes to the buffer.
    pub fn append(&mut self, buffer: &mut Vec<u8>, most: u64) -> io::Result<()> {
        let (start, length) = (buffer.len(), most.min(self.left));
        buffer.resize(start + length as usize, 0);
        self.content.read_exact(&mut buffer[start..])?;
        self.left -= length;
        // Reading past the end is what verifies the checksum.
        if self.left == 0 && !self.content.fill_buf()?.is_empty() {
            return Err(io::Error::other("it is longer than its header says"));
        }
        Ok(())
    }
}
