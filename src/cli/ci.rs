//! `check --ci`: finds the head and its bases on GitHub Actions and GitLab CI.

use std::path::Path;

use serde_json::Value as Json;

use crate::error::{Error, Result};
use crate::finding::Landing;
use crate::git::{ObjectId, Repo};

pub(super) struct ChangeUnderTest {
    pub head: ObjectId,
    pub bases: Vec<ObjectId>,
    pub landing: Landing,
}

impl ChangeUnderTest {
    fn proposed(head: ObjectId, bases: Vec<ObjectId>) -> Self {
        Self { head, bases, landing: Landing::PullRequest }
    }
}

/// An empty variable counts as unset, as GitLab leaves many so.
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

fn since(repo: &Repo, base: &str, head: ObjectId) -> Result<ChangeUnderTest> {
    repo.fetch_and_resolve(base)?;
    Ok(ChangeUnderTest::proposed(head, repo.merge_bases(base, head)?))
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

    let named =
        |pointer: &str| field(pointer).map_or(Ok(checked_out), |id| repo.fetch_and_resolve(id));

    if event.get("merge_group").is_some() {
        queue(
            repo,
            named("/merge_group/head_sha")?,
            field("/merge_group/base_ref"),
            field("/merge_group/base_sha"),
        )
    } else if event.get("pull_request").is_some() {
        let proposed = field("/pull_request/head/sha");
        // The usual checkout merges the proposal into the target's tip, which `base.sha` can lag
        // behind.
        if let [target, merged] = repo.objects.commit(checked_out)?.parents[..]
            && proposed.is_none_or(|proposed| proposed.parse().ok() == Some(merged))
        {
            return Ok(ChangeUnderTest::proposed(
                checked_out,
                vec![repo.resolve(&target.to_string())?],
            ));
        }
        // Under `pull_request_target` the checkout is not the proposal at all.
        let head = named("/pull_request/head/sha")?;
        let branch =
            variable("GITHUB_BASE_REF").or(field("/pull_request/base/ref").map(String::from));
        let tip = branch.and_then(|branch| fork_points(repo, &branch, head));
        match (tip, field("/pull_request/base/sha")) {
            (Some(bases), _) => Ok(ChangeUnderTest::proposed(head, bases)),
            (None, Some(base)) => since(repo, base, head),
            (None, None) => Err(no_base("the event names no base")),
        }
    } else if name == "push" {
        let branch = field("/ref").map(String::from).or_else(|| variable("GITHUB_REF"));
        let branch = branch.as_deref().and_then(|name| name.strip_prefix("refs/heads/"));
        let head = named("/after")?;
        push(repo, head, field("/before"), branch, field("/repository/default_branch"))
    } else {
        Err(no_base(&format!("a `{name}` event has none")))
    }
}

/// `previous` is only the entry before this one, which may itself be waiting in the queue.
fn queue(
    repo: &Repo,
    head: ObjectId,
    target: Option<&str>,
    previous: Option<&str>,
) -> Result<ChangeUnderTest> {
    if let Some(target) = target {
        let branch = format!("refs/remotes/origin/{}", target.trim_start_matches("refs/heads/"));
        let range = since(repo, &branch, head)?;
        // A job that runs again after the merge finds the branch already there.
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

/// Where the head left a branch of `origin`, unless that branch already holds all of it.
fn fork_points(repo: &Repo, branch: &str, head: ObjectId) -> Option<Vec<ObjectId>> {
    repo.merge_bases(&format!("refs/remotes/origin/{branch}"), head)
        .ok()
        .filter(|bases| *bases != [head])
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
    // What a branch merged from the default one is old. After a force push, only that may be left.
    let forks = default.map(|default| {
        repo.merge_bases(&format!("refs/remotes/origin/{default}"), head).map_err(|error| {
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
            return Err(no_base("no earlier commit is given, and no default branch to fork from"));
        }
    };
    Ok(ChangeUnderTest { head, bases, landing: Landing::Push })
}
