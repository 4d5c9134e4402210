//! What must hold for any bytes as a delta, or as a pack and its index. A seeded test and a fuzz
//! target both call [`packs_and_deltas_are_read_safely`].

#![cfg_attr(not(test), expect(clippy::unwrap_used, reason = "a panic is how a property fails"))]

use std::io::{self, Read, Write};
use std::sync::Arc;

use flate2::write::ZlibEncoder;
use flate2::{Compression, Crc};
use gix_hash::{Kind, ObjectId};
use gix_pack::Bundle;
use gix_pack::data::entry::Header;

use super::delta::Delta;
use super::pack::{self, Decoder};
use super::stored::Stored;

const BASE: &[u8] = b"The base of every delta here, which is long enough to copy pieces from.";
const HASH_LENGTH: usize = 20;

/// No input panics, or allocates for a size that it only claims. A valid delta and a valid pack
/// that are built from the input give the expected bytes.
pub fn packs_and_deltas_are_read_safely(input: &[u8]) {
    check_any_delta(input.to_vec());
    check_any_delta([&varint(BASE.len()), input].concat());
    let (pack, index) = input.split_at(input.len() / 2);
    read_objects(pack, index);

    let (delta, expected) = valid_delta(input);
    assert_eq!(check_any_delta(delta.clone()).as_ref(), Some(&expected));
    let (mut pack, mut index) = valid_pack([&delta, input]);
    let objects = read_objects(&pack, &index);
    assert_eq!(objects[..2], [Some(BASE.to_vec()), Some(expected)]);

    // Random bytes hardly ever open as a pack, so the input also damages a valid one.
    for &[place, high, low, byte] in input.as_chunks().0.iter().take(4) {
        let file = if place % 2 == 0 { &mut pack } else { &mut index };
        // The offset counts from the end, as the start of an index is a large and dull table.
        let from_end = usize::from(u16::from_be_bytes([high % 2, low])) % file.len();
        *file.iter_mut().nth_back(from_end).unwrap() = byte;
        read_objects(&pack, &index);
    }
}

/// Applying a delta and streaming it must agree. Returns the result, if the delta is valid.
fn check_any_delta(instructions: Vec<u8>) -> Option<Vec<u8>> {
    let delta = || Delta::new(BASE.to_vec().into(), instructions.clone());
    let applied = delta().and_then(Delta::apply).ok();
    let stream = |delta: Delta| Stored::of_stream(gix_object::Kind::Blob, delta.size, delta);
    assert_eq!(applied, delta().and_then(stream).and_then(bytes_of).ok());
    // One instruction gives at most the whole base, or 127 bytes of its own.
    let most_bytes = BASE.len() * (instructions.len() + 1);
    assert!(applied.as_ref().is_none_or(|result| result.capacity() <= 2 * most_bytes));
    applied
}

fn bytes_of(stored: Stored) -> io::Result<Vec<u8>> {
    match stored {
        Stored::Small(object) => Ok(object.bytes.to_vec()),
        Stored::Large { mut stream, .. } => {
            let mut bytes = Vec::new();
            stream.read_to_end(&mut bytes).map(|_| bytes)
        }
    }
}

/// Each three bytes of the input become one instruction. Returns the delta and its result.
fn valid_delta(input: &[u8]) -> (Vec<u8>, Vec<u8>) {
    const COPY_WITH_START_AND_LENGTH: u8 = 0x91;
    let (mut instructions, mut result) = (Vec::new(), Vec::new());
    for &[choice, one, other] in input.as_chunks().0 {
        if choice % 2 == 0 {
            instructions.extend([2, one, other]);
            result.extend([one, other]);
        } else {
            let start = usize::from(one) % BASE.len();
            let length = 1 + usize::from(other) % (BASE.len() - start);
            instructions.extend([COPY_WITH_START_AND_LENGTH, start as u8, length as u8]);
            result.extend(&BASE[start..start + length]);
        }
    }
    ([varint(BASE.len()), varint(result.len()), instructions].concat(), result)
}

fn varint(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

/// The id of the entry at a position. Ids are never checked against content, so any will do.
fn id_at(position: u8) -> ObjectId {
    ObjectId::from_bytes_or_panic(&[position; HASH_LENGTH])
}

/// A pack and its index, with three entries: the base, a delta that finds it by offset, and one
/// that finds it by id.
fn valid_pack(deltas: [&[u8]; 2]) -> (Vec<u8>, Vec<u8>) {
    let mut pack = b"PACK\0\0\0\x02\0\0\0\x03".to_vec();
    let base_offset = pack.len();
    let (mut ids, mut checksums, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
    for (position, data) in (0..).zip([BASE, deltas[0], deltas[1]]) {
        let offset = pack.len();
        let header = match position {
            0 => Header::Blob,
            1 => Header::OfsDelta { base_distance: (offset - base_offset) as u64 },
            _ => Header::RefDelta { base_id: id_at(0) },
        };
        header.write_to(data.len() as u64, &mut pack).unwrap();
        let mut encoder = ZlibEncoder::new(&mut pack, Compression::fast());
        encoder.write_all(data).unwrap();
        encoder.finish().unwrap();

        let mut checksum = Crc::new();
        checksum.update(&pack[offset..]);
        ids.extend(id_at(position).as_bytes());
        checksums.extend(checksum.sum().to_be_bytes());
        offsets.extend((offset as u32).to_be_bytes());
    }
    pack.extend([0; HASH_LENGTH]);
    // For each first byte, the index counts the ids that start with at most that byte.
    let counts = (1..=256_u32).flat_map(|count| count.min(3).to_be_bytes()).collect();
    let header = b"\xfftOc\0\0\0\x02".to_vec();
    (pack, [header, counts, ids, checksums, offsets, vec![0; 2 * HASH_LENGTH]].concat())
}

/// The content of each object that the index lists, or `None` for one that cannot be read.
fn read_objects(pack: &[u8], index: &[u8]) -> Vec<Option<Vec<u8>>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.pack"), pack).unwrap();
    std::fs::write(folder.path().join("a.idx"), index).unwrap();
    let Ok(bundle) = Bundle::at(folder.path().join("a.idx"), Kind::Sha1) else { return Vec::new() };
    let packs = [Arc::new(bundle)];
    let mut decoder = Decoder::default();
    let read = |position| {
        let listed = pack::find(&packs, &packs[0].index.oid_at_index(position).to_owned())?;
        pack::base_of(&packs, listed.position);
        decoder.open(&packs, listed).and_then(bytes_of).ok()
    };
    (0..packs[0].index.num_objects()).map(read).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::packs_and_deltas_are_read_safely;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 300,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_bytes_are_read_safely(input: Vec<u8>) {
            packs_and_deltas_are_read_safely(&input);
        }
    }

    #[test]
    fn a_delta_that_claims_to_be_huge_is_an_error() {
        packs_and_deltas_are_read_safely(b"\xff\xff\xff\xff\xff\xff\xff\xff\x7f\x01a");
    }
}
