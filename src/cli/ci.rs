//! `check --ci`: works out which change a job on GitHub Actions or GitLab CI is about.
//!
//! The *head* is the commit to check. Its *bases* are the commits whose findings count as old.

use std::path::Path;

use serde_json::Value as Json;

use crate::error::{Error, Result};
use crate::finding::Landing;
use crate::git::{ObjectId, Repo};

pub(super) struct ChangeUnderTest {
    pub head: ObjectId,
    pub bases: Vec<ObjectId>,
    /// The tip of the branch that the change is meant for, which may be ahead of the bases.
    pub base_tip: Option<ObjectId>,
    pub landing: Landing,
}

impl ChangeUnderTest {
    fn proposed(head: ObjectId, bases: Vec<ObjectId>, base_tip: ObjectId) -> Self {
        Self { head, bases, base_tip: Some(base_tip), landing: Landing::PullRequest }
    }
}

/// Reads an environment variable. An empty one counts as unset, as GitLab leaves many empty.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Git and the hosts write zeros for "no commit".
fn is_zeros(id: &str) -> bool {
    id.bytes().all(|byte| byte == b'0')
}

pub(super) fn range(repo: &Repo) -> Result<ChangeUnderTest> {
    if variable("GITHUB_ACTIONS").is_some() {
        github(repo)
    } else if variable("GITLAB_CI").is_some() {
        gitlab(repo)
    } else {
        Err(no_base("this is neither GitHub Actions nor GitLab CI"))
    }
}

fn no_base(why: &str) -> Error {
    Error::usage(
        format!("there is no base to compare with: {why}"),
        "Pass `--base REV` in place of `--ci`, or check the whole commit with `driftgate audit`.",
    )
}

/// The tracking ref of a branch of `origin`, which is where both hosts fetch from.
fn on_origin(branch: &str) -> String {
    format!("refs/remotes/origin/{branch}")
}

/// A proposed change, from where `head` forks off `base`.
fn since(repo: &Repo, base: &str, head: ObjectId) -> Result<ChangeUnderTest> {
    let base_tip = repo.fetch_and_resolve(base)?;
    Ok(ChangeUnderTest::proposed(head, repo.merge_bases(base, head)?, base_tip))
}

fn github(repo: &Repo) -> Result<ChangeUnderTest> {
    let file =
        variable("GITHUB_EVENT_PATH").ok_or_else(|| no_base("GITHUB_EVENT_PATH is not set"))?;
    let unreadable =
        |error: &dyn std::fmt::Display| no_base(&Error::io("read", Path::new(&file), error).cause);
    let bytes = std::fs::read(&file).map_err(|error| unreadable(&error))?;
    let event: Json = serde_json::from_slice(&bytes).map_err(|error| unreadable(&error))?;
    let field = |pointer: &str| event.pointer(pointer).and_then(Json::as_str);
    let name = variable("GITHUB_EVENT_NAME").unwrap_or_default();
    let checked_out = repo.resolve("HEAD")?;

    let commit_at =
        |pointer: &str| field(pointer).map_or(Ok(checked_out), |id| repo.fetch_and_resolve(id));

    if event.get("merge_group").is_some() {
        merge_queue(
            repo,
            commit_at("/merge_group/head_sha")?,
            field("/merge_group/base_ref"),
            field("/merge_group/base_sha"),
        )
    } else if event.get("pull_request").is_some() {
        let proposed = field("/pull_request/head/sha");
        // GitHub usually checks out a merge of the pull request into the target branch. Its first
        // parent is the best base, as the event's `base.sha` can be out of date.
        if let [target, merged] = repo.objects.commit(checked_out)?.parents[..]
            && proposed.is_none_or(|proposed| proposed.parse().ok() == Some(merged))
        {
            let target = repo.resolve(&target.to_string())?;
            return Ok(ChangeUnderTest::proposed(checked_out, vec![target], target));
        }
        // Under `pull_request_target`, the checkout is the target, so the event names the head.
        let head = commit_at("/pull_request/head/sha")?;
        let branch =
            variable("GITHUB_BASE_REF").or(field("/pull_request/base/ref").map(String::from));
        let change = branch.and_then(|branch| since_branch(repo, &branch, head));
        match (change, field("/pull_request/base/sha")) {
            (Some(change), _) => Ok(change),
            (None, Some(base)) => since(repo, base, head),
            (None, None) => Err(no_base("the event names no base")),
        }
    } else if name == "push" {
        let branch = field("/ref").map(String::from).or_else(|| variable("GITHUB_REF"));
        let branch = branch.as_deref().and_then(|name| name.strip_prefix("refs/heads/"));
        let head = commit_at("/after")?;
        push(repo, head, field("/before"), branch, field("/repository/default_branch"))
    } else {
        Err(no_base(&format!("a `{name}` event has none")))
    }
}

/// An entry of a merge queue is compared with the target branch. `previous` is the entry before
/// it, which may not be merged yet, so it serves only as a fallback.
fn merge_queue(
    repo: &Repo,
    head: ObjectId,
    target: Option<&str>,
    previous: Option<&str>,
) -> Result<ChangeUnderTest> {
    if let Some(target) = target {
        let branch = on_origin(target.trim_start_matches("refs/heads/"));
        let range = since(repo, &branch, head)?;
        // If the job is run again after the merge, the target branch already holds the head.
        if range.bases != [head] {
            return Ok(range);
        }
    }
    since(repo, previous.ok_or_else(|| no_base("the event names no base"))?, head)
}

fn gitlab(repo: &Repo) -> Result<ChangeUnderTest> {
    let head = repo.resolve("HEAD")?;
    match variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
        .or_else(|| variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"))
    {
        Some(base) => since(repo, &base, head),
        None => {
            let [before, branch, default] =
                ["CI_COMMIT_BEFORE_SHA", "CI_COMMIT_BRANCH", "CI_DEFAULT_BRANCH"].map(variable);
            push(repo, head, before.as_deref(), branch.as_deref(), default.as_deref())
        }
    }
}

/// The change since a branch of `origin`, unless that branch is absent or already holds the head.
fn since_branch(repo: &Repo, branch: &str, head: ObjectId) -> Option<ChangeUnderTest> {
    since(repo, &on_origin(branch), head).ok().filter(|change| change.bases != [head])
}

fn push(
    repo: &Repo,
    head: ObjectId,
    before: Option<&str>,
    branch: Option<&str>,
    default: Option<&str>,
) -> Result<ChangeUnderTest> {
    let default = default.filter(|default| branch != Some(default));
    let old_tip =
        before.filter(|before| !is_zeros(before)).map(|before| repo.fetch_and_resolve(before));
    // What a branch has merged from the default branch is old too. After a force push the old tip
    // may be gone, and then that is the only base.
    let forks = default.map(|default| {
        repo.merge_bases(&on_origin(default), head).map_err(|error| {
            let remedy = format!(
                "A branch is compared with `{default}`, so fetch that or pass `--base REV`. {}",
                error.remedy
            );
            error.with_remedy(remedy)
        })
    });
    let bases = match (old_tip, forks) {
        (Some(Ok(old)), Some(Ok(forks))) => {
            repo.graph()?.newest_of(&[vec![old], forks].concat())?
        }
        (Some(Ok(old)), _) => vec![old],
        (_, Some(forks)) => forks?,
        (Some(Err(error)), None) => return Err(error),
        (None, None) => {
            return Err(no_base("the event names neither an earlier commit nor a default branch"));
        }
    };
    let base_tip = default.and_then(|default| repo.ref_target(&on_origin(default)));
    Ok(ChangeUnderTest { head, bases, base_tip, landing: Landing::Push })
}
