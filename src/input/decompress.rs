//! Undoes every layer of compression as the content is read, within limits on how far it expands.
//!
//! All layers are measured against the stored bytes, so that their ratios cannot multiply.

use std::io::{self, BufReader, Cursor, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::content::{Content, Stream};
use super::first_bytes::{is_binary, is_compressed, is_compressed_otherwise};
use super::limits::{
    FREE_FILE_SIZE, FREE_INNER_SIZE, FREE_RECORD_SIZE, MOST_EXPANSION, MOST_LAYERS,
};
use super::streams::Streams;
use super::{FileKind, ReadError, Unread};
use crate::error::Error;

/// Content from which all compression was removed.
pub struct Decompressed {
    pub(super) content: Content,
    /// Absent if the content was not compressed.
    pub(super) meter: Option<Arc<Meter>>,
}

impl Decompressed {
    pub fn new(content: Content) -> Result<Self, ReadError> {
        let mut plain = Self { content, meter: None };
        for layer in 0.. {
            if !is_compressed(plain.head()) {
                break;
            } else if layer == MOST_LAYERS {
                return Err(Unread::TooManyLayers.into());
            }
            let meter = plain.meter.unwrap_or_default();
            let content = undo_layer(plain.content, &meter, layer == 0)?;
            plain = Self { content, meter: Some(meter) };
        }
        Ok(plain)
    }

    /// The first bytes.
    pub fn head(&self) -> &[u8] {
        self.content.head()
    }

    pub fn is_binary(&self) -> bool {
        is_binary(self.head())
    }

    /// Whether a file that should hold text is still compressed, in a way that has no decoder here
    /// or whose first bytes are damaged.
    pub(super) fn hides_text(&self, kind: FileKind) -> bool {
        let should_be_compressed = kind.compression.is_some() && self.meter.is_none();
        kind.is_known()
            && (is_compressed_otherwise(self.head()) || should_be_compressed && self.is_binary())
    }
}

fn undo_layer(
    content: Content,
    meter: &Arc<Meter>,
    is_outermost: bool,
) -> Result<Content, ReadError> {
    let rest = content.rest.unwrap_or_else(|| Box::new(io::empty()));
    let source = Box::new(Cursor::new(Arc::unwrap_or_clone(content.head)).chain(rest));
    let source = MeteredSource { source, meter: Arc::clone(meter), is_outermost };
    let decoder = Streams::new(BufReader::with_capacity(32 << 10, source))
        .map_err(|error| meter.explain(error))?;
    let expansion = Expansion { decoder, meter: Arc::clone(meter), produced: 0 };
    Content::of_named_stream(expansion, None).map_err(ReadError::of_io)
}

/// Counts the compressed bytes that the decoders of one file take in.
#[derive(Default)]
pub(super) struct Meter {
    stored_bytes: AtomicU64,
    /// The bytes that came out of one layer and went into the next.
    inner_bytes: AtomicU64,
    /// The first failure of a decoder's source. Decoders reword such errors, which must not pass
    /// for a damaged stream.
    failure: OnceLock<ReadError>,
}

impl Meter {
    pub fn largest_record(&self) -> u64 {
        self.limit(FREE_RECORD_SIZE)
    }

    /// How large something may be by now, if it may always reach `free_size`.
    fn limit(&self, free_size: u64) -> u64 {
        free_size.max(MOST_EXPANSION * self.stored_bytes.load(Ordering::Relaxed))
    }

    /// What an error of a decoder means.
    fn explain(&self, error: io::Error) -> ReadError {
        match (self.failure.get(), error.downcast::<Error>()) {
            (Some(failure), _) => failure.clone(),
            (None, Ok(fatal)) => fatal.into(),
            (None, Err(error)) => Unread::Damaged(error.to_string()).into(),
        }
    }
}

/// The compressed side of a decoder.
struct MeteredSource {
    source: Stream,
    meter: Arc<Meter>,
    is_outermost: bool,
}

impl MeteredSource {
    fn read_and_count(&mut self, buffer: &mut [u8]) -> Result<usize, ReadError> {
        let length = self.source.read(buffer).map_err(ReadError::of_io)?;
        let meter = &self.meter;
        let count = if self.is_outermost { &meter.stored_bytes } else { &meter.inner_bytes };
        count.fetch_add(length as u64, Ordering::Relaxed);
        if meter.inner_bytes.load(Ordering::Relaxed) > meter.limit(FREE_INNER_SIZE) {
            return Err(Unread::ExpandsTooFar.into());
        }
        Ok(length)
    }
}

impl Read for MeteredSource {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_and_count(buffer)
            .map_err(|error| self.meter.failure.get_or_init(|| error).clone().into_io())
    }
}

/// The plain side of a decoder. Its errors are made by [`ReadError::into_io`].
struct Expansion {
    decoder: Streams<BufReader<MeteredSource>>,
    meter: Arc<Meter>,
    produced: u64,
}

impl Read for Expansion {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer);
        if let Some(failure) = self.meter.failure.get() {
            return Err(failure.clone().into_io());
        }
        let length = read.map_err(|error| self.meter.explain(error).into_io())?;
        self.produced += length as u64;
        if self.produced > self.meter.limit(FREE_FILE_SIZE) {
            return Err(io::Error::other(Unread::ExpandsTooFar));
        }
        Ok(length)
    }
}
