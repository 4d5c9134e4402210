//! Decides what is new. Findings are counted by record content, across all that a change touches.

mod pairing;
mod versions;

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;

pub(super) use self::pairing::{Difference, Move, new_against_all, pair, subtract};
use self::versions::{Reading, Versions};
use super::counts::take_one;
use super::scan::FileScan;
use crate::error::Result;
use crate::finding::{Finding, Remainder, Subject, Waiver};
use crate::git::{Change, ObjectId, Objects};
use crate::input::FileKind;
use crate::policy::{Allows, Policy};
use crate::rules::ScanKey;
use crate::rules::retired::Remainders;

/// Blobs that are known to have no finding.
pub(super) type CleanBlobs = HashSet<(ObjectId, ScanKey), RandomState>;

/// What the head changes against one base.
pub(super) struct BaseChanges<'a> {
    /// Only files in scope.
    pub changes: Vec<Change>,
    /// The base's own. A record that they waive does not excuse one that is not waived.
    pub allows: &'a Allows,
}

pub(super) struct Comparer<'a> {
    pub objects: &'a Objects,
    /// Its rules judge both sides.
    pub policy: &'a Policy,
    /// Whether to check the records that two versions of a log share, only to count their findings.
    pub counts_shared: bool,
    pub clean: &'a CleanBlobs,
}

impl Comparer<'_> {
    /// How the findings of the head differ from those of one base.
    pub fn difference(&self, diff: &BaseChanges) -> Result<Difference> {
        let versions = self.read_all(&diff.changes, |change| {
            let (path, rules) = (change.path.as_slice(), self.policy.rules.for_file(&change.path));
            let to_read =
                |id: Option<ObjectId>| id.filter(|id| !self.clean.contains(&(*id, rules.key())));
            let reading = Reading {
                objects: self.objects,
                before: FileScan { scanner: &rules.with_remainders(), path },
                after: FileScan { scanner: &rules, path },
                counts_shared: self.counts_shared,
            };
            reading.versions(to_read(change.old), to_read(change.new))
        })?;
        Ok(self.subtract(versions, diff))
    }

    /// The records that are new against every base, and equal to one that is `gone` but for its
    /// retired field.
    pub fn stripped<'a>(
        &self,
        diffs: &[BaseChanges],
        gone: impl Iterator<Item = &'a Finding>,
    ) -> Result<Vec<Finding>> {
        let mut originals: HashMap<Remainder, usize> = HashMap::new();
        for finding in gone {
            if let Subject::Evidence(remainder) = &finding.subject {
                *originals.entry(**remainder).or_default() += 1;
            }
        }
        let remainders: Remainders = originals.keys().copied().collect();
        if remainders.is_empty() || !self.head_has_any(&diffs[0], &remainders)? {
            return Ok(Vec::new());
        }
        let new_against = |diff: &BaseChanges| {
            Ok(self.subtract(self.search(&diff.changes, &remainders)?, diff).new)
        };
        let mut stripped = new_against_all(diffs.iter().map(new_against).collect::<Result<_>>()?);
        // Each original accounts for one stripped record. More of them are fresh output.
        stripped.retain(|finding| {
            let Subject::Stripped(remainder) = &finding.subject else { return false };
            take_one(&mut originals, &**remainder)
        });
        Ok(stripped)
    }

    /// The search parses every record, and the head rarely has one that is stripped. Asking the
    /// head alone first spares parsing the bases.
    fn head_has_any(&self, diff: &BaseChanges, remainders: &Remainders) -> Result<bool> {
        let additions = diff.changes.iter().filter(|change| change.new.is_some()).map(|change| {
            // A log's earlier version says which records to skip.
            let old = change.old.filter(|_| FileKind::of(&change.path).is_log());
            Change { old, ..change.clone() }
        });
        Ok(!self.search(&Vec::from_iter(additions), remainders)?.after.is_empty())
    }

    fn search(&self, changes: &[Change], remainders: &Remainders) -> Result<Versions> {
        self.read_all(changes, |change| {
            let scanner = remainders.search_in(self.policy.rules.for_file(&change.path));
            let scan = FileScan { scanner: &scanner, path: &change.path };
            Reading { objects: self.objects, before: scan, after: scan, counts_shared: false }
                .versions(change.old, change.new)
        })
    }

    fn read_all(
        &self,
        changes: &[Change],
        read: impl Fn(&Change) -> Result<Versions> + Sync,
    ) -> Result<Versions> {
        self.objects.fetch_missing(changes.iter().flat_map(Change::blobs))?;
        self.objects
            .in_pack_order(changes, |change| change.new.or(change.old), read)
            .map(Versions::join)
    }

    fn subtract(
        &self,
        Versions { mut before, mut after, shared }: Versions,
        diff: &BaseChanges,
    ) -> Difference {
        for (findings, allows) in [(&mut before, diff.allows), (&mut after, &self.policy.allows)] {
            findings.iter_mut().for_each(|finding| {
                finding.waiver = allows.waive(finding).then_some(Waiver::Allowed)
            });
        }
        let mut difference = subtract(after, before);
        difference.existing += shared;
        difference
    }
}
