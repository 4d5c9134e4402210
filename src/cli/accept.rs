//! `accept`: adds findings to the baseline, or drops the lines that match nothing.

use std::io::{self, Write};
use std::path::PathBuf;

use super::Global;
use super::output::print;
use crate::disk::Disk;
use crate::engine::{Judged, Pruning, Workspace};
use crate::error::{Error, Result};
use crate::escape;
use crate::policy::BASELINE_NAME;
use crate::report::{count, short_line};

const MOST_LISTED: usize = 10;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files and folders whose findings to accept
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Accept nothing, and drop the baseline's lines whose findings are gone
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
            return Err(Error::usage(cause, "Name only files that are inside it."));
        }
    }
    let findings = workspace.check_paths(paths, None)?.findings;
    let (accepted, left): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| finding.can_be_accepted());
    if !accepted.is_empty() {
        save_baseline(
            &workspace.disk,
            &workspace.baseline.text_with(accepted.iter().map(|judged| judged.finding())),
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
                "Accepted {number}, listed above. Commit {BASELINE_NAME}.\n\
                 If the data is new, the baseline must be merged before it, in a change of its own."
            )?;
        }
        if !left.is_empty() {
            writeln!(
                out,
                "\nThese cannot be accepted, as a frozen file changed or a file was not read:"
            )?;
        }
        list(out, &left)
    })
}

fn prune(workspace: &Workspace) -> Result<()> {
    let Workspace { disk, policy, baseline, .. } = workspace;
    if let Some(checkout) = disk.checkout()?
        && checkout.omits_any(|path| path.ends_with(b"/") || policy.scope.contains(path))?
    {
        let cause = "nothing was pruned, as this sparse checkout leaves out files that may hold accepted records";
        return Err(Error::usage(cause, "Run `git sparse-checkout disable` first."));
    }
    let (lines, damaged_files) = match workspace.plan_pruning()? {
        Pruning::Possible { lines, damaged_files } => (lines, damaged_files),
        Pruning::Blocked(unreadable) => {
            let cause = format!("nothing was pruned: {}", short_line(&unreadable));
            let remedy = "An accepted record could be in that file. Repair it, and prune again.";
            return Err(Error::usage(cause, remedy));
        }
    };
    if !lines.is_empty() {
        save_baseline(disk, &baseline.text_without(&lines))?;
    }
    print(|out| {
        for path in damaged_files.iter().take(MOST_LISTED) {
            let path = escape::path(path.as_bytes());
            writeln!(
                out,
                "Kept the lines of {path}, which is damaged. Repair it, or delete them yourself."
            )?;
        }
        match lines.len() {
            0 => writeln!(out, "Nothing to prune, so {BASELINE_NAME} is unchanged."),
            dropped => writeln!(out, "Dropped {}. Commit {BASELINE_NAME}.", count(dropped, "line")),
        }
    })
}

pub(super) fn save_baseline(disk: &Disk, text: &str) -> Result<()> {
    disk.save_settings(&disk.root.join(BASELINE_NAME), text.as_bytes())
}

/// Lists as many findings as fit a screen, and counts the rest.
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
