//! The push hooks: what each pushed ref is compared with.

use std::collections::HashMap;

use gix_object::Kind;

use super::gate::gate;
use super::outcome::{Mode, Outcome};
use crate::error::Result;
use crate::finding::{Landing, Severity};
use crate::git::{CommitSet, Graph, ObjectId, Receiver, Repo, Snapshot, is_branch_or_tag};
use crate::policy::Overrides;

/// A ref that a push creates or moves.
pub struct RefUpdate {
    /// Its full name on the other side.
    pub name: String,
    pub old: Option<ObjectId>,
    pub new: ObjectId,
}

pub fn check_push(
    repo: &Repo,
    updates: &[RefUpdate],
    receiver: &Receiver,
    overrides: &Overrides,
) -> Result<Outcome> {
    let objects = &repo.objects;
    let (mut moved, mut created, mut trees) = (Vec::new(), Vec::new(), Vec::new());
    let mut first_default = None;
    let mut tips = receiver.tips.clone();
    for update in updates {
        let is_default = receiver.default_branch.as_ref() == Some(&update.name);
        // In a force push the replaced commit may never have been fetched.
        let old = update.old.map_or(Ok(None), |old| objects.known_commit(old))?;
        let old = old.or(receiver.default_tip.filter(|_| is_default && update.old.is_some()));
        let old = old.filter(|_| is_branch_or_tag(&update.name));
        tips.extend(old);
        match (objects.peel(update.new)?, old) {
            ((Kind::Commit, commit), Some(old)) => moved.push((commit, old, is_default)),
            ((Kind::Commit, commit), None) if is_default => first_default = Some(commit),
            ((Kind::Commit, commit), None) => created.push(commit),
            ((Kind::Tree, tree), _) => trees.push(tree),
            _ => {}
        }
    }
    let mut graph = repo.graph()?;
    let had = graph.reachable(&tips)?;
    let mut push = Push { repo, overrides, graph, had, outcomes: Vec::new() };
    match first_default {
        // With no old tip to compare with, a commit that was never a tip is new as a whole.
        Some(commit) if push.had.contains(&commit) && !tips.contains(&commit) => {
            push.outcomes.push(push.gate(commit, &[])?)
        }
        other => created.extend(other),
    }
    for tree in trees {
        push.outcomes.push(gate(
            repo,
            &Snapshot::of_tree(objects, tree),
            &[],
            overrides,
            Landing::Push,
        )?);
    }
    for (commit, old, is_default) in moved {
        let bases = if is_default { vec![old] } else { push.bases_of_move(commit, old, receiver)? };
        push.outcomes.push(push.gate(commit, &bases)?);
    }
    push.check_created(created)?;
    Ok(Outcome::join(Mode::Change(Landing::Push), push.outcomes))
}

struct Push<'a> {
    repo: &'a Repo,
    overrides: &'a Overrides,
    graph: Graph<'a>,
    /// Every commit under the other side's branches and tags.
    had: CommitSet,
    outcomes: Vec<Outcome>,
}

impl Push<'_> {
    fn gate(&self, commit: ObjectId, bases: &[ObjectId]) -> Result<Outcome> {
        let head = Snapshot::of_commit(&self.repo.objects, commit)?;
        gate(self.repo, &head, bases, self.overrides, Landing::Push)
    }

    fn bases_of_move(
        &mut self,
        commit: ObjectId,
        old: ObjectId,
        receiver: &Receiver,
    ) -> Result<Vec<ObjectId>> {
        if !self.had.contains(&commit) {
            return bases_of(&mut self.graph, commit, Some(old), &self.had);
        }
        // Only tips were checked, so having a commit says nothing for it.
        let forks = receiver.default_tip.map(|default| self.graph.merge_bases(default, commit));
        let forks = forks.transpose()?.into_iter().flatten().filter(|fork| *fork != old);
        Ok([old].into_iter().chain(forks).collect())
    }

    /// Each tip is a base for those above it. Otherwise a push of every release's tag would
    /// read the whole project once for each.
    fn check_created(&mut self, mut commits: Vec<ObjectId>) -> Result<()> {
        if commits.is_empty() {
            return Ok(());
        }
        let parents_first = self.graph.walk(&commits, &mut self.had.clone())?;
        let positions: HashMap<_, _> = parents_first.into_iter().zip(0..).collect();
        commits.retain(|commit| positions.contains_key(commit));
        commits.sort_by_key(|commit| positions[commit]);
        commits.dedup();

        let fails = |outcome: &Outcome| outcome.count(Severity::Error) > 0;
        let mut has_failed = self.outcomes.iter().any(fails);
        let mut covered = self.had.clone();
        for commit in commits {
            let bases = bases_of(&mut self.graph, commit, None, &covered)?;
            let mut outcome = self.gate(commit, &bases)?;
            // A tip may break a pin of an earlier one that the other side never had. That is no
            // fault.
            if fails(&outcome) && !has_failed && !bases.iter().all(|base| self.had.contains(base)) {
                let bases = bases_of(&mut self.graph, commit, None, &self.had)?;
                outcome = self.gate(commit, &bases)?;
            }
            has_failed |= fails(&outcome);
            self.outcomes.push(outcome);
            self.graph.walk(&[commit], &mut covered)?;
        }
        Ok(())
    }
}

/// The newest of the commits that the other side `had` under this one, and the one that it
/// replaces.
fn bases_of(
    graph: &mut Graph,
    commit: ObjectId,
    replaced: Option<ObjectId>,
    had: &CommitSet,
) -> Result<Vec<ObjectId>> {
    let mut bases = Vec::from_iter(replaced);
    let (mut stack, mut seen) = (vec![commit], CommitSet::default());
    while let Some(id) = stack.pop() {
        if had.contains(&id) {
            bases.push(id);
        } else {
            stack.extend(
                graph.commit(id)?.parents.iter().rev().filter(|parent| seen.insert(**parent)),
            );
        }
    }
    graph.newest_of(&bases)
}
