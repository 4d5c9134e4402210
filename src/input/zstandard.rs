//! Reads one frame of Zstandard.

use std::io::{self, BufRead, ErrorKind, Read};

use zstd_safe::zstd_sys::ZSTD_ErrorCode;
use zstd_safe::{DCtx, DParameter, ErrorCode, InBuffer, OutBuffer};

use crate::error::Error;

/// The longest window that `zstd --long` can write, as a power of two. The library touches only
/// as much of a window as the frame fills.
const LONGEST_WINDOW: u32 = if usize::BITS > 32 { 31 } else { 30 };

pub(super) struct ZstandardFrame<R> {
    source: R,
    context: DCtx<'static>,
    is_finished: bool,
}

impl<R: BufRead> ZstandardFrame<R> {
    pub fn new(source: R) -> io::Result<Self> {
        let mut context = DCtx::try_create().ok_or_else(out_of_memory)?;
        context.set_parameter(DParameter::WindowLogMax(LONGEST_WINDOW)).map_err(error_of)?;
        Ok(Self { source, context, is_finished: false })
    }

    pub fn into_inner(self) -> R {
        self.source
    }
}

impl<R: BufRead> Read for ZstandardFrame<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut output = OutBuffer::around(buffer);
        while !self.is_finished && output.pos() == 0 && output.capacity() > 0 {
            let mut input = InBuffer::around(self.source.fill_buf()?);
            let still_wanted =
                self.context.decompress_stream(&mut output, &mut input).map_err(error_of)?;
            self.is_finished = still_wanted == 0;
            if !self.is_finished && input.src.is_empty() && output.pos() == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            let consumed = input.pos();
            self.source.consume(consumed);
        }
        Ok(output.pos())
    }
}

/// The library returns the number of an error with its sign changed.
fn error_of(code: ErrorCode) -> io::Error {
    if code.wrapping_neg() == ZSTD_ErrorCode::ZSTD_error_memory_allocation as usize {
        return out_of_memory();
    }
    io::Error::other(zstd_safe::get_error_name(code))
}

/// This is no fault of the file, so it ends the run instead of becoming a finding.
fn out_of_memory() -> io::Error {
    io::Error::other(Error::usage(
        "driftgate ran out of memory for the window of a Zstandard file",
        "Allow it more, or compress the file again without `--long`.",
    ))
}
