//! The baseline, `accept` and `init`.

use crate::support::{
    CONFIG, EMITTED, FIELD, Repo, STRIPPED, UNKNOWN, UNREADABLE, WRITTEN, column, fresh, old,
    project,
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
    repo.write("log.jsonl", old(2))
        .write("new.json", old(3))
        .write("cut.jsonl.gz", b"\x1f\x8b\x08");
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
fn prune_keeps_the_lines_of_what_it_could_not_check() {
    let repo = Repo::new();
    repo.write("a.json", old(1)).write("b.yaml", format!("goal: 2\n{FIELD}: 1\n"));
    repo.write("c.json", old(3)).write("d.json", "{\"reason\": \"RELAY_SLEPT\"}");
    repo.run("accept").succeeds();
    let whole = repo.read(BASELINE);
    let conflict = |ours: &str| format!("<<<<<<< ours\n{ours}=======\n>>>>>>> theirs\n");
    repo.write("a.json", conflict(&old(1))).refuses("accept --prune", "a.json");

    repo.write("a.json", old(1)).write("b.yaml", conflict("goal: 3\n"));
    repo.write(CONFIG, "exclude = [\"c.json\"]\n[severity]\nrelay = \"off\"\n");
    repo.run("accept --prune").succeeds();
    assert_eq!(repo.read(BASELINE), whole);
}

#[test]
fn prune_keeps_the_lines_of_a_file_that_lost_its_words_and_of_an_example_whose_rule_is_off() {
    let repo = Repo::new();
    repo.write("a.json", old(1))
        .write("b.json", old(2))
        .write("c.md", format!("```\n{}```\n", old(3)));
    repo.run("accept").succeeds();
    let whole = repo.read(BASELINE);
    repo.write("a.json", "{\"goal\"").write("b.json", [0; 50]);
    assert!(repo.run("accept --prune").succeeds().stdout.contains("Kept the lines of a.json"));
    repo.write(CONFIG, "[severity]\nprotocol-action-packet = \"off\"\n")
        .run("accept --prune")
        .succeeds();
    assert_eq!(repo.read(BASELINE), whole);
}

#[test]
fn turning_on_hand_edited_keeps_what_was_accepted() {
    let rules = "[[retired]]\nid = 'a'\nfield = 'uid'\nhelp = 'No.'\n#\n\
                 [[vocabulary]]\nid = 'b'\nkeys = ['state']\ntokens = ['open']\n#\n";
    let repo = Repo::new();
    repo.write(CONFIG, rules).write("a.json", r#"{"uid": 1, "state": "shut"}"#);
    repo.run("accept").succeeds();
    repo.write(CONFIG, rules.replace('#', "hand_edited = true")).expect("check", &[]);
}

#[test]
fn the_accepts_of_two_branches_merge_and_both_count() {
    let repo = Repo::new();
    let log: String = (0..9).map(fresh).collect();
    repo.write(".gitattributes", "*.png binary").write("a.jsonl", &log).commit();
    repo.run("init").succeeds();
    let fork = repo.commit();
    for (branch, log) in [("one", old(1) + &log), ("other", log.clone() + &old(1))] {
        repo.git(&format!("checkout -qb {branch} {fork}"));
        repo.write("a.jsonl", log).run("accept").succeeds();
        repo.commit();
    }
    repo.git("merge -q --no-edit one");
    assert_eq!(repo.run("audit --format json").succeeds().json()["summary"]["waived"], 2);
    assert_eq!(repo.read(".gitattributes"), "*.png binary\n/driftgate.baseline merge=union\n");
}

fn write_to(name: &str) -> String {
    format!("{name}[\"{FIELD}\"] = 1\n")
}

#[test]
fn the_line_of_a_removed_write_pays_for_none_in_another_file() {
    let repo = Repo::new();
    repo.write("a.py", write_to("row")).run("accept").succeeds();
    repo.commit();
    repo.write("a.py", "").commit();
    repo.write("b.py", write_to("row")).stage().expect("check --staged", &[WRITTEN]);
    repo.write("b.py", write_to("bill")).expect("check", &[WRITTEN]);
    repo.write("b.py", "").write("a.py", write_to("bill")).stage().expect("check --staged", &[]);
}

#[test]
fn an_accepted_write_may_move_and_is_not_blamed_for_another() {
    let repo = Repo::new();
    repo.write("a.py", write_to("row")).run("accept").succeeds();
    repo.commit();
    repo.write("a.py", write_to("bill") + &write_to("row"));
    assert_eq!(repo.expect("check a.py", &[WRITTEN])[0]["line"], 1);
    for step in [
        "git checkout a.py && cp a.py b.py && : > a.py",
        "rm a.py && sed -i.old s/row/r/ b.py && rm *.old",
    ] {
        repo.sh(step).succeeds();
        every_mode_reports(&repo, &[]);
    }
}

#[test]
fn a_pinned_or_allowed_record_keeps_its_line_from_a_copy() {
    let allow = format!("[[allow]]\npath = \"*.json\"\ncode = \"{EMITTED}\"\nreason = \"Old.\"\n");
    for waive in
        ["driftgate freeze m.json --reason old".to_owned(), format!("echo '{allow}' > {CONFIG}")]
    {
        let repo = adopted();
        repo.sh(&waive).succeeds();
        repo.commit();
        every_mode_reports(repo.write("copy.jsonl", old(1)), &["copy.jsonl"]);
    }
}

#[test]
fn a_backup_is_called_a_copy_and_the_moved_record_is_not_blamed() {
    let repo = adopted();
    repo.git("mv m.json turn.json");
    repo.write("backup/m.json", old(1)).stage();
    for command in ["check", "check --staged"] {
        let copy = &repo.expect(command, &[EMITTED])[0];
        assert_eq!(copy["path"], "backup/m.json");
        assert!(copy["message"].as_str().unwrap().ends_with("accepted record at turn.json:1)"));
        assert!(copy["help"].as_str().unwrap().contains("`git rm --cached`"));
    }
    repo.sh("git rm -q --cached backup/m.json && echo backup > .gitignore").succeeds();
    every_mode_reports(&repo, &[]);
}

#[test]
fn unused_lines_can_fail_an_audit() {
    let repo = adopted();
    repo.write("m.json", fresh(7))
        .write(CONFIG, "[severity]\n\"policy/unused\" = \"error\"\n")
        .commit();
    for command in ["audit", "audit --select policy/unused"] {
        assert_eq!(repo.expect(command, &["policy/unused"])[0]["path"], BASELINE);
    }
    repo.run("accept --prune").succeeds();
    repo.commit();
    repo.expect("audit", &[]);
}

#[test]
fn the_totals_of_history_agree() {
    let repo = adopted();
    repo.write("m.json", fresh(7)).commit();
    let report = repo.run("audit --history").succeeds().stdout;
    let row = report.lines().find(|line| line.starts_with(EMITTED)).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace().skip(1)), ["0", "2", "0", "0", "1"]);
    assert!(report.ends_with("1 gone, 2 waived.\n"), "{report}");
}

