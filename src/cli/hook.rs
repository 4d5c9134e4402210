//! `hook`: works out, from what Git or a hook manager passes, what to check.

use std::io::Read;

use bstr::ByteSlice;

use super::ci::variable;
use super::output::Reporting;
use super::{Global, Status, check};
use crate::engine::{Mode, Outcome, RefUpdate, check_push};
use crate::error::{Error, Result};
use crate::finding::Landing;
use crate::git::{ObjectId, Repo};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    hook: HookCommand,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(clap::Subcommand)]
#[expect(clippy::enum_variant_names, reason = "these are Git's names")]
enum HookCommand {
    /// Check a commit or a merge, or what pre-commit or prek asks for
    PreCommit,
    /// Check what a push would send; reads the refs from standard input
    PrePush {
        /// The remote's name, as Git passes it
        remote: Option<String>,
        /// The remote's address, as Git passes it
        url: Option<String>,
    },
    /// Check what a push brings to this server; reads the refs from standard input
    PreReceive,
}

/// The fields of the lines that Git passes to a hook.
const PRE_PUSH_LINE: &[&str] = &["LOCAL-REF", "NEW-ID", "REF", "OLD-ID"];
const PRE_RECEIVE_LINE: &[&str] = &["OLD-ID", "NEW-ID", "REF"];

pub(super) fn run(args: &Args, global: &Global) -> Result<Status> {
    let repo = Repo::open()?;
    let outcome = match &args.hook {
        HookCommand::PreCommit => pre_commit(&repo, global)?,
        HookCommand::PrePush { remote, url } => pre_push(
            &repo,
            &read_updates(PRE_PUSH_LINE)?,
            remote.as_deref(),
            url.as_deref(),
            global,
        )?,
        HookCommand::PreReceive => check_push(
            &repo,
            &read_updates(PRE_RECEIVE_LINE)?,
            &repo.as_receiver()?,
            &global.overrides()?,
        )?,
    };
    args.reporting.finish_hook(outcome, global)
}

fn pre_commit(repo: &Repo, global: &Global) -> Result<Outcome> {
    let range = variable("PRE_COMMIT_FROM_REF").zip(variable("PRE_COMMIT_TO_REF"));
    if let Some(remote) = variable("PRE_COMMIT_REMOTE_NAME") {
        let url = variable("PRE_COMMIT_REMOTE_URL");
        return pre_push(
            repo,
            &[managed_update(repo, range)?],
            Some(&remote),
            url.as_deref(),
            global,
        );
    }
    match range {
        Some((base, head)) => check::since(repo, &base, &head, global),
        // Nothing marks `run --all-files`, except that Git did not start it.
        None if variable("PRE_COMMIT").is_some() && variable("GIT_INDEX_FILE").is_none() => {
            global.workspace()?.check_tracked()
        }
        None => check::staged(repo, global),
    }
}

/// The push that a hook manager describes in its variables.
fn managed_update(repo: &Repo, range: Option<(String, String)>) -> Result<RefUpdate> {
    // The manager gives no range when the push includes a root commit.
    let (old, new) = range.unzip();
    let new = new.or_else(|| variable("PRE_COMMIT_LOCAL_BRANCH")).unwrap_or("HEAD".into());
    let old = old.map(|old| repo.try_resolve(&old)).transpose()?.flatten();
    let name = variable("PRE_COMMIT_REMOTE_BRANCH").unwrap_or("refs/heads/".into());
    Ok(RefUpdate {
        name,
        old,
        new: repo.object_named(&new)?.map_or_else(|| repo.resolve(&new), Ok)?,
    })
}

fn pre_push(
    repo: &Repo,
    updates: &[RefUpdate],
    remote: Option<&str>,
    url: Option<&str>,
    global: &Global,
) -> Result<Outcome> {
    if updates.is_empty() {
        return Ok(Outcome::new(Mode::Change(Landing::Push), Vec::new(), 0));
    }
    check_push(repo, updates, &repo.receiver_at(remote, url)?, &global.overrides()?)
}

/// Leaves out deletions, which bring nothing in.
fn read_updates(layout: &[&str]) -> Result<Vec<RefUpdate>> {
    let remedy = format!("Run this as the Git hook, which passes lines of `{}`.", layout.join(" "));
    let mut input = Vec::new();
    let read = std::io::stdin().read_to_end(&mut input);
    read.map_err(|error| Error::usage(format!("cannot read standard input: {error}"), &remedy))?;
    let parse = |line: &[u8]| {
        parse_update(line, layout).ok_or_else(|| {
            Error::usage(format!("`{}` is not a ref update", line.as_bstr()), &remedy)
        })
    };
    let mut updates =
        input.lines().filter(|line| !line.is_empty()).map(parse).collect::<Result<Vec<_>>>()?;
    updates.retain(|update| !update.new.is_null());
    Ok(updates)
}

fn parse_update(line: &[u8], layout: &[&str]) -> Option<RefUpdate> {
    // Fields are taken from the end, as a local ref is given as it was typed: `main@{1 day ago}`.
    let field = |name: &str| {
        line.rsplit_str(" ").nth(layout.iter().rev().position(|field| *field == name)?)
    };
    let id = |name: &str| ObjectId::from_hex(field(name)?).ok();
    Some(RefUpdate {
        name: field("REF")?.to_str_lossy().into_owned(),
        old: Some(id("OLD-ID")?).filter(|old| !old.is_null()),
        new: id("NEW-ID")?,
    })
}
