//! Rebuilds an object from its base and a delta.
//!
//! A delta gives the sizes of the base and of the result, and then instructions. Each one either
//! copies a range of the base, or inserts the bytes that follow it.
//!
//! gix-pack does this only in a buffer of twice the object's size, and never as a stream.

use std::io::{self, Read};
use std::ops::Range;

use super::stored::wrong_size;
use crate::input::Bytes;

pub(super) struct Delta {
    base: Bytes,
    instructions: Vec<u8>,
    /// The offset of the next instruction.
    at: usize,
    /// What is left of the piece that is being read.
    pending: Piece,
    /// The size of the result.
    pub size: u64,
}

enum Piece {
    FromBase(Range<usize>),
    FromInstructions(Range<usize>),
}

fn malformed() -> io::Error {
    io::Error::other("its delta is malformed")
}

impl Delta {
    pub fn new(base: Bytes, instructions: Vec<u8>) -> io::Result<Self> {
        let mut delta = Self { base, instructions, at: 0, pending: Piece::FromBase(0..0), size: 0 };
        if delta.varint()? != delta.base.len() as u64 {
            return Err(io::Error::other("its delta is for another base"));
        }
        delta.size = delta.varint()?;
        Ok(delta)
    }

    /// Builds the whole result in memory. To stream it, use [`Read`].
    pub fn apply(mut self) -> io::Result<Vec<u8>> {
        // A damaged delta can claim any size, so memory is set aside only for what is at hand.
        let at_hand = self.base.len() + self.instructions.len();
        let mut result = Vec::with_capacity(self.size.min(at_hand as u64) as usize);
        while self.at < self.instructions.len() && result.len() as u64 <= self.size {
            self.pending = self.next_piece()?;
            result.extend_from_slice(self.pending_bytes()?);
        }
        if result.len() as u64 == self.size { Ok(result) } else { Err(wrong_size()) }
    }

    fn byte(&mut self) -> io::Result<u8> {
        self.at += 1;
        self.instructions.get(self.at - 1).copied().ok_or_else(malformed)
    }

    /// Reads a number that has seven bits in each byte, the lowest first. The top bit of a byte
    /// says that another follows.
    fn varint(&mut self) -> io::Result<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                return Ok(number);
            }
        }
        Err(malformed())
    }

    /// Reads a little-endian number whose zero bytes are left out. `present` has a bit set for each
    /// byte that is stored.
    fn sparse_number(&mut self, present: u8) -> io::Result<usize> {
        let mut number = 0;
        for position in (0..4).filter(|position| present & 1 << position != 0) {
            number |= usize::from(self.byte()?) << (8 * position);
        }
        Ok(number)
    }

    fn next_piece(&mut self) -> io::Result<Piece> {
        match self.byte()? {
            0 => Err(malformed()),
            length @ 1..0x80 => {
                let start = self.at;
                self.at += usize::from(length);
                Ok(Piece::FromInstructions(start..self.at))
            }
            copy => {
                let start = self.sparse_number(copy & 0x0f)?;
                let length = self.sparse_number(copy >> 4 & 0x07)?;
                // A length of zero would be useless, so it stands for 64 KiB.
                Ok(Piece::FromBase(start..start + if length == 0 { 0x10000 } else { length }))
            }
        }
    }

    fn pending_bytes(&self) -> io::Result<&[u8]> {
        let bytes = match &self.pending {
            Piece::FromBase(range) => self.base.get(range.clone()),
            Piece::FromInstructions(range) => self.instructions.get(range.clone()),
        };
        bytes.ok_or_else(malformed)
    }
}

impl Read for Delta {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.pending_bytes()?.is_empty() && self.at < self.instructions.len() {
            self.pending = self.next_piece()?;
        }
        let length = self.pending_bytes()?.read(buffer)?;
        let (Piece::FromBase(range) | Piece::FromInstructions(range)) = &mut self.pending;
        range.start += length;
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::Delta;

    #[test]
    fn applying_and_streaming_agree() {
        for (instructions, expected) in [
            (&b"\x06\x05\x91\x02\x03\x02xy"[..], Some("cdexy")),
            (b"\x06\x02\x90\x02", Some("ab")),
            (b"\x05\x02\x90\x02", None),
            (b"\x06\x02\x91\x05\x02", None),
            (b"\x06\x02\x02x", None),
            (b"\x06\x02\x00", None),
        ] {
            let delta = || Delta::new(b"abcdef".to_vec().into(), instructions.to_vec());
            let mut streamed = Vec::new();
            let streamed =
                delta().and_then(|mut delta| delta.read_to_end(&mut streamed)).map(|_| streamed);
            assert_eq!(streamed.ok().as_deref(), expected.map(str::as_bytes));
            assert_eq!(delta().and_then(Delta::apply).ok().as_deref(), expected.map(str::as_bytes));
        }
    }
}
