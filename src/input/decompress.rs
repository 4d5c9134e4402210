//! Decompresses content as it is read, within a limit on how far it may expand.

use std::io::{self, BufReader, Cursor, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;

use super::content::{Content, Stream, source_error};
use super::kind::Compression;
use super::zstandard::ZstandardFrames;
use super::{ReadError, Unread};
use crate::error::Error;

/// Beyond the two sizes below, content may be this many times the bytes that it came from.
pub(super) const MOST_EXPANSION: u64 = 200;
/// One document or record may always reach this size. It is what reading holds in memory.
pub(super) const FREE_RECORD_SIZE: u64 = 64 << 20;
/// A whole log may always reach this size.
pub(super) const FREE_FILE_SIZE: u64 = 1 << 30;
/// Twice what the strongest preset of `xz` needs.
const XZ_MEMORY_IN_KIB: u32 = 130 << 10;

/// Watches the compressed side of a decoder.
#[derive(Default)]
pub(super) struct Meter {
    consumed: AtomicU64,
    /// A decoder rewords the errors of its source, and those must not pass for a damaged stream.
    failure: OnceLock<Error>,
}

impl Meter {
    pub fn largest_record(&self) -> u64 {
        self.earned().max(FREE_RECORD_SIZE)
    }

    fn earned(&self) -> u64 {
        MOST_EXPANSION * self.consumed.load(Ordering::Relaxed)
    }
}

pub(super) fn decompress(
    content: Content,
    compression: Compression,
) -> Result<(Content, Arc<Meter>), ReadError> {
    let meter = Arc::new(Meter::default());
    // Rotating an empty log can leave a file of no bytes, which hides nothing.
    if content.head.is_empty() {
        return Ok((content, meter));
    }
    let rest = content.rest.unwrap_or_else(|| Box::new(io::empty()));
    let source = Cursor::new(Arc::unwrap_or_clone(content.head)).chain(rest);
    let source = BufReader::with_capacity(32 << 10, Metered { source, meter: Arc::clone(&meter) });
    let has_many_streams = true;
    let decoder: Stream = match compression {
        Compression::Gzip => Box::new(MultiGzDecoder::new(source)),
        Compression::Zstandard => Box::new(ZstandardFrames::new(source)),
        Compression::Xz => {
            Box::new(XzReader::new_mem_limit(source, has_many_streams, XZ_MEMORY_IN_KIB))
        }
        Compression::Bzip2 => Box::new(MultiBzDecoder::new(source)),
    };
    let expansion = Expansion { decoder, meter: Arc::clone(&meter), produced: 0 };
    Ok((Content::of_named_stream(expansion, None).map_err(ReadError::of_io)?, meter))
}

struct Metered<R> {
    source: R,
    meter: Arc<Meter>,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer).map_err(|error| {
            io::Error::other(self.meter.failure.get_or_init(|| source_error(error)).clone())
        })?;
        self.meter.consumed.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}

/// Its errors hold the [`Error`] of the source, or an [`Unread`].
struct Expansion {
    decoder: Stream,
    meter: Arc<Meter>,
    produced: u64,
}

impl Read for Expansion {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer);
        if let Some(failure) = self.meter.failure.get() {
            return Err(io::Error::other(failure.clone()));
        }
        let length = read.map_err(|error| io::Error::other(Unread::Damaged(error.to_string())))?;
        self.produced += length as u64;
        if self.produced > self.meter.earned().max(FREE_FILE_SIZE) {
            return Err(io::Error::other(Unread::ExpandsTooFar));
        }
        Ok(length)
    }
}
