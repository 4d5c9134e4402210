//! Applies the baseline to a change's new findings.
//!
//! Whether a line is free depends on every file of the head, so that takes a survey of them all.
//! The refs of one push share most of their files, so they share one survey too.

use std::collections::{HashMap, HashSet};

use super::Gatekeeper;
use crate::digest::Digest;
use crate::engine::audit::{Listing, survey};
use crate::engine::judge::Judged;
use crate::engine::judge::baseline::{Accepted, Reach};
use crate::error::Result;
use crate::git::{Change, ObjectId, Snapshot};
use crate::policy::{Baseline, Policy};

/// What is known of one tree. It serves every tree that has the same settings.
pub(super) struct Surveyed {
    tree: Option<ObjectId>,
    /// The rules that the survey is blind to, as their sources were not read.
    unread_rules: HashSet<String>,
    baseline: Baseline,
    /// The findings that the baseline lists, by each of their digests. Absent until needed.
    listed: Option<HashMap<Digest, Vec<Judged>>>,
}

impl Gatekeeper<'_> {
    pub(super) fn waive_accepted(
        &mut self,
        head: &Snapshot,
        policy: &Policy,
        new: &mut [Judged],
    ) -> Result<()> {
        let unread_rules = &policy.rules.unread_rules;
        self.surveyed.take_if(|surveyed| !surveyed.unread_rules.is_subset(unread_rules));
        let earlier_tree = self.surveyed.as_ref().and_then(|surveyed| surveyed.tree);
        let changes = earlier_tree
            .map(|tree| head.changes_since(&Snapshot::of_tree(head.objects, tree), |_| true));
        let has_same_settings =
            |changes: &Vec<Change>| !changes.iter().any(|change| policy.depends_on(&change.path));
        let (mut surveyed, mut changes) =
            match (self.surveyed.take(), changes.transpose()?.filter(has_same_settings)) {
                (Some(surveyed), Some(changes)) => (surveyed, changes),
                _ => (
                    Surveyed {
                        tree: head.tree(),
                        unread_rules: HashSet::new(),
                        baseline: Baseline::read(head)?,
                        listed: None,
                    },
                    Vec::new(),
                ),
            };
        let accepted = Accepted { baseline: &surveyed.baseline, files: head };
        accepted.waive_new(new, Reach::OneChange, |digests| {
            let listed = match &mut surveyed.listed {
                Some(listed) => listed,
                absent => {
                    (surveyed.tree, changes) = (head.tree(), Vec::new());
                    surveyed.unread_rules.clone_from(unread_rules);
                    absent.insert(by_digest(accepted, survey(head, policy)?))
                }
            };
            let changed: HashSet<&[u8]> =
                changes.iter().map(|change| change.path.as_slice()).collect();
            let files =
                changes.iter().filter_map(|change| Some((change.path.clone(), change.new?)));
            let listing = Listing::of_files(head.objects, policy, files.collect(), &|path| {
                changed.contains(path)
            })?;
            let mut findings = listing.judged()?;
            let known = digests.iter().filter_map(|digest| listed.get(digest)).flatten();
            findings.extend(known.filter(|finding| !changed.contains(&*finding.path)).cloned());
            // A finding with two digests may be listed under both.
            findings.sort_by(Judged::by_place);
            findings.dedup_by(|one, other| one.sort_key() == other.sort_key());
            Ok(findings)
        })?;
        self.surveyed = Some(surveyed);
        Ok(())
    }
}

fn by_digest(accepted: Accepted, findings: Vec<Judged>) -> HashMap<Digest, Vec<Judged>> {
    let mut listed: HashMap<_, Vec<_>> = HashMap::new();
    for finding in findings.into_iter().filter(|finding| accepted.lists(finding)) {
        if let Some(digest) = finding.version_1_digest() {
            listed.entry(digest).or_default().push(finding.clone());
        }
        listed.entry(finding.digest()).or_default().push(finding);
    }
    listed
}
