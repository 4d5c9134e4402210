//! Which pins a change must keep.

use std::collections::{BTreeMap, HashMap, HashSet};

use bstr::BString;

use super::Gate;
use crate::engine::counts::Counts;
use crate::engine::pins::{Breach, verify_blobs};
use crate::error::Result;
use crate::git::{Change, Snapshot};
use crate::policy::{Pin, Policy};

/// The changes of one base to files that some side pins, by path.
type PinnedChanges<'a> = HashMap<&'a BString, &'a Change>;

impl Gate<'_> {
    /// Verifies the pins of every side that this change could have broken.
    pub(super) fn broken_pins(&self) -> Result<Vec<Breach>> {
        let changes = self.pinned_changes();
        let pins = self.policies().flat_map(|policy| policy.pins.values());
        let pins = pins.filter(|pin| !self.base_answers_for(pin, &changes));
        let mut pins: BTreeMap<_, _> = pins.map(|pin| ((&pin.path, pin.checksum), pin)).collect();
        for pin in self.released(pins.values().copied())? {
            pins.remove(&(&pin.path, pin.checksum));
        }

        let mut blobs: HashMap<_, _> =
            changes.iter().flatten().map(|(path, change)| ((*path).clone(), change.new)).collect();
        // A new pin may be on a file that the change leaves alone.
        if pins.values().any(|pin| !blobs.contains_key(&pin.path)) {
            let files = self.head.files(|path| self.policy.pin_of(path).is_some())?;
            blobs.extend(files.into_iter().map(|(path, id)| (path, Some(id))));
        }
        let with_blobs =
            pins.into_values().map(|pin| (pin, blobs.get(&pin.path).copied().flatten()));
        verify_blobs(self.policy, self.head.objects, &Vec::from_iter(with_blobs))
    }

    /// Picks the pins that a base has and the head lacks, and that the head does not have to keep.
    fn released<'p>(&self, pins: impl Iterator<Item = &'p Pin>) -> Result<Vec<&'p Pin>> {
        let dropped: Vec<_> = pins.filter(|pin| !self.policy.has_pin(pin)).collect();
        if dropped.is_empty() {
            return Ok(dropped);
        }
        let forks = self.forks()?;
        let is_added =
            |pin: &&Pin| self.bases.iter().any(|base| !self.policy_of(base).has_pin(pin));
        let added = self.policy.pins.values().filter(is_added);
        let mut added: Counts<_> = added.map(|pin| pin.checksum).collect();
        // The same checksum at a new path is the pin moving with its file. It is verified there.
        let mut has_moved = |pin: &Pin| added.take_one(&pin.checksum);
        let was_removed = |pin: &Pin| {
            forks.iter().any(|(sides, fork)| sides.iter().any(|side| has_removed(side, fork, pin)))
        };
        Ok(dropped.into_iter().filter(|pin| was_removed(pin) || has_moved(pin)).collect())
    }

    /// For a merge, the policies of each two parents, with that of each commit where they parted.
    fn forks(&self) -> Result<Vec<([&Policy; 2], Policy)>> {
        let mut graph = self.repo.graph()?;
        let sides: Vec<_> = self
            .bases
            .iter()
            .filter_map(|base| Some((base.commit?, self.policy_of(base))))
            .collect();
        let mut forks = Vec::new();
        for (position, (commit, policy)) in sides.iter().enumerate() {
            for (other, other_policy) in &sides[..position] {
                for fork in graph.merge_bases(*commit, *other)? {
                    let snapshot = Snapshot::of_commit(self.head.objects, fork)?;
                    forks.push((
                        [*policy, *other_policy],
                        Policy::read_base(&snapshot, self.overrides)?,
                    ));
                }
            }
        }
        Ok(forks)
    }

    /// The paths of the files that this change broke: the pin held in the first base, and the head
    /// still has it.
    pub(super) fn newly_broken<'a>(
        &self,
        breaches: impl Iterator<Item = &'a Breach>,
    ) -> Result<HashSet<&'a [u8]>> {
        let base = &self.bases[0];
        let mut pins = breaches.map(|breach| &breach.pin).peekable();
        if pins.peek().is_none() {
            return Ok(HashSet::new());
        }
        let changes = self.pinned_changes();
        let pins = pins.filter(|pin| self.policy.has_pin(pin) && self.policy_of(base).has_pin(pin));
        let earlier: Vec<_> =
            pins.filter_map(|pin| Some((pin, changes[0].get(&pin.path)?.old))).collect();
        let mut paths: HashSet<_> = earlier.iter().map(|(pin, _)| pin.path.as_slice()).collect();
        for breach in verify_blobs(self.policy, self.head.objects, &earlier)? {
            paths.remove(breach.pin.path.as_slice());
        }
        Ok(paths)
    }

    /// The head's policy comes last, so that a pin which it shares with a base is cited from the
    /// head.
    fn policies(&self) -> impl Iterator<Item = &Policy> {
        self.bases.iter().filter_map(|base| base.policy.as_ref()).chain([self.policy])
    }

    fn pinned_changes(&self) -> Vec<PinnedChanges<'_>> {
        let is_pinned =
            |change: &&Change| self.policies().any(|policy| policy.pins.contains_key(&change.path));
        let by_base = self.bases.iter().map(|base| base.changes.iter().filter(is_pinned));
        by_base.map(|changes| changes.map(|change| (&change.path, change)).collect()).collect()
    }

    /// Whether some base already has the head's version of the file, so that this change cannot
    /// have broken the pin. A base that lacks a pin which the head adds does not count.
    fn base_answers_for(&self, pin: &Pin, changes: &[PinnedChanges]) -> bool {
        self.bases.iter().zip(changes).any(|(base, changes)| {
            let is_added = self.policy.has_pin(pin) && !self.policy_of(base).has_pin(pin);
            !changes.contains_key(&pin.path) && !is_added
        })
    }
}

/// Whether `side` removed a pin since `fork`. The other side may have extended that pin meanwhile.
fn has_removed(side: &Policy, fork: &Policy, pin: &Pin) -> bool {
    fork.pin_of(&pin.path).is_some_and(|original| match side.pin_of(&pin.path) {
        None => true,
        Some(own) => original.checksum == pin.checksum && own.checksum != pin.checksum,
    })
}
