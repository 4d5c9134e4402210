//! Reads one layer of compression, which is any number of streams in a row.
//!
//! Appending to a compressed log adds a stream. The tools also accept zeros after a stream, which
//! tapes and block devices leave, and `zstd` accepts a stream of gzip after one of its own.

use std::io::{self, BufRead, Read};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;
use liblzma::bufread::XzDecoder;
use liblzma::stream::Stream as XzStream;

use super::zstandard::ZstandardFrame;

/// Twice what the strongest preset of `xz` needs.
const XZ_MEMORY: u64 = 130 << 20;

/// The content of all the streams in a source.
pub(super) struct Streams<R: BufRead> {
    /// Absent after the last stream.
    current: Option<Decoder<R>>,
}

impl<R: BufRead> Streams<R> {
    pub fn new(source: R) -> io::Result<Self> {
        Ok(Self { current: Decoder::for_next_stream(source)? })
    }
}

impl<R: BufRead> Read for Streams<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.current {
            let length = decoder.as_reader().read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            if let Some(finished) = self.current.take() {
                self.current = Decoder::for_next_stream(finished.into_source())?;
            }
        }
        Ok(0)
    }
}

/// Each of these reads one stream, and takes no byte past its end.
enum Decoder<R: BufRead> {
    Gzip(Box<GzDecoder<R>>),
    Zstandard(ZstandardFrame<R>),
    Xz(Box<XzDecoder<R>>),
    Bzip2(BzDecoder<R>),
}

impl<R: BufRead> Decoder<R> {
    /// The first byte is enough to choose a decoder, which then verifies the rest of the header.
    fn for_next_stream(mut source: R) -> io::Result<Option<Self>> {
        let Some(first_byte) = skip_zeros(&mut source)? else { return Ok(None) };

        Ok(Some(match first_byte {
            0x1f => Self::Gzip(GzDecoder::new(source).into()),
            0x28 | 0x50..=0x5f => Self::Zstandard(ZstandardFrame::new(source)?),
            0xfd => Self::Xz(
                XzDecoder::new_stream(source, XzStream::new_stream_decoder(XZ_MEMORY, 0)?).into(),
            ),
            b'B' => Self::Bzip2(BzDecoder::new(source)),
            _ => return Err(io::Error::other("other data follows it")),
        }))
    }

    fn as_reader(&mut self) -> &mut dyn Read {
        match self {
            Self::Gzip(decoder) => decoder,
            Self::Zstandard(decoder) => decoder,
            Self::Xz(decoder) => decoder,
            Self::Bzip2(decoder) => decoder,
        }
    }

    fn into_source(self) -> R {
        match self {
            Self::Gzip(decoder) => decoder.into_inner(),
            Self::Zstandard(decoder) => decoder.into_inner(),
            Self::Xz(decoder) => decoder.into_inner(),
            Self::Bzip2(decoder) => decoder.into_inner(),
        }
    }
}

/// Returns the first byte that is not zero, and leaves it in the source.
fn skip_zeros(source: &mut impl BufRead) -> io::Result<Option<u8>> {
    loop {
        let available = source.fill_buf()?;
        match available.iter().take_while(|byte| **byte == 0).count() {
            0 => return Ok(available.first().copied()),
            zeros => source.consume(zeros),
        }
    }
}
