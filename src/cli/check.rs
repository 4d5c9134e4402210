//! `check`: files on disk, the index, or a head against a base.

use std::path::PathBuf;

use clap::builder::ArgPredicate;

use super::output::Reporting;
use super::{Global, Status, ci};
use crate::engine::{Gatekeeper, Outcome};
use crate::error::{Error, Result};
use crate::finding::Landing;
use crate::git::{Repo, Snapshot};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files and folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".", conflicts_with_all = ["change", "head"])]
    #[arg(default_value_if("stdin_filename", ArgPredicate::IsPresent, "-"))]
    paths: Vec<PathBuf>,
    /// Check standard input as if it were the file at this path
    #[arg(long, value_name = "PATH", conflicts_with_all = ["change", "head"])]
    stdin_filename: Option<PathBuf>,
    /// Report only what the staged changes add, as the commit hook does
    #[arg(long, group = "change")]
    staged: bool,
    /// Report only what this branch has added since it left REV, such as main
    #[arg(long, group = "change", value_name = "REV")]
    base: Option<String>,
    /// With --base, the branch or commit to check [default: HEAD]
    #[arg(long, requires = "base", conflicts_with_all = ["staged", "ci"], value_name = "REV")]
    head: Option<String>,
    /// Like --base, with the base taken from GitHub Actions or GitLab CI
    #[arg(long, group = "change")]
    ci: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Status> {
    if args.stdin_filename.is_some() && !args.paths.contains(&"-".into()) {
        return Err(Error::usage(
            "`--stdin-filename` is given, but standard input is not read",
            "Add the path `-`.",
        ));
    }
    let outcome = if args.staged {
        staged(&Repo::open()?, global)?
    } else if let Some(base) = &args.base {
        since(&Repo::open()?, base, args.head.as_deref().unwrap_or("HEAD"), global)?
    } else if args.ci {
        let repo = Repo::open()?;
        let ci::ChangeUnderTest { head, bases, base_tip, landing } = ci::range(&repo)?;
        let head = Snapshot::of_commit(&repo.objects, head)?;
        Gatekeeper::new(&repo, &global.overrides()?, landing)
            .with_base_tip(base_tip)
            .check(&head, &bases)?
    } else {
        global.workspace()?.check_paths(&args.paths, args.stdin_filename.as_deref())?
    };
    args.reporting.finish(outcome, global)
}

pub(super) fn staged(repo: &Repo, global: &Global) -> Result<Outcome> {
    Gatekeeper::new(repo, &global.overrides()?, Landing::Commit)
        .check(&repo.index()?, &repo.next_parents()?)
}

pub(super) fn since(repo: &Repo, base: &str, head: &str, global: &Global) -> Result<Outcome> {
    let head = repo.resolve(head)?;
    let bases = repo.merge_bases(base, head)?;
    let head = Snapshot::of_commit(&repo.objects, head)?;
    Gatekeeper::new(repo, &global.overrides()?, Landing::PullRequest)
        .with_base_tip(Some(repo.resolve(base)?))
        .check(&head, &bases)
}
