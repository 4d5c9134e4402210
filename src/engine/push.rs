//! The push hooks: what each pushed ref is compared with.
//!
//! The rule: **a pushed commit may add no finding to the remote commits that it builds on or
//! replaces, and what it inherits from them is old only if the remote has it at a tip, or at the
//! merge base with its default branch.**
//!
//! The second half is needed because hooks check tips only. A commit in the middle of a branch may
//! hold a finding that the next commit removed, so the remote's holding it proves nothing. Other
//! refs of the same push prove nothing either. The default branch is the strictest case: only its
//! own old tip counts.

use std::collections::{HashMap, HashSet};

use gix_object::Kind;

use super::counts::Counts;
use super::gate::Gatekeeper;
use super::outcome::{Mode, Outcome};

use crate::error::Result;
use crate::finding::{Landing, Severity};
use crate::git::{
    CommitSet, Frontier, Graph, ObjectId, Receiver, Repo, Snapshot, is_branch_or_tag,
};
use crate::policy::{Overrides, Policy};

/// A ref that a push creates or moves.
pub struct RefUpdate {
    /// The ref's full name on the remote.
    pub name: String,
    pub old: Option<ObjectId>,
    pub new: ObjectId,
}

pub struct CheckedPush {
    pub outcome: Outcome,
    /// A pushed commit starts from one that is neither in the history of the default branch, nor
    /// the tip that it replaces. So another branch of the remote may have excused a finding.
    pub builds_on_other_branch: bool,
}

pub fn check_push(
    repo: &Repo,
    updates: &[RefUpdate],
    receiver: &Receiver,
    overrides: &Overrides,
) -> Result<CheckedPush> {
    let old_tips = updates.iter().map(|update| old_tip(repo, receiver, update));
    let old_tips = old_tips.collect::<Result<Vec<_>>>()?;
    let tips = receiver.tips.iter().chain(old_tips.iter().flatten()).copied().collect();
    let mut push = Push::new(repo, overrides, receiver.default_tip, tips)?;

    let mut commits = Vec::new();
    for (update, old) in updates.iter().zip(old_tips) {
        let outcome = match (repo.objects.peel(update.new)?, old) {
            ((Kind::Commit, commit), Some(old)) if receiver.is_default(&update.name) => {
                push.compare(commit, &[old])?
            }
            ((Kind::Commit, commit), old) => {
                commits.push((commit, old));
                continue;
            }
            ((Kind::Tree, tree), _) => {
                push.gatekeeper.check(&Snapshot::of_tree(&repo.objects, tree), &[])?
            }
            // A tag of a blob gives it no file name, so no rule applies.
            _ => continue,
        };
        push.record(outcome);
    }
    for (commit, old) in push.parents_first(commits)? {
        push.check(commit, old)?;
    }
    Ok(CheckedPush {
        builds_on_other_branch: push.builds_on_other_branch(),
        outcome: Outcome::join(Mode::Change(Landing::Push), push.outcomes),
    })
}

/// The tip that an update replaces. Only branches and tags have tips that count.
fn old_tip(repo: &Repo, receiver: &Receiver, update: &RefUpdate) -> Result<Option<ObjectId>> {
    let Some(old) = update.old.filter(|_| is_branch_or_tag(&update.name)) else { return Ok(None) };
    // A force push can replace a commit that was never fetched. The last one that was stands in.
    let last_fetched = receiver.default_tip.filter(|_| receiver.is_default(&update.name));
    Ok(repo.objects.known_commit(old)?.or(last_fetched))
}

/// A pushed commit, and the tip that it replaces.
type PushedCommit = (ObjectId, Option<ObjectId>);

struct Push<'a> {
    repo: &'a Repo,
    overrides: &'a Overrides,
    gatekeeper: Gatekeeper<'a>,
    graph: Graph<'a>,
    /// Every commit that a branch or tag of the remote reaches.
    remote_commits: Frontier,
    /// The remote's tips and the history of its default branch. The newest of that history under
    /// a commit is its merge base.
    trusted_commits: Frontier,
    /// The remote's commits outside that history, parents first.
    side_commits: Vec<ObjectId>,
    /// The remote's commits that pushed commits start from, less the tips that those replace.
    starts: HashSet<ObjectId>,
    /// The last commit of this push that shares no history with the remote.
    last_unrelated: Option<ObjectId>,
    outcomes: Vec<Outcome>,
    has_failed: bool,
}

impl<'a> Push<'a> {
    fn new(
        repo: &'a Repo,
        overrides: &'a Overrides,
        default_tip: Option<ObjectId>,
        tips: Vec<ObjectId>,
    ) -> Result<Self> {
        let mut graph = repo.graph()?;
        let mut trusted_commits = graph.reachable(default_tip.as_slice())?;
        let mut remote_commits = trusted_commits.clone();
        let side_commits = graph.walk(&tips, &mut remote_commits)?;
        trusted_commits.extend(tips);
        Ok(Self {
            repo,
            overrides,
            gatekeeper: Gatekeeper::new(repo, overrides, Landing::Push).with_base_tip(default_tip),
            graph,
            remote_commits: Frontier::of(remote_commits),
            trusted_commits: Frontier::of(trusted_commits),
            side_commits,
            starts: HashSet::new(),
            last_unrelated: None,
            outcomes: Vec::new(),
            has_failed: false,
        })
    }

    fn builds_on_other_branch(&self) -> bool {
        self.side_commits.iter().any(|commit| self.starts.contains(commit))
    }

