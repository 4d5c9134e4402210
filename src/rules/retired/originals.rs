//! The records with a retired field that a change removed, indexed to find what became of them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use foldhash::fast::RandomState;

use crate::digest::Digest;
use crate::finding::Original;

#[derive(Default)]
pub struct Originals {
    by_digest: HashMap<Digest, Arc<Original>, RandomState>,
    /// The originals at each place, sorted by their lists of members.
    by_place: HashMap<Digest, Vec<Arc<Original>>, RandomState>,
    paths: HashSet<Arc<[u8]>, RandomState>,
}

impl Originals {
    /// Takes each original with the path of its file.
    pub fn new<'a>(all: impl Iterator<Item = (&'a Arc<[u8]>, &'a Arc<Original>)>) -> Self {
        let mut originals = Self::default();
        for (path, original) in all {
            originals.by_digest.insert(original.digest_if_stripped, Arc::clone(original));
            // Every record has all the members of an empty one.
            if !original.members.is_empty() {
                originals.by_place.entry(original.place).or_default().push(Arc::clone(original));
                originals.paths.insert(Arc::clone(path));
            }
        }
        for at_place in originals.by_place.values_mut() {
            at_place.sort_by(|one, other| one.members.cmp(&other.members));
        }
        originals
    }

    pub fn is_empty(&self) -> bool {
        self.by_digest.is_empty()
    }

    pub(super) fn with_digest(&self, digest_if_stripped: Digest) -> Option<&Arc<Original>> {
        self.by_digest.get(&digest_if_stripped)
    }

    pub(super) fn were_in(&self, path: &[u8]) -> bool {
        self.paths.contains(path)
    }

    /// An original at this place whose members are all among a record's. `members` gives the
    /// record's, sorted.
    ///
    /// The sorted originals form a trie: those that share their first members are neighbours. The
    /// search enters only the branches whose next member the record has, so its time does not
    /// grow with the number of originals.
    pub(super) fn kept_in(
        &self,
        place: Digest,
        members: impl FnOnce() -> Vec<Digest>,
    ) -> Option<&Arc<Original>> {
        let mut branches = vec![(&self.by_place.get(&place)?[..], 0)];
        let members = members();
        while let Some((mut rest, depth)) = branches.pop() {
            while let Some(first) = rest.first() {
                let Some(needed) = first.members.get(depth) else { return Some(first) };
                let Some(next) = members.get(members.partition_point(|own| own < needed)) else {
                    break;
                };
                rest = &rest[rest.partition_point(|original| original.members[depth] < *next)..];
                let (branch, later) = rest
                    .split_at(rest.partition_point(|original| original.members[depth] == *next));
                branches.push((branch, depth + 1));
                rest = later;
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::{Arc, Digest, Original, Originals};

    /// Each bit of a number stands for one member.
    fn members(bits: Digest) -> Vec<Digest> {
        (0..5).filter(|bit| bits >> bit & 1 == 1).collect()
    }

    #[test]
    fn an_original_is_found_exactly_if_the_record_has_all_its_members() {
        let path: Arc<[u8]> = [].into();
        for (one, other) in (1..32).flat_map(|one| (1..32).map(move |other| (one, other))) {
            let all = [one, other, 0b11011].map(|bits| {
                Arc::new(Original { digest_if_stripped: bits, place: 0, members: members(bits) })
            });
            let originals = Originals::new(all.iter().map(|original| (&path, original)));
            for record in 0..32 {
                let is_kept = |original: &Arc<Original>| original.digest_if_stripped & !record == 0;
                let found = originals.kept_in(0, || members(record));
                assert_eq!(found.map(is_kept), all.iter().any(is_kept).then_some(true));
            }
        }
    }
}