#[test]
fn audit_notes_a_pattern_that_matches_no_file() {
    let repo = Repo::new();
    let rule = "[[retired]]\nid = \"a\"\nfield = \"a\"\nhelp = \"No.\"\npaths = [\"api\", \"wbe/*.json\"]\n";
    repo.write(CONFIG, rule).write("api/a.json", "{}").write("web/a.json", "{}").commit();
    let notes = repo.run("audit --format json").succeeds().json()["notes"].to_string();
    assert!(notes.contains("`wbe/*.json`") && !notes.contains("`api`"), "{notes}");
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

#[test]
fn accept_keeps_every_line_of_version_1() {
    let repo = Repo::new();
    repo.copy_in(&project("fixtures/stored/baseline-1")).expect("check", &[]);
    let stored = repo.read(BASELINE);
    repo.write("new.json", old(77)).sh("driftgate accept && driftgate accept --prune").succeeds();
    let written = repo.read(BASELINE);
    assert!(stored.lines().skip(1).all(|line| written.contains(line)), "{written}");
    assert_eq!(written.lines().count(), stored.lines().count() + 1);
    repo.expect("check", &[]);
}

#[test]
fn a_stored_baseline_of_each_version_waives_every_kind_of_record() {
    let repo = Repo::new();
    // Each folder is laid over the one before, so it holds only the kinds that its version added.
    for version in ["baseline-1-every-record", "baseline-2"] {
        repo.copy_in(&project("fixtures/stored").join(version)).commit();
        let lines = repo.read(BASELINE).lines().count() - 1;
        for command in ["check", "audit"] {
            repo.expect(command, &[]);
            let report = repo.run(&format!("{command} --format json")).json();
            assert_eq!(report["summary"]["waived"], lines, "{command} with {version}");
        }
    }
}
