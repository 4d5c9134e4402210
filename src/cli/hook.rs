//! `hook`: works out, from what Git or a hook manager passes, what to check.

use std::collections::HashSet;
use std::io::Read;

use bstr::ByteSlice;

use super::ci::{is_zeros, variable};
use super::output::Reporting;
use super::{Global, Status, audit, check};
use crate::engine::{Mode, Outcome};
use crate::error::{Error, Result};
use crate::source::{ObjectId, Repo, Snapshot};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    hook: Hook,
    #[command(flatten)]
    reporting: Reporting,
}

#[derive(clap::Subcommand)]
#[expect(clippy::enum_variant_names, reason = "these are Git's names")]
enum Hook {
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

/// A ref that a push moves.
struct Update {
    old: String,
    new: String,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Status> {
    let repo = Repo::open()?;
    let outcome = match &args.hook {
        Hook::PreCommit => pre_commit(&repo, global)?,
        Hook::PrePush { remote, url } => {
            let updates = read_updates("LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID", 3, 1)?;
            push(
                &repo,
                &updates,
                &remote_tips(&repo, remote.as_deref(), url.as_deref(), &updates)?,
                global,
            )?
        }
        Hook::PreReceive => push(
            &repo,
            &read_updates("OLD-ID NEW-ID REF", 0, 1)?,
            &repo.ref_tips("refs/*")?,
            global,
        )?,
    };
    args.reporting.finish(outcome, global)
}

fn pre_commit(repo: &Repo, global: &Global) -> Result<Outcome> {
    let range = variable("PRE_COMMIT_FROM_REF").zip(variable("PRE_COMMIT_TO_REF"));
    if let Some(remote) = variable("PRE_COMMIT_REMOTE_NAME") {
        // The manager gives no range when the push includes a root commit.
        let (old, new) = range.unwrap_or_else(|| {
            ("0".into(), variable("PRE_COMMIT_LOCAL_BRANCH").unwrap_or("HEAD".into()))
        });
        let updates = [Update { old, new }];
        let known = remote_tips(
            repo,
            Some(&remote),
            variable("PRE_COMMIT_REMOTE_URL").as_deref(),
            &updates,
        )?;
        return push(repo, &updates, &known, global);
    }
    match range {
        Some((base, head)) => check::since(repo, &base, &head, global),
        // Nothing marks `run --all-files`, except that Git did not start it.
        None if variable("PRE_COMMIT").is_some() && variable("GIT_INDEX_FILE").is_none() => {
            audit::whole(&repo.index()?, global)
        }
        None => check::staged(repo, global),
    }
}

/// Leaves out deletions, which bring nothing in.
fn read_updates(shape: &str, old_field: usize, new_field: usize) -> Result<Vec<Update>> {
    let remedy = format!("Run this as the Git hook, which passes lines of `{shape}`.");
    let mut input = Vec::new();
    let read = std::io::stdin().read_to_end(&mut input);
    read.map_err(|error| Error::new(format!("cannot read standard input: {error}"), &remedy))?;
    let mut updates = Vec::new();
    for line in input.lines().filter(|line| !line.is_empty()) {
        // A local ref is given as it was typed, and `main@{1 day ago}` has spaces.
        let mut fields: Vec<_> = line.rsplitn_str(shape.split(' ').count(), " ").collect();
        fields.reverse();
        let id = |field: usize| Some(ObjectId::from_hex(fields.get(field)?).ok()?.to_string());
        let Some((old, new)) = id(old_field).zip(id(new_field)) else {
            return Err(Error::new(format!("`{}` is not a ref update", line.as_bstr()), remedy));
        };
        updates.extend((!is_zeros(&new)).then_some(Update { old, new }));
    }
    Ok(updates)
}

/// What the remote is known to have. One that was never fetched from is asked.
fn remote_tips(
    repo: &Repo,
    remote: Option<&str>,
    url: Option<&str>,
    updates: &[Update],
) -> Result<Vec<ObjectId>> {
    let tracked = repo.ref_tips(
        &remote.map_or("refs/remotes/*".into(), |remote| format!("refs/remotes/{remote}/*")),
    )?;
    match url.or(remote) {
        Some(address) if tracked.is_empty() && !updates.is_empty() => repo.ask_remote_tips(address),
        _ => Ok(tracked),
    }
}

fn push(repo: &Repo, updates: &[Update], known: &[ObjectId], global: &Global) -> Result<Outcome> {
    let mut outcome = Outcome::new(Mode::Change);
    let mut checked = HashSet::new();
    // In a force push the replaced commit may never have been fetched.
    let replaced =
        |update: &Update| if is_zeros(&update.old) { None } else { repo.resolve(&update.old).ok() };
    let known: Vec<_> = known.iter().copied().chain(updates.iter().filter_map(replaced)).collect();
    for update in updates {
        let Some(tree) = repo.tree_behind(&update.new)? else { continue };
        let bases = match repo.resolve(&update.new) {
            Ok(commit) => repo.push_bases(commit, replaced(update), &known)?,
            Err(_) => Some(Vec::new()),
        };
        if let Some(bases) = bases.filter(|bases| checked.insert((tree, bases.clone()))) {
            outcome.absorb(check::against(
                repo,
                &Snapshot::of_tree(&repo.objects, tree),
                &bases,
                global,
            )?);
        }
    }
    Ok(outcome)
}
