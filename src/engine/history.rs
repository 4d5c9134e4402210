//! `audit --history`: compares every commit with its parents, and dates each finding.

use std::collections::{BTreeSet, HashMap, HashSet};

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::compare::Comparer;
use super::lineage::Lineage;
use super::liveness::{Ends, settle};
use super::outcome::{Mode, Note, Outcome};
use super::scan::scan_blob;
use crate::checks::{Checker, Goal};
use crate::document::Format;
use crate::error::Result;
use crate::policy::Policy;
use crate::source::{Change, Commit, ObjectId, Objects, Repo, Snapshot, Stretch};

/// A commit, and the files in scope that it changed against each parent.
struct Step {
    commit: ObjectId,
    diffs: Vec<Vec<Change>>,
}

/// `policy` is the tip's, and applies to every commit.
pub fn history(
    repo: &Repo,
    stretch: &Stretch,
    policy: &Policy,
    progress: &ProgressBar,
) -> Result<Outcome> {
    let objects = &repo.objects;
    let shallow = repo.shallow_commits()?;
    let commits = read_commits(objects, &stretch.commits, &shallow)?;
    let steps = steps(objects, &stretch.commits, &commits, policy, progress)?;
    let changes = || steps.iter().flat_map(|step| step.diffs.iter().flatten());
    objects.fetch_missing(changes().flat_map(Change::blobs))?;

    let comparer = Comparer {
        objects,
        policy,
        counts_existing: false,
        clean: clean_blobs(objects, changes(), policy, progress)?,
    };
    begin(progress, "comparing commits", steps.len());
    let compared =
        steps.par_iter().map(|step| comparer.compare(&step.diffs).inspect(|_| progress.inc(1)));
    let compared = compared.collect::<Result<Vec<_>>>()?;

    let mut carriers = HashSet::new();
    let mut lineage = Lineage::default();
    for (step, mut comparison) in steps.iter().zip(compared).rev() {
        carriers.extend(std::mem::take(&mut comparison.carriers));
        lineage.follow(repo, step.commit, step.diffs.len() > 1, comparison)?;
    }

    let mut outcome = Outcome::new(Mode::History { commits: stretch.commits.len() });
    outcome.files =
        steps.iter().flat_map(|step| &step.diffs[0]).filter(|change| change.new.is_some()).count();
    let parents = commits.values().flat_map(|commit| &commit.parents);
    let bases: BTreeSet<_> = parents.filter(|parent| !commits.contains_key(*parent)).collect();
    let ends = Ends {
        tip: Snapshot::of_commit(objects, stretch.tip)?,
        bases: bases
            .into_iter()
            .map(|base| Snapshot::of_commit(objects, *base))
            .collect::<Result<_>>()?,
        carriers,
        touched: changes().map(|change| change.path.as_slice()).collect(),
    };
    settle(&mut outcome, lineage.findings, &ends, policy)?;
    if stretch.commits.iter().any(|commit| shallow.contains(commit)) {
        let message = "this clone is shallow, so its history is cut: older findings are dated to its first commit, \
                       or missed if they are gone. `git fetch --unshallow` gets the rest";
        outcome.notes.push(Note { message: message.to_owned(), citation: None });
    }
    Ok(outcome)
}

fn begin(progress: &ProgressBar, stage: &'static str, length: usize) {
    progress.set_position(0);
    progress.set_length(length as u64);
    progress.set_message(stage);
}

/// Where a shallow clone is cut, a commit has no parents.
fn read_commits(
    objects: &Objects,
    ids: &[ObjectId],
    shallow: &HashSet<ObjectId>,
) -> Result<HashMap<ObjectId, Commit>> {
    let read = |id: &ObjectId| {
        let mut commit = objects.commit(*id)?;
        commit.parents.retain(|_| !shallow.contains(id));
        Ok((*id, commit))
    };
    ids.par_iter().map(read).collect()
}

/// Leaves out each commit that has nothing of its own, as most merges have.
fn steps(
    objects: &Objects,
    ids: &[ObjectId],
    commits: &HashMap<ObjectId, Commit>,
    policy: &Policy,
    progress: &ProgressBar,
) -> Result<Vec<Step>> {
    begin(progress, "listing changes", ids.len());
    objects.fetch_missing(commits.values().map(|commit| commit.tree))?;
    let snapshot = |id: &ObjectId| match commits.get(id) {
        Some(commit) => Ok(Snapshot::of_tree(objects, commit.tree)),
        None => Snapshot::of_commit(objects, *id),
    };
    let step = |id: &ObjectId| -> Result<Option<Step>> {
        progress.inc(1);
        let parents = commits[id].parents.iter();
        let mut bases = parents.map(snapshot).collect::<Result<Vec<_>>>()?;
        if bases.is_empty() {
            bases.push(Snapshot::empty(objects));
        }
        let head = snapshot(id)?;
        let diffs =
            bases.iter().map(|base| head.changes_since(base, |path| policy.is_in_scope(path)));
        let diffs = diffs.collect::<Result<Vec<_>>>()?;
        let others: Vec<HashSet<_>> = diffs[1..]
            .iter()
            .map(|changes| changes.iter().map(|change| &change.path).collect())
            .collect();
        let is_own = |change: &Change| others.iter().all(|paths| paths.contains(&change.path));
        let has_own = diffs[0].iter().any(is_own);
        Ok(has_own.then_some(Step { commit: *id, diffs }))
    };
    ids.par_iter().filter_map(|id| step(id).transpose()).collect()
}

/// Reads each blob once, in pack order, so that comparing need only return to the few with findings.
fn clean_blobs<'a>(
    objects: &Objects,
    changes: impl Iterator<Item = &'a Change>,
    policy: &Policy,
    progress: &ProgressBar,
) -> Result<HashSet<(ObjectId, Format)>> {
    let mut blobs = HashMap::new();
    for change in changes {
        let checker = Checker::new(policy, Goal::Offences, &change.path);
        // Versions of a log share most lines, which comparing them skips.
        if let Some(format) = checker.plain_format().filter(|_| !checker.is_log()) {
            blobs.extend(change.blobs().map(|id| ((id, format), checker)));
        }
    }
    begin(progress, "reading files", blobs.len());
    let blobs = Vec::from_iter(blobs);
    let clean = objects.in_pack_order(
        &blobs,
        |((id, _), _)| Some(*id),
        |(key, checker)| {
            progress.inc(1);
            Ok(scan_blob(*checker, objects, key.0)?.is_empty().then_some(*key))
        },
    )?;
    Ok(clean.into_iter().flatten().collect())
}
