//! `audit --history`: compares every commit with its parents, and dates each finding.
//!
//! `steps` lists what each commit brought in, moved and removed. `lineage` follows those records to
//! the latest commit, the tip, and `liveness` judges them there.

mod lineage;
mod liveness;
mod steps;

use indicatif::ProgressBar;

use self::steps::CommitComparer;
use super::outcome::{Mode, Note, Outcome};
use crate::error::Result;
use crate::git::{CommitRange, Repo, Snapshot};
use crate::policy::{Baseline, Policy};

/// `policy` is the tip's, and applies to every commit.
pub fn history(
    repo: &Repo,
    range: &CommitRange,
    tip: &Snapshot,
    policy: &Policy,
    progress: &ProgressBar,
) -> Result<Outcome> {
    let baseline = Baseline::read(tip)?;
    let mut graph = repo.graph()?;
    let mut hidden = graph.reachable(&range.hidden)?;
    let commits = graph.walk(&range.tips, &mut hidden)?;
    let steps =
        CommitComparer { objects: &repo.objects, graph: &graph, policy, progress }.of(&commits)?;

    let files = steps.iter().map(|step| step.files).sum();
    let skipped = steps.iter().map(|step| step.skipped).sum();
    let findings = liveness::date_and_judge(steps, range.tips[0], tip, policy, &baseline)?;
    let mut outcome = Outcome::new(Mode::History { commits: commits.len() }, findings, files);
    outcome.skipped = skipped;
    if commits.iter().any(|commit| graph.is_cut_at(*commit)) {
        outcome.notes.push(Note::new(
            "this clone is shallow, so it lacks some history: older findings are dated to its first commit, \
             or missed if they are gone. `git fetch --unshallow` gets the rest",
        ));
    }
    Ok(outcome)
}
