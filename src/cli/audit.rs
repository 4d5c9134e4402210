//! `audit`: one commit, or history.

use bstr::ByteSlice;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output::Reporting;
use super::{Global, Status};
use crate::disk::Disk;
use crate::engine::{self, Note};
use crate::error::Result;
use crate::git::{Repo, Snapshot};
use crate::policy::{Baseline, Policy};
use crate::settings::Files;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The commit to audit, or with --history a range such as `v1..main`
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,
    /// Report each finding with the commit that brought it in, and whether it is still live
    #[arg(long)]
    history: bool,
    #[command(flatten)]
    reporting: Reporting,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Status> {
    let repo = Repo::open()?;
    let range = args.history.then(|| repo.range(&args.revision)).transpose()?;
    let tip =
        range.as_ref().map_or_else(|| repo.resolve(&args.revision), |range| Ok(range.tips[0]))?;
    let snapshot = Snapshot::of_commit(&repo.objects, tip)?;
    let policy = Policy::read(&snapshot, global.config()?.as_ref())?;
    let mut outcome = match &range {
        Some(range) => engine::history(&repo, range, &policy, &progress_bar())?,
        None => engine::audit(&snapshot, &policy, &Baseline::read(&snapshot)?)?,
    };
    if let Ok(root) = repo.work_tree()
        && global.config.is_none()
    {
        outcome.notes.extend(differs_on_disk(&Disk::around(root)?, &snapshot, &policy));
    }
    args.reporting.finish(outcome, global)
}

/// Someone who has just edited a rule would take the audit for its verdict.
fn differs_on_disk(disk: &Disk, snapshot: &Snapshot, policy: &Policy) -> Option<Note> {
    let text = |files: &dyn Files, path: &[u8]| {
        files.read(path).ok().flatten().map(|bytes| bytes.replace("\r\n", "\n"))
    };
    let path = policy.files().into_iter().find(|path| text(disk, path) != text(snapshot, path))?;
    Some(Note::new(format!(
        "{path} on disk is not the one that this audit read from the commit. `driftgate check` reads the disk"
    )))
}

/// It draws only where standard error is a terminal.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:17} {bar:30} {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
}
