//! Inflates a whole entry of a pack in one call, with libdeflate.
//!
//! The `libdeflater` crate wraps the same library, but does not tell how many bytes it read. A
//! pack's index has a checksum of exactly those bytes, so this calls the library itself.

#![expect(unsafe_code, reason = "no safe wrapper gives the length of the compressed data")]

use std::io;
use std::ptr::NonNull;

use libdeflate_sys::{
    libdeflate_alloc_decompressor, libdeflate_decompressor, libdeflate_free_decompressor,
    libdeflate_result_LIBDEFLATE_SUCCESS, libdeflate_zlib_decompress_ex,
};

/// zlib cannot expand data by more than this factor.
const MOST_EXPANSION: u64 = 1032;
/// The library's fast loop stops this far from the end of its buffer.
const SLACK: usize = 320;

/// The library's tables, which are allocated at the first use.
#[derive(Default)]
pub(super) struct Inflater(Option<NonNull<libdeflate_decompressor>>);

// SAFETY: the tables belong to this value alone, and are not tied to a thread.
unsafe impl Send for Inflater {}

impl Inflater {
    /// Inflates the zlib stream that `input` starts with, which must give `size` bytes. Also
    /// returns the stream's length.
    pub fn inflate(&mut self, input: &[u8], size: u64) -> io::Result<(Vec<u8>, usize)> {
        let damaged =
            || io::Error::other("it is damaged, or not of the size that its header gives");
        if size > MOST_EXPANSION * input.len() as u64 {
            return Err(damaged());
        }
        // SAFETY: the call takes no argument, and returns null if memory runs out.
        self.0 = self.0.or_else(|| NonNull::new(unsafe { libdeflate_alloc_decompressor() }));
        let tables = self.0.ok_or(io::ErrorKind::OutOfMemory)?;
        let mut output = Vec::<u8>::with_capacity(size as usize + SLACK);
        let (mut read, mut written) = (0, 0);
        // SAFETY: each buffer is valid for the length that is passed with it.
        let result = unsafe {
            libdeflate_zlib_decompress_ex(
                tables.as_ptr(),
                input.as_ptr().cast(),
                input.len(),
                output.as_mut_ptr().cast(),
                output.capacity(),
                &raw mut read,
                &raw mut written,
            )
        };
        if result != libdeflate_result_LIBDEFLATE_SUCCESS || written as u64 != size {
            return Err(damaged());
        }
        // SAFETY: the library has written this many bytes.
        unsafe { output.set_len(written) };
        Ok((output, read))
    }
}

impl Drop for Inflater {
    fn drop(&mut self) {
        if let Some(tables) = self.0 {
            // SAFETY: the library allocated them, and nothing uses them after this.
            unsafe { libdeflate_free_decompressor(tables.as_ptr()) };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::Compression;
    use flate2::read::ZlibEncoder;

    use super::Inflater;

    #[test]
    fn only_a_whole_stream_of_the_right_size_is_inflated() {
        let mut stream = Vec::new();
        ZlibEncoder::new(&b"abcabc"[..], Compression::default()).read_to_end(&mut stream).unwrap();
        let mut inflater = Inflater::default();
        let with_more = [&stream[..], b"next entry"].concat();
        assert_eq!(inflater.inflate(&with_more, 6).unwrap(), (b"abcabc".to_vec(), stream.len()));
        for (input, size) in [(&stream[..], 5), (&stream, 7), (&stream[..9], 6), (&stream, 1 << 60)]
        {
            assert!(inflater.inflate(input, size).is_err());
        }
    }
}
