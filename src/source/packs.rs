//! Reads packed objects, keeping the delta bases that it passes on the way.
//!
//! Artifacts are much alike, so Git packs them in long delta chains. gix-pack's
//! own cache keeps only the object asked for, and decodes its chain again for
//! each relative, so this hands it one delta at a time with the base ready.

use std::collections::HashMap;
use std::sync::Arc;

use foldhash::fast::RandomState;
use gix_hash::ObjectId;
use gix_pack::Bundle;
use gix_pack::data::Entry;
use gix_pack::data::decode::entry::ResolvedBase;
use gix_pack::data::entry::Header;

use super::Bytes;
use super::recent::{LARGEST_GENERATION, Recent};

/// Git's own limit is 4095. A longer chain is a cycle.
const LONGEST_CHAIN: usize = 10_000;

pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub pack: usize,
    pub offset: u64,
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

/// Orders the positions' indices so that each object follows its delta base, and each
/// family stays together. Read so, an object costs one delta and the cache stays small.
pub(super) fn reading_order(packs: &[Bundle], wanted: &[Option<Position>]) -> Vec<usize> {
    #[derive(Default)]
    struct Node {
        wanted_at: Vec<usize>,
        deltas: Vec<Position>,
    }
    let mut nodes: HashMap<Position, Node, RandomState> = HashMap::default();
    let (mut order, mut stack) = (Vec::with_capacity(wanted.len()), Vec::new());
    for (index, position) in wanted.iter().enumerate() {
        let Some(mut position) = *position else {
            order.push(index);
            continue;
        };
        let mut is_linked = nodes.contains_key(&position);
        nodes.entry(position).or_default().wanted_at.push(index);
        while !is_linked {
            let bundle = &packs[position.pack];
            // A damaged entry counts as a root here, and fails when it is read.
            let entry = bundle.pack.entry(position.offset).ok();
            let Some(offset) = entry.and_then(|entry| base_offset(bundle, &entry).ok()?) else {
                stack.push(position);
                break;
            };
            let base = Position { offset, ..position };
            is_linked = nodes.contains_key(&base);
            nodes.entry(base).or_default().deltas.push(position);
            position = base;
        }
    }
    while let Some(node) = stack.pop().and_then(|position| nodes.remove(&position)) {
        order.extend(node.wanted_at);
        stack.extend(node.deltas);
    }
    // Deltas that form a cycle have no root, and must not be skipped for it.
    order.extend(nodes.into_values().flat_map(|node| node.wanted_at));
    order
}

/// One thread's decoder and cache.
#[derive(Default)]
pub(super) struct Reader {
    inflate: gix_zlib::Inflate,
    scratch: Vec<u8>,
    recent: Recent,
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
            bytes = self.recent.get(position);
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
            self.recent.put(position, &decoded);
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
        let is_kept = self.scratch.len() < LARGEST_GENERATION;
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
