//! Real commits, merges and pushes, through the hooks that `install` writes.

use crate::support::{EMITTED, LOOSENED, Repo, STRIPPED, fresh, old};

#[test]
fn every_way_to_commit_is_checked() {
    let repo = Repo::new();
    repo.run("install").succeeds();
    repo.write("a.json", old(1)).stage().sh("git commit -m first").is_blocked();
    repo.write("a.json", fresh(1)).stage().git("commit -m first");
    repo.write("a.json", old(1));
    repo.sh("git commit -am all").is_blocked();
    repo.sh("git commit -m only a.json").is_blocked();
    repo.write("b.json", fresh(2)).stage().git("commit -m clean b.json");
}

#[test]
fn a_merge_may_bring_old_findings() {
    let repo = Repo::new();
    repo.commit();
    repo.git("checkout -qb side");
    repo.write("a.json", old(1)).commit();
    repo.git("checkout -q main");
    repo.run("install").succeeds();
    assert_eq!(repo.sh("git merge --no-ff --no-edit side").succeeds().stderr, "");
    repo.git("reset -q --hard HEAD~1 && git merge -q --no-ff --no-commit side");
    assert!(repo.run("check --staged").stdout.contains("1 existing finding"));
}

#[test]
fn a_hook_manager_is_never_answered_by_checking_nothing() {
    let repo = Repo::new();
    let first = repo.write("a.json", old(1)).commit();
    repo.write("b.json", old(2)).commit();
    let managed = repo.with("PRE_COMMIT", "1");
    managed.expect("hook pre-commit", &[EMITTED; 2]);
    managed.with("GIT_INDEX_FILE", ".git/index").expect("hook pre-commit", &[]);
    managed
        .with("PRE_COMMIT_FROM_REF", &first)
        .with("PRE_COMMIT_TO_REF", "HEAD")
        .expect("hook pre-commit", &[EMITTED]);
    repo.git("init -q --bare ../empty && git remote add origin ../empty");
    let first_push =
        managed.with("PRE_COMMIT_REMOTE_NAME", "origin").with("PRE_COMMIT_LOCAL_BRANCH", &first);
    first_push.expect("hook pre-commit", &[EMITTED]);
}

fn pushes_are_checked(install: fn(&Repo, &Repo)) {
    let seed = Repo::new();
    seed.commit();
    seed.write("history.json", old(0)).commit();
    let server = seed.clone_to("server", "--bare");
    let repo = server.clone_to("clone", "");
    install(&repo, &server);

    repo.git("commit --amend -m reworded && git push -f origin main");
    repo.write("a.json", fresh(1)).commit();
    repo.git("tag -am good good && git tag blob HEAD:a.json");
    repo.git("push origin main main:other good blob && git push origin :other");
    repo.git("push ../server main:by-address");

    repo.write("b.json", old(2)).commit();
    repo.git("tag -am bad bad && git tag tree HEAD^{tree}");
    for refs in ["main", "main:new", "bad", "tree", "main~1:refs/heads/fine main:not-fine"] {
        repo.sh(&format!("git push origin {refs}")).is_blocked();
    }
    assert_eq!(
        repo.sh("git push origin main bad").transcript().matches("unsupported format").count(),
        1
    );
    repo.git("reset -q --soft HEAD~2 && git commit -qm squashed");
    repo.sh("git push -f origin main").is_blocked();
}

fn only_tips_are_trusted(install: fn(&Repo, &Repo)) {
    let seed = Repo::new();
    seed.commit();
    seed.git("branch release && git branch behind");
    seed.write("history.json", old(0)).commit();
    let server = seed.clone_to("server", "--bare");
    // With no clone, there is no tracking ref that names the default branch.
    seed.git("remote add origin ../server && git fetch -q origin && git checkout -qb topic");
    install(&seed, &server);
    seed.write("a.json", old(1)).commit();
    seed.write("a.json", "{}").commit();
    seed.git("push origin topic main:behind");
    seed.git("branch on-top $(git commit-tree -m on-top -p topic~1 topic~1^{tree})");
    for refs in ["topic~1:main", "topic~1:release", "topic~1:refs/tags/v1", "on-top"] {
        seed.sh(&format!("git push origin {refs}")).is_blocked();
    }
    seed.git("push origin topic:main");

    seed.write("b.json", old(2)).commit();
    server.git("fetch -q ../repo topic:refs/pull/1/head");
    seed.sh("git push origin topic:refs/heads/fresh").is_blocked();
}

fn old_history_may_be_built_on(install: fn(&Repo, &Repo)) {
    let seed = Repo::new();
    seed.commit();
    seed.git("checkout -qb release");
    seed.write("tagged.json", old(1)).commit();
    seed.git("tag v1 && git rm -q tagged.json");
    seed.write("kept.json", old(2)).commit();
    seed.write("later.json", fresh(3)).run("freeze later.json --reason kept").succeeds();
    seed.commit();
    seed.git("checkout -q main");
    let server = seed.clone_to("server", "--bare");
    let repo = server.clone_to("clone", "");
    install(&repo, &server);

    // One finding is at a tag, and one at the tip of the branch, whose later pin does not matter.
    repo.git("push origin v1^{}:refs/heads/from-tag origin/release~1:refs/tags/v2");
    repo.git("push origin :refs/tags/v2 && git checkout -qb fix origin/release~1");
    repo.write("kept.json", fresh(2)).commit();
    assert!(repo.sh("git push origin fix").transcript().contains(STRIPPED));
    repo.write("kept.json", old(2)).commit();
    repo.git("push origin fix");
}

