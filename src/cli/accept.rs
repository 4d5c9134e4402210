//! `accept`: adds findings to the baseline, or drops the lines that match nothing.

use std::io::{self, Write};
use std::path::PathBuf;

use super::Global;
use super::output::print;
use crate::disk::{Disk, Untracked};
use crate::engine::{Judged, Workspace, lines_in_use};
use crate::error::{Error, Result};
use crate::policy::{BASELINE_NAME, Baseline};
use crate::report::{count, short_line};

const MOST_LISTED: usize = 10;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files and folders whose findings to accept
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Accept nothing, and drop the lines that match nothing
    #[arg(long, conflicts_with = "paths")]
    prune: bool,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<()> {
    let disk = Disk::discover()?;
    let _turn = disk.wait_for_turn();
    let policy = global.policy(&disk)?;
    let workspace = Workspace::new(disk, policy)?;
    if args.prune { prune(&workspace) } else { accept(&workspace, &args.paths) }
}

fn accept(workspace: &Workspace, paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        if !workspace.disk.target(path)?.is_inside {
            let cause = format!("`{}` is outside the repository", path.display());
            return Err(Error::usage(cause, "Only its own findings can be accepted."));
        }
    }
    let findings = workspace.check_paths(paths, None)?.findings;
    let (accepted, left): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| finding.can_be_accepted());
    if !accepted.is_empty() {
        save_baseline(
            &workspace.disk,
            &workspace.baseline.with(accepted.iter().map(|judged| judged.finding())),
        )?;
    }
    print(|out| {
        if accepted.is_empty() {
            writeln!(out, "Nothing to accept, so {BASELINE_NAME} is unchanged.")?;
        } else {
            list(out, &accepted)?;
            let number = count(accepted.len(), "finding");
            writeln!(
                out,
                "Accepted {number}. Commit {BASELINE_NAME} before any of them that is new."
            )?;
        }
        if !left.is_empty() {
            writeln!(out, "\nA broken pin, or a file that was not read, cannot be accepted:")?;
        }
        list(out, &left)
    })
}

fn prune(workspace: &Workspace) -> Result<()> {
    let Workspace { disk, policy, baseline, .. } = workspace;
    let (_, findings) = workspace.survey(Untracked::UnlessIgnored)?;
    // A line may match a record in a file that was not seen, and dropping it would lose that.
    if let Some(unread) =
        findings.iter().find(|finding| finding.unread().is_some() && finding.waiver().is_none())
    {
        return Err(Error::usage(
            format!("nothing was pruned: {}", short_line(unread)),
            unread.help().words(None),
        ));
    }
    if let Some(checkout) = disk.checkout()?
        && checkout.omits_any(|path| path.ends_with(b"/") || policy.scope.contains(path))?
    {
        let cause =
            "nothing was pruned, as this sparse checkout leaves out files that lines may match";
        return Err(Error::usage(cause, "Run `git sparse-checkout disable` first."));
    }
    let kept: Baseline = lines_in_use(baseline, &findings).into_iter().cloned().collect();
    match baseline.lines().len() - kept.lines().len() {
        0 => print(|out| writeln!(out, "Nothing to prune, so {BASELINE_NAME} is unchanged.")),
        dropped => {
            save_baseline(disk, &kept)?;
            print(|out| {
                writeln!(out, "Dropped {}. Commit {BASELINE_NAME}.", count(dropped, "line"))
            })
        }
    }
}

pub(super) fn save_baseline(disk: &Disk, baseline: &Baseline) -> Result<()> {
    disk.save_settings(&disk.root.join(BASELINE_NAME), baseline.to_string().as_bytes())
}

/// As many as fit a screen.
pub(super) fn list(out: &mut dyn Write, findings: &[&Judged]) -> io::Result<()> {
    findings
        .iter()
        .take(MOST_LISTED)
        .try_for_each(|finding| writeln!(out, "{}", short_line(finding)))?;
    match findings.len().checked_sub(MOST_LISTED) {
        Some(rest @ 1..) => writeln!(out, "… and {rest} more."),
        _ => Ok(()),
    }
}
