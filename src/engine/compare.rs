//! Decides what is new: findings are counted by record content across all that a change touches.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bstr::BString;
use memchr::memrchr;

use super::pairing::{Move, subtract};
use super::scan::{absent, load_blob, move_down, scan_content, scan_log, scan_text};
use crate::bytes::common_prefix;
use crate::checks::{Checker, Goal, Removed};
use crate::document::{Digester, Format, combine, decode, digest_bytes};
use crate::error::Result;
use crate::finding::{Digest, Finding};
use crate::location::count_newlines;
use crate::policy::{Policy, Retired};
use crate::source::{Change, Content, ObjectId, Objects};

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

#[derive(Default)]
struct Sides {
    before: Vec<Finding>,
    after: Vec<Finding>,
    /// Findings in the lines that both sides of a log start with.
    shared: usize,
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

    fn scan_changes(&self, changes: &[Change], goal: Goal) -> Result<Sides> {
        let scanned = self.objects.in_pack_order(
            changes,
            |change| change.new.or(change.old),
            |change| self.scan_change(change, goal),
        )?;
        let mut all = Sides::default();
        for sides in scanned {
            all.before.extend(sides.before);
            all.after.extend(sides.after);
            all.shared += sides.shared;
        }
        for side in [&mut all.before, &mut all.after] {
            side.sort_by(|one, other| one.place().cmp(&other.place()));
        }
        Ok(all)
    }

    fn scan_change(&self, change: &Change, goal: Goal) -> Result<Sides> {
        let checker = Checker::new(self.policy, goal, &change.path);
        let load = |id: Option<ObjectId>| {
            let is_clean = |id: &ObjectId| {
                checker.seeks_offences()
                    && checker
                        .plain_format()
                        .is_some_and(|format| self.clean.contains(&(*id, format)))
            };
            id.filter(|id| !is_clean(id)).map(|id| load_blob(checker, self.objects, id)).transpose()
        };
        // A gate may have just one huge log to read, and history has other commits for idle threads.
        let (old, new) = if checker.is_log() && self.counts_existing {
            rayon::join(|| load(change.old), || load(change.new))
        } else {
            (load(change.old), load(change.new))
        };
        let scan = |checker, content: Option<Content>| {
            content.map_or(Ok(Vec::new()), |content| scan_content(checker, content))
        };
        match (old?, new?) {
            (Some(Content::Bytes(old)), Some(Content::Bytes(new))) if checker.is_log() => {
                Ok(self.scan_log_versions(checker, &decode(&old), &decode(&new)))
            }
            (Some(Content::Absent(pointer)), Some(Content::Bytes(_) | Content::Stored(_)))
                if checker.seeks_offences() =>
            {
                let mut finding =
                    absent(checker, &pointer, "the Git LFS object of its earlier version");
                finding.identity = combine(finding.identity, digest_bytes(b"earlier"));
                Ok(Sides { after: vec![finding], ..Sides::default() })
            }
            (old, new) => Ok(Sides {
                before: scan(checker.for_base(), old)?,
                after: scan(checker, new)?,
                shared: 0,
            }),
        }
    }

    /// Lines that both versions start with cancel out, so only the rest is compared.
    fn scan_log_versions(&self, checker: Checker, old: &[u8], new: &[u8]) -> Sides {
        let start =
            memrchr(b'\n', &old[..common_prefix(old, new)]).map_or(0, |newline| newline + 1);
        let (head, old, new) = (&new[..start], &old[start..], &new[start..]);
        let (before, after) = (scan_text(checker.for_base(), old), scan_text(checker, new));
        let (shared, lines_before) = if self.counts_existing && checker.seeks_offences() {
            let (in_head, lines) = scan_log(checker, head);
            (in_head.len(), lines)
        } else {
            (0, if after.is_empty() { 0 } else { count_newlines(head) })
        };
        Sides { before, after: move_down(after, lines_before), shared }
    }
}
