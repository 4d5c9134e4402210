//! `audit --history`.

use crate::support::{EMITTED, Repo, STRIPPED, column, fresh, old};

#[test]
fn each_finding_has_its_commit_and_its_state() {
    let repo = Repo::new();
    let first = repo.write("a.json", old(1)).write("log.jsonl", fresh(0)).commit();
    repo.git("checkout -qb side");
    let second = repo.write("log.jsonl", fresh(0) + &old(2)).commit();
    repo.git("checkout -q main && git mv a.json moved.json && git commit -qm move && git merge -q --no-commit side");
    let merge = repo.write("slipped-in.json", old(3)).commit();
    repo.git("rm -q slipped-in.json && git commit -qm remove");

    let findings = repo.expect("audit --history", &[EMITTED; 3]);
    assert_eq!(column(&findings, "commit"), [first, second, merge.clone()]);
    assert_eq!(column(&findings, "live"), [true, true, false]);
    assert_eq!(
        [&findings[0]["author"], &findings[0]["date"]],
        ["Test", "2026-03-04T05:06:07+02:00"]
    );
    assert_eq!(column(&repo.expect("audit --history side..", &[EMITTED]), "commit"), [merge]);
}

#[test]
fn a_cherry_pick_is_one_finding_and_a_return_is_another() {
    let repo = Repo::new();
    repo.commit();
    repo.git("checkout -qb side");
    repo.write("a.json", old(1)).commit();
    repo.git("checkout -q main && git cherry-pick -x side && git merge -q --no-edit side");
    repo.expect("audit --history", &[EMITTED]);
    repo.git("rm -q a.json && git commit -qm remove");
    repo.write("a.json", old(1)).commit();
    assert_eq!(column(&repo.expect("audit --history", &[EMITTED; 2]), "live"), [false, true]);
}

#[test]
fn a_stripped_record_is_live_until_it_is_restored() {
    let repo = Repo::new();
    repo.write("a.json", old(1)).commit();
    repo.write("a.json", fresh(1)).commit();
    repo.git("mv a.json b.json && git commit -qm move");
    assert_eq!(
        column(&repo.expect("audit --history", &[EMITTED, STRIPPED]), "live"),
        [false, true]
    );
    repo.write("a.json", old(1)).commit();
    assert_eq!(
        column(&repo.expect("audit --history", &[EMITTED, STRIPPED, EMITTED]), "live"),
        [false, false, true]
    );
}

#[test]
fn a_pin_waives_a_finding_wherever_it_came_in() {
    let repo = Repo::new();
    repo.write("a.json", old(1)).commit();
    repo.git("mv a.json b.json");
    repo.run("freeze b.json --reason kept").succeeds();
    repo.commit();
    assert_eq!(repo.run("audit --history --format json").succeeds().json()["summary"]["waived"], 1);
}

#[test]
fn of_equal_records_it_is_the_one_removed_that_is_gone() {
    let repo = Repo::new();
    let first = repo.write("a.jsonl", old(1)).commit();
    repo.write("a.jsonl", old(1).repeat(2)).write("copy.json", old(1)).commit();
    repo.git("revert --no-edit HEAD && git mv a.jsonl b.jsonl && git commit -qm move");
    assert_eq!(
        column(&repo.expect("audit --history", &[EMITTED; 3]), "live"),
        [true, false, false]
    );
    assert_eq!(
        column(&repo.expect(&format!("audit --history {first}.."), &[EMITTED; 2]), "live"),
        [false, false]
    );
}

#[test]
fn a_merge_may_keep_both_copies_or_undo_a_removal() {
    let repo = Repo::new();
    let middle = fresh(0).repeat(9);
    repo.write("log.jsonl", &middle).write("a.json", old(2)).commit();
    repo.git("checkout -qb side && git rm -q a.json");
    repo.write("log.jsonl", old(1) + &middle).commit();
    repo.git("checkout -q main");
    repo.write("log.jsonl", middle + &old(1)).commit();
    repo.git("merge -q --no-commit side && git checkout main -- a.json");
    repo.commit();
    // The merge holds one more copy than either parent, so it brought that one in.
    let findings = repo.expect("audit --history", &[EMITTED; 3]);
    assert_eq!(column(&findings, "live"), [true; 3]);
    assert_eq!(findings[2]["commit"], repo.git("rev-parse HEAD"));
}
