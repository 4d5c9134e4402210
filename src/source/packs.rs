//! Reads packed objects, keeping the delta bases that it passes on the way.
//!
//! Artifacts are much alike, so Git packs them in long delta chains. gix-pack's
//! own cache keeps only the object asked for, and decodes its chain again for
//! each relative, so this hands it one delta at a time with the base ready.

use std::num::NonZeroUsize;
use std::sync::Arc;

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use gix_hash::ObjectId;
use gix_pack::Bundle;
use gix_pack::data::Entry;
use gix_pack::data::decode::entry::ResolvedBase;
use gix_pack::data::entry::Header;
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::Bytes;

const CACHE_BYTES: NonZeroUsize = NonZeroUsize::new(32 << 20).unwrap();
/// Git's own limit is 4095. A longer chain is a cycle.
const LONGEST_CHAIN: usize = 10_000;

pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Objects are quickest to read in this order, which keeps each delta family together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pack: usize,
    offset: u64,
}

pub(super) fn find(packs: &[Bundle], id: &ObjectId) -> Option<Position> {
    packs
        .iter()
        .enumerate()
        .find_map(|(pack, bundle)| Some(Position { pack, offset: offset_in(bundle, id)? }))
}

fn offset_in(bundle: &Bundle, id: &ObjectId) -> Option<u64> {
    bundle.index.lookup(id).map(|index| bundle.index.pack_offset_at_index(index))
}

struct ByLength;

impl WeightScale<Position, Bytes> for ByLength {
    fn weight(&self, _: &Position, bytes: &Bytes) -> usize {
        bytes.len()
    }
}

/// One thread's decoder and cache.
pub(super) struct Reader {
    inflate: gix_zlib::Inflate,
    scratch: Vec<u8>,
    recent: CLruCache<Position, Bytes, Xxh3DefaultBuilder, ByLength>,
}

impl Default for Reader {
    fn default() -> Self {
        let config =
            CLruCacheConfig::new(CACHE_BYTES).with_hasher(Xxh3DefaultBuilder).with_scale(ByLength);
        Self {
            inflate: gix_zlib::Inflate::default(),
            scratch: Vec::new(),
            recent: CLruCache::with_config(config),
        }
    }
}

impl Reader {
    /// Returns nothing for an object that its header shows to be over `limit`.
    pub fn read(
        &mut self,
        packs: &[Bundle],
        wanted: Position,
        limit: usize,
    ) -> Result<Option<Bytes>, Failure> {
        let bundle = &packs[wanted.pack];
        let mut chain = Vec::new();
        let mut next = Some(wanted);
        let mut bytes = None;
        while let Some(position) = next {
            bytes = self.recent.get(&position).cloned();
            if bytes.is_some() {
                break;
            }
            let entry = bundle.pack.entry(position.offset)?;
            if chain.is_empty() && entry.decompressed_size > limit as u64 {
                return Ok(None);
            }
            next = base_offset(bundle, &entry)?.map(|offset| Position { offset, ..position });
            chain.push((position, entry));
            if chain.len() > LONGEST_CHAIN {
                return Err("its deltas form a cycle".into());
            }
        }
        while let Some((position, entry)) = chain.pop() {
            let decoded = self.decode(bundle, entry, bytes.as_deref())?;
            // An object larger than the cache is simply not kept.
            let _ = self.recent.put_with_weight(position, Arc::clone(&decoded));
            bytes = Some(decoded);
        }
        Ok(bytes)
    }

    fn decode(
        &mut self,
        bundle: &Bundle,
        mut entry: Entry,
        base: Option<&Vec<u8>>,
    ) -> Result<Bytes, Failure> {
        // A base named by id is asked of the caller, which is how ours gets in.
        if base.is_some() {
            entry.header = Header::RefDelta { base_id: bundle.pack.object_hash().null() };
        }
        let supply_base = |_: &gix_hash::oid, out: &mut Vec<u8>| {
            Ok(base.map(|base| {
                out.clone_from(base);
                ResolvedBase::OutOfPack { kind: gix_object::Kind::Blob, end: base.len() }
            }))
        };
        let cache = &mut gix_pack::cache::Never;
        bundle.pack.decode_entry(
            entry,
            &mut self.scratch,
            &mut self.inflate,
            &supply_base,
            cache,
        )?;
        // A delta leaves the buffer twice the size it needs, which only a kept object must shed.
        let is_kept = self.scratch.len() < CACHE_BYTES.get();
        Ok(Arc::new(if is_kept { self.scratch.clone() } else { std::mem::take(&mut self.scratch) }))
    }
}

fn base_offset(bundle: &Bundle, entry: &Entry) -> Result<Option<u64>, Failure> {
    let offset = match &entry.header {
        Header::OfsDelta { base_distance } => entry.checked_base_pack_offset(*base_distance),
        Header::RefDelta { base_id } => offset_in(bundle, base_id),
        _ => return Ok(None),
    };
    Ok(Some(offset.ok_or("its delta base is not in the pack")?))
}
