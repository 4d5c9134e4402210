//! The baseline, `accept` and `init`.

use crate::support::{
    CONFIG, EMITTED, Repo, STRIPPED, UNKNOWN, UNREADABLE, column, fresh, old, project,
};

const BASELINE: &str = "driftgate.baseline";

fn adopted() -> Repo {
    let repo = Repo::new();
    repo.write("m.json", old(1)).write("log.jsonl", old(2) + &old(2)).commit();
    repo.run("init").succeeds();
    repo.commit();
    repo
}

/// Commits what is on disk, and expects findings at these paths in every mode.
#[track_caller]
fn every_mode_reports(repo: &Repo, paths: &[&str]) {
    let expect = |command: &str| {
        assert_eq!(
            column(&repo.expect(command, &vec![EMITTED; paths.len()]), "path"),
            paths,
            "{command}"
        );
    };
    repo.stage();
    expect("check --staged");
    repo.commit();
    ["check", "audit", "check --base HEAD~1", "audit --history HEAD~1.."]
        .into_iter()
        .for_each(expect);
}

#[test]
fn init_accepts_only_committed_retired_fields_and_pins_nothing() {
    let repo = Repo::new();
    repo.write("a.json", old(1))
        .write("b.jsonl", "{\"reason\": \"RELAY_SLEPT\"}\n".repeat(12))
        .commit();
    insta::assert_snapshot!(repo.write("untracked.json", old(2)).run("init").transcript());
    let written = [repo.read(CONFIG), repo.read(BASELINE)];
    repo.run("init").succeeds();
    assert_eq!([repo.read(CONFIG), repo.read(BASELINE)], written);
    repo.git("add driftgate.* && git commit -qm adopt");
    repo.expect("audit", &[UNKNOWN; 12]);
}

#[test]
fn an_accepted_record_may_move_go_and_come_back() {
    let repo = adopted();
    repo.git("mv log.jsonl log.jsonl.1");
    every_mode_reports(repo.write("m.json", fresh(7)), &[]);
    assert!(repo.run("audit").stdout.contains("1 line of driftgate.baseline matches nothing"));
    every_mode_reports(repo.write("back.yaml", old(1)), &[]);
    repo.expect("audit --history", &[]);
    repo.expect("check back.yaml log.jsonl.1", &[]);
    repo.write("back.yaml", fresh(1)).stage().expect("check --staged", &[STRIPPED]);
}

#[test]
fn a_copy_is_new_wherever_it_is_checked_from() {
    let repo = adopted();
    every_mode_reports(repo.write("a.json", old(1)), &["a.json"]);
    repo.expect("check a.json", &[EMITTED]);
    repo.expect("check m.json", &[]);
    let linter = driftgate::Linter::new(driftgate::Policy::load(&repo.path).unwrap());
    let count = |path| linter.check(path, old(1).as_bytes()).unwrap().len();
    assert_eq!([count("m.json"), count("z.json")], [0, 1]);
}

#[test]
fn a_record_cannot_return_beside_the_one_that_moved() {
    let repo = adopted();
    repo.git("mv m.json n.json && git commit -qm move");
    repo.write("m.json", old(1)).stage().expect("check --staged", &[EMITTED]);
}

#[test]
fn prune_drops_only_what_it_has_seen_to_be_gone() {
    let repo = adopted();
    repo.write("log.jsonl", old(2)).write("new.json", old(3)).write("cut.jsonl.gz", "x");
    repo.refuses("accept --prune", "cut.jsonl.gz");
    assert!(repo.run("accept cut.jsonl.gz").succeeds().stdout.contains(UNREADABLE));
    repo.sh("rm cut.jsonl.gz && git update-index --skip-worktree m.json").succeeds();
    repo.refuses("accept --prune", "sparse");
    assert_eq!(repo.read(BASELINE).lines().count(), 4);
    repo.git("update-index --no-skip-worktree m.json");
    repo.run("accept --prune").succeeds();
    assert_eq!(repo.read(BASELINE).lines().count(), 3);
    assert_eq!(repo.expect("check", &[EMITTED])[0]["path"], "new.json");
}

#[test]
fn two_branches_that_each_accept_something_merge() {
    let repo = Repo::new();
    repo.write("a.jsonl", (0..200).map(old).collect::<String>()).run("accept").succeeds();
    let fork = repo.commit();
    for (branch, number) in [("one", 1000), ("other", 1001)] {
        repo.git(&format!("checkout -qb {branch} {fork}"));
        repo.write(format!("{branch}.json"), old(number)).run("accept").succeeds();
        repo.commit();
    }
    repo.git("merge -q --no-edit one");
    repo.expect("audit", &[]);
}

#[test]
fn a_damaged_baseline_is_refused_and_can_be_mended() {
    let repo = adopted();
    let whole = repo.read(BASELINE);
    repo.write(BASELINE, format!("{whole}>>>>>>> topic\n")).stage();
    for command in ["check", "check --staged", "accept"] {
        repo.refuses(command, "conflict markers");
    }
    repo.commit();
    repo.refuses("audit --history", "driftgate.baseline:5:1");
    repo.write(BASELINE, whole).stage().expect("check --staged", &[]);
}

/// Each digest in the stored file must stay as it is for as long as the format is version 1.
#[test]
fn the_digests_of_version_1_never_change() {
    let repo = Repo::new();
    repo.copy_in(&project("fixtures/stored/baseline-1")).expect("check", &[]);
    let stored = repo.read(BASELINE);
    repo.sh("rm driftgate.baseline && driftgate accept").succeeds();
    assert_eq!(repo.read(BASELINE), stored);
}

#[test]
fn a_baseline_of_version_1_waives_every_kind_of_record() {
    let repo = Repo::new();
    repo.copy_in(&project("fixtures/stored/baseline-1-every-record")).commit();
    let lines = repo.read(BASELINE).lines().count() - 1;
    for command in ["check", "audit"] {
        repo.expect(command, &[]);
        let report = repo.run(&format!("{command} --format json")).json();
        assert_eq!(report["summary"]["waived"], lines);
    }
}
