//! The push hooks: what each pushed ref is compared with.

use std::sync::Arc;

use gix_object::Kind;

use super::gate::gate;
use super::outcome::{Landing, Mode, Outcome};
use crate::error::Result;
use crate::git::{CommitSet, Graph, ObjectId, Repo, Snapshot};
use crate::settings::SettingsFile;

/// A ref that a push creates or moves.
pub struct RefUpdate {
    pub old: Option<ObjectId>,
    pub new: ObjectId,
}

/// `known` are the tips of what the other side has.
pub fn check_push(
    repo: &Repo,
    updates: &[RefUpdate],
    known: &[ObjectId],
    config: Option<&Arc<SettingsFile>>,
) -> Result<Outcome> {
    let objects = &repo.objects;
    // In a force push the replaced commit may never have been fetched.
    let replaced =
        |update: &RefUpdate| update.old.map_or(Ok(None), |old| objects.known_commit(old));
    let replaced = updates.iter().map(replaced).collect::<Result<Vec<_>>>()?;
    let mut graph = repo.graph()?;
    let had =
        graph.reachable(&Vec::from_iter(known.iter().chain(replaced.iter().flatten()).copied()))?;
    let mut outcomes = Vec::new();
    for (update, replaced) in updates.iter().zip(replaced) {
        match objects.peel(update.new)? {
            (Kind::Tree, tree) => outcomes.push(gate(
                repo,
                &Snapshot::of_tree(objects, tree),
                &[],
                config,
                Landing::Push,
            )?),
            (Kind::Commit, commit) if !had.contains(&commit) => {
                let bases = bases_of(&mut graph, commit, replaced, &had)?;
                outcomes.push(gate(
                    repo,
                    &Snapshot::of_commit(objects, commit)?,
                    &bases,
                    config,
                    Landing::Push,
                )?);
            }
            _ => {}
        }
    }
    Ok(Outcome::join(Mode::Change(Landing::Push), outcomes))
}

/// The newest of the commits that the other side `had` under this one, and the one that it replaces.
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
