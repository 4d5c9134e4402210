//! Decides what is new. Findings are counted by record content, across all that a change touches.
//!
//! `versions` reads the findings of each changed file on both sides, and `pairing` cancels those
//! that are equal.

mod pairing;
mod versions;

use std::collections::HashSet;

use bstr::BString;
use foldhash::fast::RandomState;

pub(super) use self::pairing::{Difference, Move, Side, new_against_all, pair, subtract};
use self::versions::{Reading, Versions};
use super::counts::Counts;
use super::scan::FileScan;

use crate::error::Result;
use crate::finding::Finding;
use crate::git::{Change, ObjectId, Objects};
use crate::input::FileKind;
use crate::policy::{Allows, Policy};
use crate::rules::ScanKey;
use crate::rules::retired::{Originals, StrippedSearch};

/// Blobs that are known to have no finding.
pub(super) type CleanBlobs = HashSet<(ObjectId, ScanKey), RandomState>;

/// What the head changes against one base.
pub(super) struct BaseChanges<'a> {
    /// Only files in scope.
    pub changes: Vec<Change>,
    /// The added or changed files that are skipped for their paths.
    pub skipped: Vec<BString>,
    /// The base's `[[allow]]` entries. A record that moves out from under one is new.
    pub allows: &'a Allows,
}

pub(super) struct Comparer<'a> {
    pub objects: &'a Objects,
    /// The head's policy, whose rules check both sides.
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
            let rules_in_base = rules.in_base();
            let reading = Reading {
                objects: self.objects,
                before: FileScan::new(self.policy, &rules_in_base, path),
                after: FileScan::new(self.policy, &rules, path),
                counts_shared: self.counts_shared,
            };
            reading.versions(to_read(change.old), to_read(change.new))
        })?;
        Ok(self.subtract(versions, diff))
    }

    /// Finds the records that are new against every base, and are one of the `gone` ones without
    /// its retired field.
    pub fn stripped<'a>(
        &self,
        diffs: &[BaseChanges],
        gone: impl Iterator<Item = &'a Finding>,
    ) -> Result<Vec<Finding>> {
        let gone =
            Vec::from_iter(gone.filter_map(|finding| Some((&finding.path, finding.original()?))));
        let mut counts: Counts<_> =
            gone.iter().map(|(_, original)| original.digest_if_stripped).collect();
        let wanted = Originals::new(gone.into_iter());
        if wanted.is_empty() || !self.head_has_any(&diffs[0], &wanted)? {
            return Ok(Vec::new());
        }
        let new_against =
            |diff: &BaseChanges| Ok(self.subtract(self.search(&diff.changes, &wanted)?, diff).new);
        let mut stripped =
            self.new_against_all(diffs.iter().map(new_against).collect::<Result<_>>()?);
        // Each original accounts for one stripped record. More of them are fresh output.
        stripped.retain(|finding| counts.take_one(&finding.digest()));
        Ok(stripped)
    }

    /// Stripping a signed record also breaks its signature. That is one mistake, so this drops the
    /// new findings that mark the very record that a `stripped` one marks.
    pub fn drop_explained(&self, new: &mut Vec<Finding>, stripped: &[Finding]) {
        let reported = stripped.iter().filter(|finding| !self.policy.allows.waive(finding));
        let records: HashSet<_> =
            reported.map(|finding| (&finding.path, finding.span.clone())).collect();
        new.retain(|finding| !records.contains(&(&finding.path, finding.span.clone())));
    }

    /// The search parses every record, and rarely finds a stripped one. Searching the head alone
    /// first usually saves parsing the bases.
    fn head_has_any(&self, diff: &BaseChanges, wanted: &Originals) -> Result<bool> {
        let additions = diff.changes.iter().filter(|change| change.new.is_some()).map(|change| {
            // A log's earlier version says which records to skip.
            let old = change.old.filter(|_| FileKind::of(&change.path).is_log());
            Change { old, ..change.clone() }
        });
        Ok(!self.search(&Vec::from_iter(additions), wanted)?.after.is_empty())
    }

    fn search(&self, changes: &[Change], wanted: &Originals) -> Result<Versions> {
        self.read_all(changes, |change| {
            let scanner = StrippedSearch {
                file: self.policy.rules.for_file(&change.path),
                originals: wanted,
            };
            let scan = FileScan::new(self.policy, &scanner, &change.path);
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

    /// Takes what is new against each base, and gives what is new against all of them.
    pub fn new_against_all(&self, lists: Vec<Vec<Finding>>) -> Vec<Finding> {
        new_against_all(lists, |finding| self.policy.allows.waive(finding))
    }

    fn subtract(&self, versions: Versions, diff: &BaseChanges) -> Difference {
        let Versions { before, after, shared, skipped } = versions;
        let after = Side::new(after, |finding| self.policy.allows.waive(finding));
        let mut difference =
            subtract(after, Side::new(before, |finding| diff.allows.waive(finding)));
        difference.existing += shared;
        difference.skipped = skipped;
        difference
    }
}

/// The files that the changes add or edit, and that are skipped without being opened.
pub(super) fn skipped_paths(policy: &Policy, changes: &[Change]) -> Vec<BString> {
    let present = changes.iter().filter(|change| change.new.is_some());
    present.map(|change| &change.path).filter(|path| policy.scope.skips(path)).cloned().collect()
}
