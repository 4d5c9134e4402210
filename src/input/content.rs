//! A file's stored bytes, whether the disk, standard input or a blob holds them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::first_bytes::is_compressed;
use super::pointer::is_annex_link;
use crate::error::{Error, Result};

pub type Bytes = Arc<Vec<u8>>;
pub(super) type Stream = Box<dyn Read + Send>;

/// How much is read when a file is opened. Most files are no larger.
const HEAD_SIZE: usize = 64 << 10;

/// The bytes of a file. A small file is all in `head`, and a large one goes on in `rest`.
pub struct Content {
    pub(super) head: Bytes,
    /// An I/O error from this stream wraps an [`Error`] that names the source.
    pub(super) rest: Option<Stream>,
    /// The size of the whole file, if it is known before reading.
    pub(super) size: Option<u64>,
}

impl Content {
    pub fn of_bytes(bytes: impl Into<Bytes>) -> Self {
        let head = bytes.into();
        Self { size: Some(head.len() as u64), head, rest: None }
    }

    pub fn of_file(location: &Path) -> Result<Self> {
        let failed = |error| Error::io("read", location, error);
        let mut file = match File::open(location) {
            Ok(file) => file,
            // A locked file of git-annex does not open if its content is absent. The target of its
            // link is then read as a pointer.
            Err(error) => {
                return annex_link_at(location).map(Self::of_bytes).ok_or_else(|| failed(error));
            }
        };
        let head = read_head(&mut file).map_err(failed)?;
        // A small file has been read whole by now, so there is no need to ask for its size.
        if head.len() < HEAD_SIZE {
            return Ok(Self::of_bytes(head));
        }
        let metadata = file.metadata().map_err(failed)?;
        let location = location.to_owned();
        let rest = NamedSource {
            source: file,
            name_error: move |error| Error::io("read", &location, error),
        };
        let size = metadata.is_file().then_some(metadata.len());
        Ok(Self { head: head.into(), rest: Some(Box::new(rest)), size })
    }

    /// `name_error` says what a failure of the source means to the user.
    pub fn of_stream(
        source: impl Read + Send + 'static,
        size: Option<u64>,
        name_error: impl Fn(io::Error) -> Error + Send + 'static,
    ) -> Result<Self> {
        Self::of_named_stream(NamedSource { source, name_error }, size).map_err(source_error)
    }

    /// Like [`Content::of_stream`], for a source whose errors already wrap their cause.
    pub(super) fn of_named_stream(
        mut source: impl Read + Send + 'static,
        size: Option<u64>,
    ) -> io::Result<Self> {
        let head = read_head(&mut source)?;
        if head.len() < HEAD_SIZE {
            return Ok(Self::of_bytes(head));
        }
        Ok(Self { head: head.into(), rest: Some(Box::new(source)), size })
    }

    /// The first bytes, which are enough to tell a pointer, compression or a binary file.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    pub fn is_compressed(&self) -> bool {
        is_compressed(&self.head)
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.for_each_piece(|piece| bytes.extend_from_slice(piece))?;
        Ok(bytes)
    }

    /// Hands all of the bytes to `take`, a piece at a time.
    pub fn for_each_piece(self, mut take: impl FnMut(&[u8])) -> Result<()> {
        take(&self.head);
        let Some(mut rest) = self.rest else { return Ok(()) };
        loop {
            let piece = read_head(&mut rest).map_err(source_error)?;
            if piece.is_empty() {
                return Ok(());
            }
            take(&piece);
        }
    }
}

/// The target of the symbolic link at this location, if it is a locked file of git-annex.
pub fn annex_link_at(location: &Path) -> Option<Vec<u8>> {
    let target = location.read_link().ok()?.into_os_string().into_encoded_bytes();
    is_annex_link(&target).then_some(target)
}

fn read_head(source: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD_SIZE);
    source.take(HEAD_SIZE as u64).read_to_end(&mut head)?;
    Ok(head)
}

/// Unwraps the [`Error`] that a [`NamedSource`] put into an I/O error.
pub(super) fn source_error(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error| Error::io("read", Path::new("the input"), error))
}

/// A reader whose errors say which file or object could not be read.
struct NamedSource<R, F> {
    source: R,
    name_error: F,
}

impl<R: Read, F: Fn(io::Error) -> Error> Read for NamedSource<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source
            .read(buffer)
            .map_err(|error| io::Error::new(error.kind(), (self.name_error)(error)))
    }
}
