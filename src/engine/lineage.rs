//! Follows each finding of history through later moves and removals.
//!
//! Equal records have one identity, so this is what tells which of them went.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bstr::BString;

use super::compare::Comparison;
use crate::error::Result;
use crate::finding::{Digest, Finding};
use crate::source::{ObjectId, Repo};

/// In the order of their claims on a record that stands at the tip.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    /// Another branch brought the same record into the same file, as a cherry-pick does.
    Repeated,
    /// Yet it may stand, if a merge undid the removal.
    Removed,
}

#[derive(Default)]
pub(super) struct Lineage {
    /// Oldest first.
    pub findings: Vec<(Finding, Fate)>,
    /// The findings that each file holds by now, with their commits.
    held: HashMap<(Digest, BString), Vec<(usize, ObjectId)>>,
}

impl Lineage {
    /// Commits must come oldest first.
    pub fn follow(
        &mut self,
        repo: &Repo,
        commit: ObjectId,
        is_merge: bool,
        comparison: Comparison,
    ) -> Result<()> {
        // What a merge moves or removes against one parent, the other parent's commits did.
        if !is_merge {
            for finding in comparison.gone {
                if let Some((position, _)) = self.release(finding.identity, finding.path) {
                    self.findings[position].1 = Fate::Removed;
                }
            }
            for moved in comparison.moves {
                let holder = self.release(moved.identity, moved.from);
                self.held.entry((moved.identity, moved.to)).or_default().extend(holder);
            }
        }
        if comparison.new.is_empty() {
            return Ok(());
        }
        let introduction = repo.objects.introduction(commit)?;
        let mut is_on_other_branch = HashMap::new();
        for finding in comparison.new {
            let holders = self.held.entry((finding.identity, finding.path.clone())).or_default();
            let earliest = holders.first().map_or(commit, |(_, earliest)| *earliest);
            if let Entry::Vacant(entry) = is_on_other_branch.entry(earliest) {
                entry.insert(repo.newest_of(&[earliest, commit])?.len() > 1);
            }
            let fate = if is_on_other_branch[&earliest] { Fate::Repeated } else { Fate::Kept };
            holders.extend((fate == Fate::Kept).then_some((self.findings.len(), commit)));
            self.findings.push((
                Finding { introduction: Some(Box::new(introduction.clone())), ..finding },
                fate,
            ));
        }
        Ok(())
    }

    fn release(&mut self, identity: Digest, path: BString) -> Option<(usize, ObjectId)> {
        self.held.get_mut(&(identity, path))?.pop()
    }
}
