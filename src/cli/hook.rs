//! `hook`: works out, from what Git or a hook manager passes, what to check.

use std::io::Read;

use bstr::ByteSlice;

use super::ci::variable;
use super::output::Reporting;
use super::{Global, Status, check};
use crate::engine::{Mode, Outcome, RefUpdate, check_push};
use crate::error::{Error, Result};
use crate::finding::{Landing, Severity};
use crate::git::{ObjectId, Receiver, Repo};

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
    /// Check a commit or a merge; also serves the hook managers pre-commit and prek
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
        HookCommand::PrePush { remote, url } => {
            let remote = Remote { name: remote.clone(), url: url.clone() };
            match &read_updates(PRE_PUSH_LINE)?[..] {
                [] => Outcome::new(Mode::Change(Landing::Push), Vec::new(), 0),
                updates => pre_push(&repo, updates, &remote, &remote.receiver(&repo)?, global)?,
            }
        }
        HookCommand::PreReceive => {
            check_push(
                &repo,
                &read_updates(PRE_RECEIVE_LINE)?,
                &repo.as_receiver()?,
                &global.overrides()?,
            )?
            .outcome
        }
    };
    args.reporting.finish_hook(outcome, global)
}

/// pre-commit and prek run this for each of their stages, and tell them apart by variables.
fn pre_commit(repo: &Repo, global: &Global) -> Result<Outcome> {
    let range = variable("PRE_COMMIT_FROM_REF").zip(variable("PRE_COMMIT_TO_REF"));
    if let Some(name) = variable("PRE_COMMIT_REMOTE_NAME") {
        let remote = Remote { name: Some(name), url: variable("PRE_COMMIT_REMOTE_URL") };
        let receiver = remote.receiver(repo)?;
        let update = managed_update(repo, range, &receiver)?;
        return pre_push(repo, &[update], &remote, &receiver, global);
    }
    match range {
        Some((base, head)) => check::since(repo, &base, &head, global),
        // This is `pre-commit run`, typed by hand. Git would have named an index.
        None if variable("PRE_COMMIT").is_some() && variable("GIT_INDEX_FILE").is_none() => {
            global.workspace()?.check_tracked()
        }
        None => check::staged(repo, global),
    }
}

/// The push that a hook manager describes in its variables.
fn managed_update(
    repo: &Repo,
    range: Option<(String, String)>,
    receiver: &Receiver,
) -> Result<RefUpdate> {
    // The manager gives no range when the push includes a root commit.
    let (start, end) = range.unzip();
    let new = end.or_else(|| variable("PRE_COMMIT_LOCAL_BRANCH")).unwrap_or("HEAD".into());
    let name = variable("PRE_COMMIT_REMOTE_BRANCH").unwrap_or("refs/heads/".into());
    // For a new branch, the range starts where the branch forks, which need not be a tip.
    let start = start.map(|start| repo.try_resolve(&start)).transpose()?.flatten();
    let old = start.filter(|start| receiver.tips.contains(start));
    Ok(RefUpdate {
        old: old.or(receiver.default_tip.filter(|_| receiver.is_default(&name))),
        name,
        new: repo.object_named(&new)?.map_or_else(|| repo.resolve(&new), Ok)?,
    })
}

/// The remote that a push goes to, as Git names it to the hook.
struct Remote {
    name: Option<String>,
    url: Option<String>,
}

impl Remote {
    /// Asking the remote takes a second connection, so its tracking refs serve where they can.
    fn receiver(&self, repo: &Repo) -> Result<Receiver> {
        let tracked = repo.tracked_receiver(self.name.as_deref())?;
        if tracked.default_tip.is_some() { Ok(tracked) } else { self.ask(repo) }
    }

    fn ask(&self, repo: &Repo) -> Result<Receiver> {
        let name = self.name.as_deref();
        match self.url.as_deref().or(name) {
            Some(address) => repo.listed_receiver(name, address),
            None => repo.tracked_receiver(name),
        }
    }
}

fn pre_push(
    repo: &Repo,
    updates: &[RefUpdate],
    remote: &Remote,
    receiver: &Receiver,
    global: &Global,
) -> Result<Outcome> {
    let overrides = global.overrides()?;
    let check = |receiver: &Receiver| check_push(repo, updates, receiver, &overrides);
    let fails = |outcome: &Outcome| outcome.count(Severity::Error) > 0;
    let checked = check(receiver)?;
    if !receiver.may_be_stale {
        return Ok(checked.outcome);
    }
    // The remote may have deleted a branch since the last fetch, so a tracking ref alone excuses
    // no finding.
    let refusal = if fails(&checked.outcome) {
        checked.outcome
    } else if checked.builds_on_other_branch
        && let stricter = check(&receiver.without_other_branches())?.outcome
        && fails(&stricter)
    {
        stricter
    } else {
        return Ok(checked.outcome);
    };
    // A finding may be old at a tag or at another branch, so the remote is asked before the push
    // is refused. If it does not answer, the refusal stands.
    match remote.ask(repo) {
        Ok(listed) => Ok(check(&listed)?.outcome),
        Err(_) => Ok(refusal),
    }
}

/// Reads the lines that Git passes to a hook. Deletions are left out, as they bring nothing in.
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
    // Fields are counted from the end, as the first can hold spaces: `main@{1 day ago}`.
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
