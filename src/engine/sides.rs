//! Reads the findings on both sides of a change.

use memchr::memrchr;

use super::compare::Comparer;
use super::scan::{absent, load_blob, move_down, scan_content, scan_log, scan_text};
use crate::bytes::common_prefix;
use crate::checks::{Checker, Goal};
use crate::document::{combine, decode, digest_bytes};
use crate::error::Result;
use crate::finding::Finding;
use crate::location::count_newlines;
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
