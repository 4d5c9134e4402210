//! `audit`: one commit, or history.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output::Reporting;
use super::{Global, Status};
use crate::engine;
use crate::error::Result;
use crate::git::{Repo, Snapshot};
use crate::policy::{Baseline, Policy};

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
    let outcome = if args.history {
        let range = repo.range(&args.revision)?;
        let policy = Policy::read(
            &Snapshot::of_commit(&repo.objects, range.tips[0])?,
            global.config()?.as_ref(),
        )?;
        engine::history(&repo, &range, &policy, &progress_bar())?
    } else {
        let snapshot = Snapshot::of_commit(&repo.objects, repo.resolve(&args.revision)?)?;
        let policy = Policy::read(&snapshot, global.config()?.as_ref())?;
        engine::audit(&snapshot, &policy, &Baseline::read(&snapshot)?)?
    };
    args.reporting.finish(outcome, global)
}

/// It draws only where standard error is a terminal.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:17} {bar:30} {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
}
