//! Finds where the history of a commit enters a given set of commits.

use std::collections::HashMap;

use gix_hash::ObjectId;

use super::ancestry::{CommitSet, Graph};
use crate::error::Result;

/// A set of commits, with the answers that were found for it so far.
pub struct Frontier {
    members: CommitSet,
    /// A walk stops at a commit that has an answer. So when commits are asked about parents first,
    /// a thousand tags on one line of history cost one walk.
    answers: HashMap<ObjectId, Vec<ObjectId>>,
}

impl Frontier {
    pub fn of(members: CommitSet) -> Self {
        Self { members, answers: HashMap::new() }
    }

    pub fn contains(&self, commit: ObjectId) -> bool {
        self.members.contains(&commit)
    }

    /// The newest members among a commit and its ancestors, those of first parents first.
    pub fn newest_under(&mut self, graph: &mut Graph, commit: ObjectId) -> Result<Vec<ObjectId>> {
        let mut found = Vec::new();
        let (mut stack, mut seen) = (vec![commit], CommitSet::default());
        while let Some(id) = stack.pop() {
            if self.contains(id) {
                found.push(id);
            } else if let Some(answer) = self.answers.get(&id) {
                found.extend(answer);
            } else {
                let parents = graph.commit(id)?.parents.iter().rev();
                stack.extend(parents.filter(|parent| seen.insert(**parent)));
            }
        }
        let newest = graph.newest_of(&found)?;
        self.answers.insert(commit, newest.clone());
        Ok(newest)
    }
}