    /// Drops repeats, and puts each commit after its ancestors.
    fn parents_first(&mut self, mut commits: Vec<PushedCommit>) -> Result<Vec<PushedCommit>> {
        if commits.len() > 1 {
            let ids: Vec<_> = commits.iter().map(|(commit, _)| *commit).collect();
            let history = self.graph.walk(&ids, &mut CommitSet::default())?;
            let positions: HashMap<_, _> = history.into_iter().zip(0_usize..).collect();
            commits.sort_by_key(|(commit, old)| (positions[commit], *old));
            commits.dedup();
        }
        Ok(commits)
    }

    /// Applies the rule to one commit.
    fn check(&mut self, commit: ObjectId, old: Option<ObjectId>) -> Result<()> {
        if self.trusted_commits.contains(commit) {
            self.starts.insert(commit);
            return Ok(());
        }
        let built_on = self.remote_commits.newest_under(&mut self.graph, commit)?;
        self.starts.extend(built_on.iter().filter(|start| Some(**start) != old));
        let bases = self.with_old_tip(old, built_on.clone())?;
        let added = match bases[..] {
            [] => self.check_unrelated(commit)?,
            _ => self.compare(commit, &bases)?,
        };
        self.record(added);
        if !built_on.iter().all(|base| self.trusted_commits.contains(*base)) {
            let inherited = self.check_inherited(commit, old, &built_on)?;
            self.record(inherited);
        }
        Ok(())
    }

    /// The findings that are new against the trusted commits under `commit`, less those that the
    /// remote has at the tip of a branch that `commit` forks from.
    fn check_inherited(
        &mut self,
        commit: ObjectId,
        old: Option<ObjectId>,
        built_on: &[ObjectId],
    ) -> Result<Outcome> {
        let trusted = self.trusted_commits.newest_under(&mut self.graph, commit)?;
        let bases = self.with_old_tip(old, trusted)?;
        let mut findings = self.compare(commit, &bases)?.findings;
        let tips = if findings.is_empty() { Vec::new() } else { self.tips_above(built_on)? };
        for tip in tips {
            // The tip can only excuse a finding. What it gained after the fork, such as a pin, is
            // not this commit's to keep.
            let against_tip = self.compare(commit, &[&bases[..], &[tip]].concat())?.findings;
            let mut still_new: Counts<_> =
                against_tip.iter().map(|finding| finding.digest()).collect();
            findings.retain(|finding| still_new.take_one(&finding.digest()));
            if findings.is_empty() {
                break;
            }
        }
        // The first comparison has counted the files.
        Ok(Outcome::new(Mode::Change(Landing::Push), findings, 0))
    }

    /// The remote's tips that descend from an untrusted one of `forks`, the nearest first.
    fn tips_above(&mut self, forks: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let untrusted = forks.iter().filter(|fork| !self.trusted_commits.contains(**fork));
        let mut descendants: HashSet<_> = untrusted.copied().collect();
        let mut tips = Vec::new();
        for &id in &self.side_commits {
            if self.graph.commit(id)?.parents.iter().any(|parent| descendants.contains(parent)) {
                descendants.insert(id);
                tips.extend(self.trusted_commits.contains(id).then_some(id));
            }
        }
        Ok(tips)
    }

    /// Puts the replaced tip first among the bases, unless one of them descends from it.
    fn with_old_tip(
        &mut self,
        old: Option<ObjectId>,
        mut bases: Vec<ObjectId>,
    ) -> Result<Vec<ObjectId>> {
        let Some(old) = old else { return Ok(bases) };
        bases.retain(|base| *base != old);
        let with_old = [&[old], &bases[..]].concat();
        Ok(if self.graph.newest_of(&with_old)?.contains(&old) { with_old } else { bases })
    }

    /// A commit that shares no history with the remote is new as a whole.
    ///
    /// A first push of every release's tag would read the whole project once for each. So if the
    /// previous such commit has the same settings, only the difference is read. That changes no
    /// verdict, as the findings which they share have been reported for the previous one.
    fn check_unrelated(&mut self, commit: ObjectId) -> Result<Outcome> {
        if let Some(previous) = self.last_unrelated.replace(commit)
            && self.have_same_settings(commit, previous)?
        {
            // The difference can also show a stripped record, which is no finding if the remote
            // never had the original. So it may pass a push, but is never the first to fail one.
            let difference = self.compare(commit, &[previous])?;
            if difference.findings.is_empty() || self.has_failed {
                return Ok(difference);
            }
        }
        self.compare(commit, &[])
    }

    fn have_same_settings(&self, commit: ObjectId, other: ObjectId) -> Result<bool> {
        let snapshot = Snapshot::of_commit(&self.repo.objects, commit)?;
        let policy = Policy::read(&snapshot, self.overrides)?;
        let other = Snapshot::of_commit(&self.repo.objects, other)?;
        let changes = snapshot.changes_since(&other, |_| true)?;
        Ok(!changes.iter().any(|change| policy.depends_on(&change.path)))
    }

    fn compare(&mut self, commit: ObjectId, bases: &[ObjectId]) -> Result<Outcome> {
        self.gatekeeper.check(&Snapshot::of_commit(&self.repo.objects, commit)?, bases)
    }

    fn record(&mut self, outcome: Outcome) {
        self.has_failed |= outcome.count(Severity::Error) > 0;
        self.outcomes.push(outcome);
    }
}