#[test]
fn another_ref_of_the_same_push_is_no_base() {
    let repo = Repo::new();
    repo.commit();
    repo.clone_to("server", "--bare").run("install").succeeds();
    repo.git("checkout -qb topic");
    repo.write("a.json", old(1)).run("accept").succeeds();
    repo.git("add driftgate.baseline && git commit -qm accept && git tag v1");
    repo.commit();
    assert!(repo.sh("git push ../server v1 topic").transcript().contains(LOOSENED));
    repo.git("push ../server v1 && git push ../server topic");
}

#[test]
fn the_start_of_a_managers_range_is_trusted_only_if_it_is_a_tip() {
    let repo = Repo::new();
    repo.commit();
    repo.git("checkout -qb topic");
    let middle = repo.write("a.json", old(1)).commit();
    repo.write("a.json", "{}").commit();
    repo.git("checkout -q main");
    let clone = repo.clone_to("clone", "");
    clone.git(&format!("checkout -q {middle}"));
    clone.commit();
    clone
        .with("PRE_COMMIT_REMOTE_NAME", "origin")
        .with("PRE_COMMIT_REMOTE_BRANCH", "refs/heads/new")
        .with("PRE_COMMIT_FROM_REF", &middle)
        .with("PRE_COMMIT_TO_REF", "HEAD")
        .expect("hook pre-commit", &[EMITTED]);
}

#[test]
fn the_default_branch_cannot_start_on_a_commit_that_was_never_a_tip() {
    let repo = Repo::new();
    repo.git("init -q --bare ../server");
    repo.at("../server").run("install").succeeds();
    repo.write("a.json", old(1)).commit();
    repo.write("a.json", "{}").commit();
    repo.git("push ../server main:topic");
    repo.sh("git push ../server main~1:refs/heads/main").is_blocked();
    repo.git("push ../server main");
}

#[test]
fn new_tags_are_each_judged_against_what_the_server_has() {
    let repo = Repo::new();
    repo.commit();
    repo.clone_to("server", "--bare").run("install").succeeds();
    repo.write("a.json", fresh(1)).run("freeze a.json --reason kept").succeeds();
    let pinned = repo.commit();
    repo.git("rm -q a.json driftgate.toml");
    repo.commit();
    repo.git(&format!("tag v2 && git tag v1 {pinned} && git push --tags ../server"));

    let bad = repo.write("a.json", old(1)).commit();
    repo.write("a.json", "{}").commit();
    repo.sh(&format!("git tag v4 && git tag v3 {bad} && git push --tags ../server")).is_blocked();
}

#[test]
fn pre_push() {
    for check in [pushes_are_checked, only_tips_are_trusted, old_history_may_be_built_on] {
        check(|repo, _| drop(repo.run("install pre-push").succeeds()));
    }
}

#[test]
fn pre_receive() {
    for check in [pushes_are_checked, only_tips_are_trusted, old_history_may_be_built_on] {
        check(|_, server| drop(server.run("install").succeeds()));
    }
}

#[test]
fn input_that_is_not_from_git_is_refused() {
    Repo::new().feeding("main\n").refuses("hook pre-receive", "not a ref update");
}

#[test]
fn a_work_tree_may_be_named_on_the_command_line() {
    let repo = Repo::new();
    repo.run("install").succeeds();
    repo.write("a.json", fresh(1)).stage().git("--work-tree=. commit -m clean");
    let bare = repo.clone_to("dotfiles", "--bare");
    bare.run("install pre-commit").succeeds();
    let git = "git --git-dir=../dotfiles --work-tree=.";
    repo.write("b.json", old(2)).sh(&format!("{git} add -A && {git} commit -m old")).is_blocked();
}

#[test]
fn a_branch_that_the_remote_has_deleted_excuses_nothing() {
    let seed = Repo::new();
    seed.commit();
    seed.git("checkout -qb tidy");
    seed.write("b.json", fresh(2)).commit();
    seed.git("checkout -qb legacy main");
    seed.write("a.json", old(1)).commit();
    seed.git("checkout -q main");
    let server = seed.clone_to("server", "--bare");
    let repo = server.clone_to("clone", "");
    repo.run("install pre-push").succeeds();
    let asks_remote = |start: &str| {
        let push = format!("git push origin origin/{start}:refs/heads/{start}2");
        repo.sh(&format!("GIT_TRACE=\"$PWD/../trace\" {push}")).succeeds();
        repo.read("../trace").contains("ls-remote")
    };
    assert!(!asks_remote("tidy"));
    assert!(asks_remote("legacy"));

    server.git("branch -D legacy legacy2");
    repo.git("checkout -q --detach origin/legacy");
    repo.sh("git push origin HEAD:refs/heads/again").is_blocked();
    repo.write("c.json", fresh(3)).commit();
    repo.sh("git push origin HEAD:refs/heads/again").is_blocked();
}
