//! What the manual promises, worked out by counting. It shares no code with driftgate, reads no
//! file, and finds ancestors by brute force.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

/// Ordinary logs. The baseline has a line for record 0 in the first, and a spare one for record 1.
pub const LOGS: [&str; 2] = ["a.jsonl", "b.jsonl"];
/// A log under an `[[allow]]`.
pub const ALLOWED: &str = "rejects.jsonl";
/// A log whose first line is pinned. It may grow.
pub const PINNED: &str = "pinned.jsonl";
/// Source code. The baseline has a line for one write in the first file.
pub const CODE: [&str; 2] = ["export.py", "invoice.py"];
/// The records that carry the retired field are numbered from 0 up to this.
pub const RECORDS: u8 = 5;
/// The record on the pinned line. It was accepted before it was pinned.
pub const EVIDENCE: u8 = 2;
/// A record that was accepted in `ALLOWED`, before that file was allowed.
pub const TEST_INPUT: u8 = 3;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Project {
    /// The numbers of the records in each log, after the pinned line in the case of `PINNED`.
    pub logs: BTreeMap<&'static str, Vec<u8>>,
    /// How many times each file of `CODE` writes the field.
    pub writes: [usize; 2],
    pub is_pin_broken: bool,
}

impl Project {
    /// The copies of a record that no pin and no `[[allow]]` covers.
    fn copies(&self, record: u8) -> usize {
        let exposed = self.logs.iter().filter(|(path, _)| **path != ALLOWED);
        exposed.flat_map(|(_, records)| records).filter(|other| **other == record).count()
    }

    /// The copies of a record beyond those that the baseline lists.
    fn excess(&self, record: u8) -> usize {
        // A line stays with its original, even if a pin or an `[[allow]]` now covers that.
        let has_free_line = match record {
            0 | 1 => true,
            EVIDENCE => self.is_pin_broken,
            TEST_INPUT => self.logs.get(ALLOWED).is_none_or(|log| !log.contains(&record)),
            _ => false,
        };
        self.copies(record).saturating_sub(usize::from(has_free_line))
    }

    /// The line for a write pays only in its own file.
    fn excess_writes(&self) -> usize {
        self.writes[0].saturating_sub(1) + self.writes[1]
    }

    /// Whether the pinned file is the same in both.
    fn shares_pinned_file(&self, other: &Self) -> bool {
        let appended = |project: &Self| project.logs.get(PINNED).cloned().unwrap_or_default();
        self.is_pin_broken == other.is_pin_broken && appended(self) == appended(other)
    }
}

/// How many findings a run must report.
#[derive(Debug, Clone, PartialEq)]
pub struct Expected {
    /// For each record.
    pub emitted: Vec<usize>,
    /// Writes are all alike, so where a change adds one to each file, the manual leaves open
    /// whether the accepted one is among those that it added.
    pub written: RangeInclusive<usize>,
    pub is_pin_reported: bool,
}

impl Expected {
    pub fn audit(head: &Project) -> Self {
        Self {
            emitted: (0..RECORDS).map(|record| head.excess(record)).collect(),
            written: head.excess_writes()..=head.excess_writes(),
            is_pin_reported: head.is_pin_broken,
        }
    }

    /// A finding is new if the head has more of its kind than every base.
    pub fn change(head: &Project, bases: &[&Project]) -> Self {
        let added = |count: &dyn Fn(&Project) -> usize| {
            count(head).saturating_sub(bases.iter().map(|base| count(base)).max().unwrap_or(0))
        };
        let new_copies = |record| added(&|project| project.copies(record)).min(head.excess(record));
        let new_writes = added(&|project| project.writes.iter().sum());
        let may_be_accepted = head.writes[0] > 0 && bases.iter().any(|base| base.writes[0] == 0);
        let most_written = new_writes.min(head.excess_writes());
        Self {
            emitted: (0..RECORDS).map(new_copies).collect(),
            written: new_writes.saturating_sub(usize::from(may_be_accepted)).min(most_written)
                ..=most_written,
            is_pin_reported: head.is_pin_broken
                && !bases.iter().any(|base| base.shares_pinned_file(head)),
        }
    }

    /// What both expect.
    fn common(&self, other: &Self) -> Self {
        let least = |one: &usize, other: &usize| *one.min(other);
        Self {
            emitted: self.emitted.iter().zip(&other.emitted).map(|(a, b)| least(a, b)).collect(),
            written: least(self.written.start(), other.written.start())
                ..=least(self.written.end(), other.written.end()),
            is_pin_reported: self.is_pin_reported && other.is_pin_reported,
        }
    }

    pub fn must_fail(&self) -> bool {
        self.is_pin_reported || *self.written.start() > 0 || self.emitted.iter().any(|n| *n > 0)
    }

    pub fn must_pass(&self) -> bool {
        !self.must_fail() && *self.written.end() == 0
    }
}

pub struct Commit {
    pub project: Project,
    /// The commit's own number, and those of all its ancestors.
    pub history: BTreeSet<usize>,
}

pub const DEFAULT_BRANCH: &str = "refs/heads/main";

/// The receiving side of a push. Commits are known by their numbers.
pub struct Remote<'a> {
    pub commits: &'a [Commit],
    pub tips: BTreeMap<&'static str, usize>,
}

impl Remote<'_> {
    /// What is expected of a pushed ref: first for what it adds, and then for what it inherits.
    /// Other refs of the same push have no part in it.
    pub fn push(&self, name: &str, head: usize) -> Vec<Expected> {
        let old = self.tips.get(name).copied();
        if let (DEFAULT_BRANCH, Some(old)) = (name, old) {
            return vec![self.compare(head, [old])];
        }
        let tips: BTreeSet<_> = self.tips.values().copied().collect();
        let trusted = &tips | &self.history_of(self.tips.get(DEFAULT_BRANCH));
        if trusted.contains(&head) {
            return Vec::new();
        }
        let built_on = self.newest_under(head, &self.history_of(&tips));
        let added = self.compare(head, self.with_old_tip(old, &built_on));

        let bases = self.with_old_tip(old, &self.newest_under(head, &trusted));
        let unchecked = &built_on - &trusted;
        let above = tips.iter().filter(|tip| !self.commits[**tip].history.is_disjoint(&unchecked));
        let inherited = above.fold(self.compare(head, bases.clone()), |so_far, tip| {
            so_far.common(&self.compare(head, bases.iter().chain([tip]).copied()))
        });
        vec![added, inherited]
    }

    fn compare(&self, head: usize, bases: impl IntoIterator<Item = usize>) -> Expected {
        let bases: Vec<_> = bases.into_iter().map(|base| &self.commits[base].project).collect();
        Expected::change(&self.commits[head].project, &bases)
    }

    fn history_of<'t>(&self, tips: impl IntoIterator<Item = &'t usize>) -> BTreeSet<usize> {
        tips.into_iter().flat_map(|tip| self.commits[*tip].history.clone()).collect()
    }

    fn is_below_any(&self, commit: usize, others: &BTreeSet<usize>) -> bool {
        others
            .iter()
            .any(|other| *other != commit && self.commits[*other].history.contains(&commit))
    }

    fn newest_under(&self, head: usize, among: &BTreeSet<usize>) -> BTreeSet<usize> {
        let under = &self.commits[head].history & among;
        under.iter().copied().filter(|commit| !self.is_below_any(*commit, &under)).collect()
    }

    fn with_old_tip(&self, old: Option<usize>, bases: &BTreeSet<usize>) -> BTreeSet<usize> {
        bases.iter().copied().chain(old.filter(|old| !self.is_below_any(*old, bases))).collect()
    }
}
