//! Answers which commit descends from which. The answers are exact, even if dates are wrong.

use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap, HashSet};

use foldhash::fast::RandomState;
use gix_hash::ObjectId;

use super::commit::Commit;
use super::store::Objects;
use crate::error::Result;

pub type CommitSet = HashSet<ObjectId, RandomState>;

/// The history of a repository, which reads each commit once, when it is first needed. The oldest
/// commits of a shallow clone count as having no parents.
pub struct Graph<'a> {
    objects: &'a Objects,
    shallow: CommitSet,
    commits: HashMap<ObjectId, Commit, RandomState>,
}

/// Which of the two sides of a search for common ancestors have reached a commit.
#[derive(Clone, Copy, Default, PartialEq)]
struct Reach {
    from_left: bool,
    from_right: bool,
    /// Whether it is an ancestor of a common ancestor. If so, it cannot be a merge base.
    is_below_common: bool,
}

impl Reach {
    fn with(self, other: Self) -> Self {
        Self {
            from_left: self.from_left || other.from_left,
            from_right: self.from_right || other.from_right,
            is_below_common: self.is_below_common || other.is_below_common,
        }
    }

    fn is_common(self) -> bool {
        self.from_left && self.from_right
    }
}

impl<'a> Graph<'a> {
    pub(super) fn new(objects: &'a Objects, shallow: CommitSet) -> Self {
        Self { objects, shallow, commits: HashMap::default() }
    }

    /// Whether this is a shallow clone that lacks the commit's parents.
    pub fn is_cut_at(&self, id: ObjectId) -> bool {
        self.shallow.contains(&id)
    }

    pub fn commit(&mut self, id: ObjectId) -> Result<&Commit> {
        Ok(match self.commits.entry(id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let mut commit = self.objects.commit(id)?;
                if self.shallow.contains(&id) {
                    commit.parents.clear();
                }
                entry.insert(commit)
            }
        })
    }

    /// Returns a commit only if it has been read before.
    pub fn get(&self, id: ObjectId) -> Option<&Commit> {
        self.commits.get(&id)
    }

    /// Lists the tips and their ancestors, parents first, but for those in `seen`. It adds the
    /// listed commits to `seen`.
    ///
    /// If a commit is in `seen`, all its ancestors must be too.
    pub fn walk(&mut self, tips: &[ObjectId], seen: &mut CommitSet) -> Result<Vec<ObjectId>> {
        enum Task {
            Enter(ObjectId),
            List(ObjectId),
        }
        let mut listed = Vec::new();
        let mut tasks: Vec<_> = tips.iter().rev().copied().map(Task::Enter).collect();
        while let Some(task) = tasks.pop() {
            match task {
                Task::List(id) => listed.push(id),
                Task::Enter(id) if seen.insert(id) => {
                    tasks.push(Task::List(id));
                    tasks.extend(self.commit(id)?.parents.iter().rev().copied().map(Task::Enter));
                }
                Task::Enter(_) => {}
            }
        }
        Ok(listed)
    }

    /// The tips with all their ancestors.
    pub fn reachable(&mut self, tips: &[ObjectId]) -> Result<CommitSet> {
        let mut seen = CommitSet::default();
        self.walk(tips, &mut seen)?;
        Ok(seen)
    }

    /// The newest common ancestors of two commits. There are several if two branches have merged
    /// each other, and none if the histories are unrelated.
    pub fn merge_bases(&mut self, left: ObjectId, right: ObjectId) -> Result<Vec<ObjectId>> {
        let reached = self.reach(&[left], &[right])?;
        let candidates =
            reached.into_iter().filter(|(_, reach)| reach.is_common() && !reach.is_below_common);
        let mut candidates: Vec<_> = candidates.map(|(id, _)| id).collect();
        candidates.sort_unstable();
        self.newest_of(&candidates)
    }

    /// Keeps each commit once, unless another of them descends from it. The order stays.
    pub fn newest_of(&mut self, commits: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let mut seen = CommitSet::default();
        let mut newest: Vec<_> = commits.iter().copied().filter(|id| seen.insert(*id)).collect();
        let mut position = 0;
        while position < newest.len() && newest.len() > 1 {
            let id = newest.remove(position);
            if !self.reach(&[id], &newest)?[&id].from_right {
                newest.insert(position, id);
                position += 1;
            }
        }
        Ok(newest)
    }

    /// Walks from both sides towards the root, until no commit that is left can be a merge base.
    ///
    /// Newer commits go first, which ends the walk soonest. A commit is visited again whenever
    /// another side reaches it, so a wrong date costs time but changes no answer.
    fn reach(
        &mut self,
        left: &[ObjectId],
        right: &[ObjectId],
    ) -> Result<HashMap<ObjectId, Reach, RandomState>> {
        let from_left = Reach { from_left: true, ..Reach::default() };
        let from_right = Reach { from_right: true, ..Reach::default() };
        let mut arrivals: Vec<_> = left.iter().map(|id| (*id, from_left)).collect();
        arrivals.extend(right.iter().map(|id| (*id, from_right)));

        let mut reached: HashMap<ObjectId, Reach, RandomState> = HashMap::default();
        let mut queue = BinaryHeap::new();
        loop {
            for (id, reach) in arrivals.drain(..) {
                let known = reached.entry(id).or_default();
                if known.with(reach) != *known {
                    *known = known.with(reach);
                    queue.push((self.commit(id)?.seconds, id));
                }
            }
            let has_work = queue.iter().any(|(_, id)| !reached[id].is_below_common);
            let Some((_, id)) = queue.pop().filter(|_| has_work) else { return Ok(reached) };
            let reach = Reach { is_below_common: reached[&id].is_common(), ..reached[&id] };
            arrivals.extend(self.commit(id)?.parents.iter().map(|parent| (*parent, reach)));
        }
    }
}
