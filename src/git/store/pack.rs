//! Reads packed objects, and caches the delta bases that it passes on the way.
//!
//! Artifacts are much alike, so Git packs them in long delta chains. gix-pack's own
//! cache keeps only the object asked for, and would decode a chain again for each object in it.

use std::io::{self, Read};
use std::sync::Arc;

use flate2::{Decompress, FlushDecompress, Status};
use gix_hash::ObjectId;
use gix_object::Kind;
use gix_pack::Bundle;
use gix_pack::data::Entry;
use gix_pack::data::entry::Header;

use super::cache::{Cache, LARGEST_CACHED};
use super::delta::Delta;
use super::inflater::Inflater;
use super::pack_index::position_of;
use super::stored::{LARGE, Object, Stored, wrong_size};

/// Git makes chains of at most 4,095 deltas, so one this long must be a cycle.
const LONGEST_CHAIN: usize = 10_000;

/// Where an entry is: which of the open packs, and how far into it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pack: usize,
    offset: u64,
}

/// What a pack's index says of an object.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub position: Position,
    /// The checksum of the entry's bytes in the pack. It also shows whether `position` is right.
    crc32: Option<u32>,
}

impl Listed {
    fn verify(self, crc32: u32) -> io::Result<()> {
        match self.crc32 {
            Some(listed) if listed != crc32 => {
                Err(io::Error::other("its pack and the pack's index disagree"))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn find(packs: &[Arc<Bundle>], id: &ObjectId) -> Option<Listed> {
    packs.iter().enumerate().find_map(|(pack, bundle)| {
        let id_at = |index| bundle.index.oid_at_index(index).as_bytes();
        let index = position_of(id.as_bytes(), bundle.index.num_objects(), id_at)?;
        let position = Position { pack, offset: bundle.index.pack_offset_at_index(index) };
        Some(Listed { position, crc32: bundle.index.crc32_at_index(index) })
    })
}

/// The delta base of the entry at a position. A damaged entry has none, and fails when it is read.
pub(super) fn base_of(packs: &[Arc<Bundle>], position: Position) -> Option<Position> {
    let bundle = &packs[position.pack];
    let offset = base_offset(bundle, &bundle.pack.entry(position.offset).ok()?).ok()??;
    Some(Position { offset, ..position })
}

fn base_offset(bundle: &Bundle, entry: &Entry) -> io::Result<Option<u64>> {
    let offset = match &entry.header {
        Header::OfsDelta { base_distance } => entry.checked_base_pack_offset(*base_distance),
        Header::RefDelta { base_id } => {
            bundle.index.lookup(base_id).map(|index| bundle.index.pack_offset_at_index(index))
        }
        _ => return Ok(None),
    };
    offset.map(Some).ok_or_else(|| io::Error::other("its delta base is not in the pack"))
}

/// An object, and the CRC-32 of the entry that it came from.
#[derive(Clone)]
pub(super) struct Decoded {
    pub object: Object,
    crc32: u32,
}

/// Entries of a pack, in which each is a delta whose base is the next.
type Chain = Vec<(Position, Entry)>;

/// What the indexes said of the last ids that one thread dealt with, by an id's first byte. A walk
/// through history reads each tree twice: in its own commit, and as the parent of the next.
pub(super) struct RecentLookups(Box<[Option<(ObjectId, Listed)>; 256]>);

impl Default for RecentLookups {
    fn default() -> Self {
        Self(Box::new([None; 256]))
    }
}

impl RecentLookups {
    pub fn remember(&mut self, id: ObjectId, listed: Listed) {
        self.0[usize::from(id.first_byte())] = Some((id, listed));
    }

    pub fn find(&mut self, packs: &[Arc<Bundle>], id: ObjectId) -> Option<Listed> {
        let known = self.0[usize::from(id.first_byte())].filter(|(own, _)| *own == id);
        let listed = known.map(|(_, listed)| listed).or_else(|| find(packs, &id))?;
        self.remember(id, listed);
        Some(listed)
    }
}

/// One thread's inflater and cache.
#[derive(Default)]
pub(super) struct Decoder {
    inflater: Inflater,
    cache: Cache<Position, Decoded>,
    pub recent: RecentLookups,
}

impl Decoder {
    pub fn open(&mut self, packs: &[Arc<Bundle>], listed: Listed) -> io::Result<Stored> {
        let (bundle, wanted) = (&packs[listed.position.pack], listed.position);
        let (mut decoded, mut chain) = self.undecoded_chain(bundle, wanted)?;
        while let Some((position, entry)) = chain.pop() {
            let is_wanted = position == wanted;
            if let Some(kind) =
                entry.header.as_kind().filter(|_| is_wanted && entry.decompressed_size > LARGE)
            {
                return stream(bundle, listed, kind, entry);
            }
            let (inflated, crc32) = self.inflate(bundle, &entry)?;
            let object = match (entry.header.as_kind(), decoded.take()) {
                (Some(kind), _) => Object { kind, bytes: inflated.into() },
                (None, Some(Decoded { object: Object { kind, bytes: base }, .. })) => {
                    let delta = Delta::new(base, inflated)?;
                    if is_wanted && delta.size > LARGEST_CACHED as u64 {
                        listed.verify(crc32)?;
                        return Stored::of_stream(kind, delta.size, delta);
                    }
                    Object { kind, bytes: delta.apply()?.into() }
                }
                (None, None) => break,
            };
            let size = object.bytes.len();
            self.cache.insert(position, decoded.insert(Decoded { object, crc32 }).clone(), size);
        }
        let decoded = decoded.ok_or_else(|| io::Error::other("its delta has no base"))?;
        listed.verify(decoded.crc32)?;
        Ok(Stored::Small(decoded.object))
    }

    /// Follows the bases from `wanted` until an object is whole or cached. Returns the cached
    /// object, if any, and the entries that are still to decode.
    fn undecoded_chain(
        &mut self,
        bundle: &Bundle,
        wanted: Position,
    ) -> io::Result<(Option<Decoded>, Chain)> {
        let mut chain = Vec::new();
        let mut next = Some(wanted);
        while let Some(position) = next {
            if let Some(cached) = self.cache.get(position) {
                return Ok((Some(cached), chain));
            }
            if chain.len() > LONGEST_CHAIN {
                return Err(io::Error::other("its deltas form a cycle"));
            }
            let entry = bundle.pack.entry(position.offset).map_err(io::Error::other)?;
            next = base_offset(bundle, &entry)?.map(|offset| Position { offset, ..position });
            chain.push((position, entry));
        }
        Ok((None, chain))
    }

    /// Decompresses an entry, and computes its CRC-32.
    fn inflate(&mut self, bundle: &Bundle, entry: &Entry) -> io::Result<(Vec<u8>, u32)> {
        let input = data_from(bundle, entry.data_offset);
        let (data, compressed_size) = self.inflater.inflate(input, entry.decompressed_size)?;
        Ok((data, entry_crc32(bundle, entry, compressed_size as u64)))
    }
}

fn data_from(bundle: &Bundle, offset: u64) -> &[u8] {
    bundle.pack.entry_slice(offset..bundle.pack.pack_end() as u64).unwrap_or_default()
}

fn entry_crc32(bundle: &Bundle, entry: &Entry, compressed_size: u64) -> u32 {
    bundle.pack.entry_crc32(entry.pack_offset(), entry.header_size() + compressed_size as usize)
}

fn stream(bundle: &Arc<Bundle>, listed: Listed, kind: Kind, entry: Entry) -> io::Result<Stored> {
    let size = entry.decompressed_size;
    let inflater = Decompress::new(true);
    Stored::of_stream(
        kind,
        size,
        EntryStream { bundle: Arc::clone(bundle), listed, entry, inflater, is_done: false },
    )
}

/// Inflates a whole object a piece at a time.
struct EntryStream {
    bundle: Arc<Bundle>,
    listed: Listed,
    entry: Entry,
    inflater: Decompress,
    is_done: bool,
}

impl Read for EntryStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_done || buffer.is_empty() {
            return Ok(0);
        }
        let input = data_from(&self.bundle, self.entry.data_offset + self.inflater.total_in());
        let before = self.inflater.total_out();
        self.is_done =
            self.inflater.decompress(input, buffer, FlushDecompress::None)? == Status::StreamEnd;
        if self.is_done {
            self.listed.verify(entry_crc32(&self.bundle, &self.entry, self.inflater.total_in()))?;
        } else if self.inflater.total_out() == before {
            return Err(wrong_size());
        }
        Ok((self.inflater.total_out() - before) as usize)
    }
}
