//! `check --ci`, with the checkouts and variables that the hosts provide.

use serde_json::{Value, json};

use crate::support::{CONFIG, EMITTED, LOOSENED, Repo, UNREADABLE, column, old, say_skipped};

const ZEROS: &str = "0000000000000000000000000000000000000000";

struct Project {
    repo: Repo,
    fork: String,
    proposed: String,
    target: String,
}

/// `topic` and `main` each add a finding after they part.
fn project() -> Project {
    let repo = Repo::new();
    let fork = repo.write("history.json", old(0)).commit();
    repo.git("checkout -qb topic");
    let proposed = repo.write("mine.json", old(1)).commit();
    repo.git("checkout -q main");
    let target = repo.write("theirs.json", old(2)).commit();
    repo.git("checkout -qb merged && git merge -q --no-edit topic && git checkout -q main");
    Project { repo, fork, proposed, target }
}

fn github(runner: &Repo, name: &str, event: &Value) -> Repo {
    runner.write("../event.json", event.to_string());
    runner
        .with("GITHUB_ACTIONS", "true")
        .with("GITHUB_EVENT_NAME", name)
        .with("GITHUB_EVENT_PATH", "../event.json")
}

#[track_caller]
fn finds_only_mine(runner: &Repo) {
    assert_eq!(column(&runner.expect("check --ci", &[EMITTED]), "path"), ["mine.json"]);
}

#[test]
fn github_pull_requests() {
    let Project { repo, fork, proposed, .. } = project();
    let event =
        json!({"pull_request": {"base": {"sha": fork, "ref": "main"}, "head": {"sha": proposed}}});
    finds_only_mine(&github(
        &repo.clone_to("merge", "--depth=2 -b merged"),
        "pull_request",
        &event,
    ));
    finds_only_mine(&github(&repo.clone_to("head", "-b topic"), "pull_request", &event));
    finds_only_mine(&github(&repo.clone_to("target", ""), "pull_request_target", &event));
    github(&repo.clone_to("cut", "--depth=1 -b merged"), "pull_request", &event)
        .refuses("check --ci", "fetch-depth");
}

#[test]
fn github_queues_and_pushes() {
    let Project { repo, fork, proposed, target } = project();
    let merged = repo.clone_to("merged", "-b merged");
    finds_only_mine(&github(&merged, "merge_group", &json!({"merge_group": {"base_sha": target}})));
    let push = |before: &str, branch: &str| json!({"before": before, "ref": format!("refs/heads/{branch}"), "repository": {"default_branch": "main"}});
    let topic = repo.clone_to("topic", "-b topic");
    finds_only_mine(&github(&topic, "push", &push(&fork, "topic")));
    finds_only_mine(&github(&topic, "push", &push(ZEROS, "topic")));
    github(&merged, "push", &push(&proposed, "merged")).expect("check --ci", &[]);
    finds_only_mine(&github(&merged, "push", &json!({"before": fork, "after": proposed})));
    github(&topic, "push", &push(ZEROS, "main")).refuses("check --ci", "--base");
    github(&topic, "schedule", &json!({})).refuses("check --ci", "driftgate audit");
}

#[test]
fn a_queue_is_compared_with_its_branch_and_not_with_the_entry_before() {
    let Project { repo, .. } = project();
    repo.git("checkout -q merged");
    let previous = repo.git("rev-parse HEAD");
    repo.commit();
    repo.git("checkout -q main");
    let event = json!({"merge_group": {"base_sha": previous, "base_ref": "refs/heads/main"}});
    finds_only_mine(&github(&repo.clone_to("whole", "-b merged"), "merge_group", &event));
    github(&repo.clone_to("cut", "-b merged --depth=2"), "merge_group", &event)
        .refuses("check --ci", "fetch-depth");
}

#[test]
fn a_partial_clone_fetches_the_commits_that_an_event_names() {
    let Project { repo, fork, proposed, target } = project();
    repo.git("config uploadpack.allowAnySHA1InWant true && git branch -D topic merged");
    let runner = |name| repo.clone_to(name, "--filter=blob:none");
    let event =
        json!({"pull_request": {"base": {"sha": fork, "ref": "main"}, "head": {"sha": proposed}}});
    finds_only_mine(&github(&runner("fork"), "pull_request_target", &event));

    // A force push of the default branch replaces a tip that has the same record.
    let replaced = repo.git(&format!("commit-tree -m replaced -p {fork} {target}^{{tree}}"));
    let event = json!({"before": replaced, "ref": "refs/heads/main", "repository": {"default_branch": "main"}});
    github(&runner("forced"), "push", &event).expect("check --ci", &[]);
}

#[test]
fn an_absent_lfs_object_is_fetched() {
    let repo = Repo::new();
    if repo.sh("git lfs install --local").status != 0 {
        return say_skipped("fetching an LFS object needs git-lfs");
    }
    repo.git("lfs track '*.jsonl'");
    repo.write("a.jsonl", old(1)).commit();
    repo.write("a.jsonl", old(1) + &old(2)).commit();
    let runner = repo.clone_to("runner", "").with("GIT_LFS_SKIP_SMUDGE", "1");
    runner.with("GIT_NO_LAZY_FETCH", "1").expect("audit", &[UNREADABLE]);
    assert_eq!(runner.expect("check --base HEAD~1", &[EMITTED])[0]["line"], 2);
    assert!(!runner.path.join(".git/hooks/pre-push").exists());
}

#[test]
fn gitlab_pipelines() {
    let Project { repo, fork, target, .. } = project();
    let runner = |name, options| {
        repo.clone_to(name, options).with("GITLAB_CI", "true").with("CI_DEFAULT_BRANCH", "main")
    };
    let request = |runner: Repo, target: &str| {
        runner
            .with("CI_MERGE_REQUEST_DIFF_BASE_SHA", &fork)
            .with("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", target)
    };
    finds_only_mine(&request(runner("detached", "-b topic"), ""));
    finds_only_mine(&request(runner("result", "-b merged"), &target));
    finds_only_mine(&runner("push", "-b topic").with("CI_COMMIT_BEFORE_SHA", &fork));
    finds_only_mine(&runner("new", "-b topic").with("CI_COMMIT_BEFORE_SHA", ZEROS));
    runner("alone", "-b topic --single-branch")
        .with("CI_COMMIT_BEFORE_SHA", ZEROS)
        .refuses("check --ci", "fetch");
    repo.refuses("check --ci", "--base");
}

#[test]
fn an_exemption_that_has_landed_on_the_default_branch_asks_for_a_rebase() {
    let Project { repo, .. } = project();
    repo.write(CONFIG, "exclude = ['mine.json']").commit();
    let runner = repo.clone_to("runner", "");
    runner.git("checkout -q topic");
    let head = runner.write(CONFIG, "exclude = ['mine.json']").commit();
    let push = json!({"ref": "refs/heads/topic", "repository": {"default_branch": "main"}});
    let pull_request = json!({"pull_request": {"base": {"ref": "main"}, "head": {"sha": head}}});
    for (name, event) in [("push", push), ("pull_request", pull_request)] {
        let found = github(&runner, name, &event).expect("check --ci", &[LOOSENED]);
        assert!(found[0]["help"].as_str().unwrap().contains("rebase"), "{name}");
    }
    let update = format!("topic {head} refs/heads/new {ZEROS}\n");
    runner.git("update-ref -d refs/remotes/origin/topic && git -C ../repo branch -qD topic merged");
    runner.git("update-ref -d refs/remotes/origin/merged");
    assert!(runner.feeding(&update).run("hook pre-push origin").stdout.contains("rebase"));
}
