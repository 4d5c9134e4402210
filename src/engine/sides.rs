//! Reads the findings on both sides of a change.

use super::compare::Comparer;
use super::log_versions::LogVersions;
use super::scan::{absent, load_blob, scan_content};
use crate::checks::{Checker, Goal};
use crate::document::{combine, digest_bytes};
use crate::error::Result;
use crate::finding::Finding;
use crate::source::{Change, Content, ObjectId};

#[derive(Default)]
pub(super) struct Sides {
    pub before: Vec<Finding>,
    pub after: Vec<Finding>,
    /// Findings in the lines that both sides of a log start with.
    pub shared: usize,
}

impl Comparer<'_> {
    pub(super) fn scan_changes(&self, changes: &[Change], goal: Goal) -> Result<Sides> {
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
        // A damaged stream falls through to the usual read, which names the object and the remedy.
        if checker.is_log()
            && let Some(new) = change.new.and_then(|id| self.objects.stream(id))
            && let Some(old) = change.old.and_then(|id| self.objects.stream(id))
            && let Ok(sides) =
                LogVersions::new(checker, self.counts_existing).compare_streams([old, new])
        {
            return Ok(sides);
        }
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
                Ok(LogVersions::new(checker, self.counts_existing).compare(&old, &new))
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
}
