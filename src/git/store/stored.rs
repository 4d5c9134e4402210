//! An object as the store hands it out: in memory if it is small, and otherwise as a stream.

use std::io::{self, Read};

use gix_object::Kind;

use crate::input::Bytes;

/// Streaming an object over this size spares the time and memory of holding it.
pub(super) const LARGE: u64 = 4 << 20;

#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    pub bytes: Bytes,
}

pub(super) enum Stored {
    Small(Object),
    /// If the object is damaged, reading the stream to its end gives an error.
    Large {
        kind: Kind,
        size: u64,
        stream: Box<dyn Read + Send>,
    },
}

impl Stored {
    /// A small object is read at once. `stream` must verify its checksum when it reaches its end.
    pub fn of_stream(
        kind: Kind,
        size: u64,
        stream: impl Read + Send + 'static,
    ) -> io::Result<Self> {
        let stored = Self::Large { kind, size, stream: Box::new(ExactSize { stream, left: size }) };
        if size > LARGE { Ok(stored) } else { stored.into_object().map(Self::Small) }
    }

    pub fn into_object(self) -> io::Result<Object> {
        match self {
            Self::Small(object) => Ok(object),
            Self::Large { kind, size, mut stream } => {
                // A damaged header can claim any size, so only a modest one is allocated ahead.
                let mut bytes = Vec::with_capacity(size.min(16 * LARGE) as usize);
                stream.read_to_end(&mut bytes)?;
                Ok(Object { kind, bytes: bytes.into() })
            }
        }
    }
}

pub(super) fn wrong_size() -> io::Error {
    io::Error::other("it is not of the size that its header gives")
}

/// Fails unless the stream has exactly the size that its header gave.
struct ExactSize<R> {
    stream: R,
    left: u64,
}

impl<R: Read> Read for ExactSize<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        if length == 0 && self.left > 0 && !buffer.is_empty() {
            return Err(wrong_size());
        }
        self.left = self.left.checked_sub(length as u64).ok_or_else(wrong_size)?;
        Ok(length)
    }
}
