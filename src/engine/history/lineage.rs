//! Traces the tip's findings back to the commits that brought them in, as `git blame` does with
//! lines.
//!
//! Equal records in one file cannot be told apart, so they form a stack: the last to come is the
//! first to go. Walking back, a removal puts a record on the stack and an addition takes one off.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::steps::{CommitChanges, Holding, ParentChange, holding};
use crate::engine::counts::Counts;
use crate::finding::Finding;
use crate::git::ObjectId;

/// What later becomes of a record. Where two branches disagree, the variant that is listed later
/// wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) enum Fate {
    /// A merge left it out, or kept the equal record of another parent in its place.
    #[default]
    Merged,
    Removed,
    /// It is the tip's finding at this position.
    Live(usize),
}

/// The fates of the records that one commit holds.
#[derive(Default)]
struct Stacks(HashMap<Holding, Vec<Fate>, RandomState>);

impl Stacks {
    fn push(&mut self, holding: Holding, fate: Fate) {
        self.0.entry(holding).or_default().push(fate);
    }

    fn pop(&mut self, holding: &Holding) -> Fate {
        self.0.get_mut(holding).and_then(Vec::pop).unwrap_or_default()
    }

    /// Turns a commit's stacks into its parent's. The records that arrived in the commit must have
    /// been taken off.
    fn undo(&mut self, change: &ParentChange) {
        let moved = change
            .moves
            .iter()
            .rev()
            .map(|moved| (moved, self.pop(&(moved.identity, moved.to.clone()))));
        for (moved, fate) in Vec::from_iter(moved).into_iter().rev() {
            self.push((moved.identity, moved.from.clone()), fate);
        }
        change.gone.iter().for_each(|holding| self.push(holding.clone(), Fate::Removed));
    }

    /// Merges what another child says of the same commit. The two stacks of a record are lined up
    /// at their tops.
    fn merge(&mut self, mut other: Self) {
        // Moving the smaller into the larger keeps the whole walk near linear.
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        for (holding, mut theirs) in other.0 {
            let ours = self.0.entry(holding).or_default();
            if theirs.len() > ours.len() {
                std::mem::swap(ours, &mut theirs);
            }
            for (fate, their_fate) in ours.iter_mut().rev().zip(theirs.into_iter().rev()) {
                *fate = their_fate.max(*fate);
            }
        }
    }
}

/// The fate of each new finding of each step, in their order. `steps` come parents first.
pub(super) fn trace(steps: &[CommitChanges], tip: ObjectId, at_tip: &[Finding]) -> Vec<Fate> {
    let mut waiting: HashMap<ObjectId, Stacks, RandomState> = HashMap::default();
    let tip_stacks = waiting.entry(tip).or_default();
    at_tip
        .iter()
        .enumerate()
        .for_each(|(position, finding)| tip_stacks.push(holding(finding), Fate::Live(position)));

    let mut fates = Vec::new();
    for step in steps.iter().rev() {
        let mut stacks = waiting.remove(&step.commit).unwrap_or_default();
        fates.extend(step.new.iter().rev().map(|finding| stacks.pop(&holding(finding))));
        let Some((first, others)) = step.parents.split_first() else { continue };
        let from_others = take_from_other_parents(&mut stacks, step, first, others);
        for (change, mut stacks) in step.parents.iter().zip([stacks].into_iter().chain(from_others))
        {
            stacks.undo(change);
            waiting.entry(change.parent).or_default().merge(stacks);
        }
    }
    fates.reverse();
    fates
}

/// In a merge, what the first parent lacks and the merge did not add came from another parent.
fn take_from_other_parents(
    stacks: &mut Stacks,
    step: &CommitChanges,
    first: &ParentChange,
    others: &[ParentChange],
) -> Vec<Stacks> {
    let mut taken: Vec<_> = others.iter().map(|_| Stacks::default()).collect();
    if others.is_empty() {
        return taken;
    }
    let own = Counts::from_iter(step.new.iter().map(holding));
    let lacking = Vec::from_iter(others.iter().map(|other| Counts::from_iter(&other.arrived)));
    for (&holding, arrived) in Counts::from_iter(&first.arrived).iter() {
        let giver = (0..others.len()).min_by_key(|other| lacking[*other].of(&holding)).unwrap_or(0);
        let fates: Vec<_> = (own.of(holding)..arrived).map(|_| stacks.pop(holding)).collect();
        fates.into_iter().rev().for_each(|fate| taken[giver].push(holding.clone(), fate));
    }
    taken
}
