//! Decides what is new: findings are counted by record content across all that a change touches.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bstr::BString;

use super::pairing::{Move, subtract};
use super::sides::Sides;
use crate::checks::{Goal, Removed};
use crate::document::{Digester, Format};
use crate::error::Result;
use crate::finding::{Digest, Finding};
use crate::policy::{Policy, Retired};
use crate::source::{Change, ObjectId, Objects};

pub(super) struct Comparer<'a> {
    pub objects: &'a Objects,
    pub policy: &'a Policy,
    /// Whether to read the lines that two versions of a log share, only to count their findings.
    pub counts_existing: bool,
    /// Blobs already known to have no offence.
    pub clean: HashSet<(ObjectId, Format)>,
}

#[derive(Default)]
pub(super) struct Comparison {
    pub new: Vec<Finding>,
    pub existing: usize,
    /// What some base had, and the head has not.
    pub gone: Vec<Finding>,
    pub moves: Vec<Move>,
    /// The files whose changed part holds a finding, new or not.
    pub carriers: Vec<BString>,
}

impl Comparer<'_> {
    /// Takes the changes against each base. What any base had is old.
    pub fn compare(&self, diffs: &[Vec<Change>]) -> Result<Comparison> {
        let mut comparison = self.new_in_all(diffs, Goal::Offences)?;
        comparison.new.extend(self.stripped(diffs, &comparison.gone)?);
        Ok(comparison)
    }

    fn new_in_all(&self, diffs: &[Vec<Change>], goal: Goal) -> Result<Comparison> {
        let mut comparison = Comparison::default();
        let mut in_changed_files = 0;
        for (index, changes) in diffs.iter().enumerate() {
            let Sides { before, mut after, shared } = self.scan_changes(changes, goal)?;
            comparison.carriers.extend(
                after
                    .chunk_by(|one, other| one.path == other.path)
                    .map(|file| file[0].path.clone()),
            );
            if index == 0 {
                in_changed_files = after.len() + shared;
            }
            // What an earlier base accounts for takes its match first, so it cannot excuse a copy too.
            let so_far: HashSet<_> = comparison.new.iter().map(Finding::place).collect();
            let is_new_so_far = |finding: &Finding| index == 0 || so_far.contains(&finding.place());
            after.sort_by_key(is_new_so_far);
            let mut difference = subtract(after, before);
            difference.new.retain(is_new_so_far);
            comparison.new = difference.new;
            comparison.gone.extend(difference.gone);
            comparison.moves.extend(difference.moves);
        }
        comparison.existing = in_changed_files - comparison.new.len();
        Ok(comparison)
    }

    /// Records that are new, and equal to one that is gone but for its retired field.
    fn stripped(&self, diffs: &[Vec<Change>], gone: &[Finding]) -> Result<Vec<Finding>> {
        let mut removed = Removed::default();
        let mut originals: HashMap<Digest, Vec<(&Retired, &Finding)>> = HashMap::new();
        for finding in gone {
            if let Some((rule, remainder)) =
                self.policy.retired_of(&finding.code).zip(finding.remainder)
            {
                originals.entry(remainder).or_default().push((rule, finding));
                removed.insert(remainder, rule);
            }
        }
        if removed.is_empty() || !self.head_has_twins(&diffs[0], &removed)? {
            return Ok(Vec::new());
        }
        let mut twins = self.new_in_all(diffs, Goal::Twins(&removed))?.new;
        twins.retain_mut(|twin| {
            let Some(remainder) = twin.remainder else { return false };
            let alike = originals.entry(remainder).or_default();
            // Any `{}` equals a record that had nothing else, so there the place must match too.
            let is_original = |(rule, original): &(&Retired, &Finding)| {
                Arc::ptr_eq(&rule.stripped, &twin.code)
                    && (remainder != Digester::EMPTY_OBJECT
                        || original.path == twin.path
                            && original.pointer.starts_with(&twin.pointer))
            };
            let Some(position) = alike.iter().rposition(is_original) else { return false };
            twin.original = Some(alike.swap_remove(position).1.identity);
            true
        });
        Ok(twins)
    }

    /// It seldom has, and then the bases need no second reading.
    fn head_has_twins(&self, changes: &[Change], removed: &Removed) -> Result<bool> {
        let additions = changes.iter().filter(|change| change.new.is_some()).map(|change| {
            // A log's earlier version says which lines to skip.
            let old = change.old.filter(|_| Format::of(&change.path) == Format::JsonLines);
            Change { old, ..change.clone() }
        });
        Ok(!self.scan_changes(&Vec::from_iter(additions), Goal::Twins(removed))?.after.is_empty())
    }
}
