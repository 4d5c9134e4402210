//! Loose objects: one zlib stream each, with a header before the content.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use flate2::read::ZlibDecoder;
use gix_hash::ObjectId;

use super::stored::Stored;

/// Room for the longest kind, a 64-bit size and the NUL.
const LONGEST_HEADER: usize = 32;

pub(super) fn path(folder: &Path, id: &ObjectId) -> PathBuf {
    let hex = id.to_string();
    folder.join(&hex[..2]).join(&hex[2..])
}

pub(super) fn open(folder: &Path, id: &ObjectId) -> io::Result<Option<Stored>> {
    let file = match File::open(path(folder, id)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        opened => opened?,
    };
    let mut stream = BufReader::with_capacity(LONGEST_HEADER, ZlibDecoder::new(file));
    let mut header = Vec::new();
    stream.by_ref().take(LONGEST_HEADER as u64).read_until(0, &mut header)?;
    let (kind, size, _) = gix_object::decode::loose_header(&header).map_err(io::Error::other)?;
    Stored::of_stream(kind, size, stream).map(Some)
}
