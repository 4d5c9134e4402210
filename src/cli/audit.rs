//! `audit`: one commit, or history.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output::Reporting;
use super::{Global, Status};
use crate::disk::{Disk, is_at_or_below, with_slashes};
use crate::engine::{self, Note, Outcome, Part};
use crate::error::{Error, Result};
use crate::finding::Severity;
use crate::git::{CommitRange, Repo, Snapshot};
use crate::policy::{Baseline, Overrides, Policy};
use crate::settings::Files;
use crate::shell;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The commit to audit, or with --history a range such as `v1..main`
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,
    /// Report only on these files and folders
    #[arg(value_name = "PATH", last = true)]
    paths: Vec<PathBuf>,
    /// Chart findings by month, and show which commit added each and whether it is still there
    #[arg(long)]
    history: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Status> {
    let repo = Repo::open()?;
    let range = range_of(&repo, args)?;
    let snapshot = Snapshot::of_commit(&repo.objects, range.tips[0])?;
    let policy = Policy::read(&snapshot, &global.overrides()?)?;
    let disk = repo.work_tree().ok().map(Disk::around).transpose()?;
    let from_root = |path: &PathBuf| {
        disk.as_ref()
            .map_or_else(|| with_slashes(path.components().as_path()), |disk| disk.path_of(path))
    };
    let paths: Vec<BString> = args.paths.iter().map(from_root).collect();
    let wanted =
        |path: &[u8]| paths.is_empty() || paths.iter().any(|start| is_at_or_below(path, start));

    let mut outcome = if args.history {
        engine::history(&repo, &range, &snapshot, &policy, &progress_bar())?
    } else {
        let part = (!paths.is_empty()).then_some(&wanted as Part);
        audit_commit(&snapshot, &policy, part, global)?
    };
    for path in &paths {
        let had_findings =
            || outcome.findings.iter().any(|finding| is_at_or_below(&finding.path, path));
        if !had_findings() && snapshot.list(path)?.is_empty() {
            let cause = format!("`{}` has no `{path}`", args.revision);
            return Err(Error::usage(
                cause,
                "Check the path. For files that are not committed, use `driftgate check PATH`.",
            ));
        }
    }
    outcome.findings.retain(|finding| wanted(&finding.path));
    outcome.waived.retain(|finding| wanted(&finding.path));
    let disk = disk.filter(|_| global.config.is_none());
    outcome.notes.extend(disk.and_then(|disk| differs_on_disk(&disk, &snapshot, &policy)));
    args.reporting.finish(outcome, global)
}

/// A line is known to be unused only if every code was checked. So where `policy/unused` is
/// wanted, `--select` and `--ignore` only narrow the report.
fn audit_commit(
    snapshot: &Snapshot,
    policy: &Policy,
    part: Option<Part>,
    global: &Global,
) -> Result<Outcome> {
    let baseline = Baseline::read(snapshot)?;
    if global.codes.is_empty() || policy.rules.unused.severity == Severity::Off {
        return engine::audit(snapshot, policy, &baseline, part);
    }
    let every_code = Overrides { codes: Default::default(), ..global.overrides()? };
    let mut outcome =
        engine::audit(snapshot, &Policy::read(snapshot, &every_code)?, &baseline, part)?;
    let selected = policy.rules.codes.iter().filter(|code| code.severity != Severity::Off);
    let selected: HashSet<_> = selected.map(|code| &code.name).collect();
    outcome.findings.retain(|finding| selected.contains(&finding.code.name));
    outcome.waived.retain(|finding| selected.contains(&finding.code.name));
    Ok(outcome)
}

fn range_of(repo: &Repo, args: &Args) -> Result<CommitRange> {
    let revision = &args.revision;
    let one_commit = || Ok(CommitRange { tips: vec![repo.resolve(revision)?], hidden: Vec::new() });
    let range = if args.history { repo.range(revision) } else { one_commit() };
    range.map_err(|error| {
        if Path::new(revision).exists() {
            let history = if args.history { " --history" } else { "" };
            let remedy = format!(
                "Put two dashes before it: `driftgate audit{history} -- {}`",
                shell::quote(revision)
            );
            Error::usage(
                format!("`{revision}` is a path, and `audit` takes a revision first"),
                remedy,
            )
        } else if !args.history && revision.contains("..") {
            error.with_remedy("A range needs `--history`.")
        } else {
            error
        }
    })
}

/// Someone who has just edited a rule would take the audit for its verdict.
fn differs_on_disk(disk: &Disk, snapshot: &Snapshot, policy: &Policy) -> Option<Note> {
    let with_lf = |bytes: Option<Vec<u8>>| bytes.map(|bytes| bytes.replace("\r\n", "\n"));
    let differs = |path: &&BString| {
        let (saved, committed) =
            (disk.read(path).ok().flatten(), snapshot.read(path).ok().flatten());
        saved != committed && with_lf(saved) != with_lf(committed)
    };
    let path = policy.files().into_iter().find(differs)?;
    Some(Note::new(format!(
        "{path} on disk is not the one that this audit read from the commit. `driftgate check` \
         reads the disk"
    )))
}

/// It draws only where standard error is a terminal.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:17} {bar:30} {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
}
