//! `freeze`, and the pins that it writes.

use crate::support::{CHANGED, CONFIG, EMITTED, FIELD, Repo, UNREADABLE, fresh, old, project};

#[test]
fn freeze_keeps_the_layout_and_repeats_without_change() {
    for config in [
        "\u{feff}# Ours.\r\nexclude  = [ 'x' ]  # why\r\n\r\n[severity]\r\ndos = 'error'",
        "frozen = [] # none yet\n",
    ] {
        let repo = Repo::new();
        let odd_name = if cfg!(windows) { "runs/a 'b'.json" } else { "runs/a \"b\".json" };
        repo.write(CONFIG, config).write(odd_name, old(1)).write("runs/c.jsonl", old(2));
        repo.at("runs").run("freeze . --reason \"It's \\\"evidence\\\".\"").succeeds();
        let written = repo.read(CONFIG);
        let (start, end) = config.split_at(config.find("] # none").unwrap_or(config.len()));
        assert!(written.starts_with(start) && written.ends_with(end), "{written}");
        assert_eq!(written.contains("\r\n"), !written.replace("\r\n", "").contains('\n'));
        repo.expect("check", &[]);
        repo.run("freeze runs --reason other").succeeds();
        assert_eq!(repo.read(CONFIG), written);
    }
}

#[test]
fn a_pinned_log_may_grow_and_change_its_line_ends() {
    let repo = Repo::new();
    repo.write("log.jsonl", old(1).trim()).run("freeze log.jsonl --reason kept").succeeds();
    repo.commit();
    repo.write("log.jsonl", (old(1) + &fresh(2) + &old(3)).replace('\n', "\r\n")).commit();
    for command in ["check", "audit", "check --base HEAD~1"] {
        assert_eq!(repo.expect(command, &[EMITTED])[0]["line"], 3);
    }
    repo.run("freeze log.jsonl --reason kept").succeeds();
    assert!(repo.read(CONFIG).contains("lines = 3"));
    repo.expect("check", &[]);
}

#[test]
fn an_edit_is_one_finding_and_cannot_be_frozen_over() {
    let repo = Repo::new();
    repo.write("a.txt", "notes")
        .write("b.json", old(1))
        .run("freeze a.txt b.json --reason kept")
        .succeeds();
    repo.commit();
    repo.write("b.json", old(2)).sh("rm a.txt").succeeds();
    repo.commit();
    for command in ["check", "audit", "check --base HEAD~1"] {
        repo.expect(command, &[CHANGED; 2]);
    }
    repo.expect("check b.json", &[CHANGED]);
    repo.refuses("freeze b.json --reason again", "has changed since it was frozen");
    repo.write("c.json", fresh(3)).stage().expect("check --staged", &[]);
}

#[test]
fn a_broken_pin_waives_nothing_when_its_code_is_off() {
    let repo = Repo::new();
    repo.write(CONFIG, "[severity]\nfrozen = 'off'\n").write("a.json", old(1));
    repo.run("freeze a.json --reason kept").succeeds();
    repo.write("a.json", old(2)).expect("check", &[EMITTED]);
}

#[test]
fn a_new_pin_is_verified_against_what_is_committed() {
    let repo = Repo::new();
    repo.write("a.json", old(1)).commit();
    repo.write("a.json", old(2)).run("freeze a.json --reason kept").succeeds();
    repo.git("add driftgate.toml");
    repo.expect("check --staged", &[CHANGED]);
}

#[test]
fn a_pin_moves_with_one_file() {
    let repo = Repo::new();
    repo.write("a.json", old(1)).write("b.json", old(1)).run("freeze . --reason kept").succeeds();
    repo.commit();
    let pins = repo.read(CONFIG).replace("a.json", "c.json");
    repo.git("mv a.json c.json");
    repo.write(CONFIG, &pins).stage().expect("check --staged", &[]);
    repo.git("rm -q b.json");
    repo.write(CONFIG, pins.split("\n\n").next().unwrap())
        .stage()
        .expect("check --staged", &[CHANGED]);
}

#[test]
fn a_merge_keeps_a_pin_unless_one_side_removed_it() {
    for (is_pinned_at_fork, codes) in [(true, &[][..]), (false, &[CHANGED])] {
        let repo = Repo::new();
        repo.write("a.json", fresh(1)).write(CONFIG, "");
        let freeze = || repo.run("freeze a.json --reason kept").succeeds();
        is_pinned_at_fork.then(freeze);
        repo.commit();
        repo.git("checkout -qb side");
        freeze();
        repo.commit();
        repo.git("checkout -q main");
        repo.write(CONFIG, "").commit();
        repo.git("merge -q --no-commit -s ours side");
        repo.write("a.json", fresh(2)).stage().expect("check --staged", codes);
    }
}

#[test]
fn freeze_writes_nothing_when_it_refuses() {
    let repo = Repo::new();
    repo.write("a.json", old(1)).write("../outside.json", old(2));
    repo.refuses("freeze a.json missing.json --reason kept", "missing.json");
    repo.refuses("freeze a.json ../outside.json --reason kept", "outside the repository");
    repo.refuses("freeze a.json --reason ' '", "blank");
    repo.write(".gitignore", "b.json\n").write("b.json", old(3));
    repo.refuses("freeze a.json b.json --reason kept", "Git ignores it");
    repo.write(".gitattributes", "a.json filter=upper\n")
        .git("config filter.upper.clean 'tr a-z A-Z'");
    repo.refuses("freeze a.json --reason kept", "a filter");
    repo.write("inner/c.json", old(4)).git("init -q inner");
    repo.refuses("freeze inner/c.json --reason kept", "another repository");
    assert!(!repo.path.join(CONFIG).exists());
}

/// Files as commit 61bfca1 wrote and read them. Every later release must read them the same way.
#[test]
fn stored_settings_keep_their_meaning() {
    let repo = Repo::new();
    repo.copy_in(&project("fixtures/stored/version-1")).commit();
    for command in ["check", "audit"] {
        let report =
            repo.run(&format!("{command} --format json --deny-warnings")).succeeds().json();
        assert_eq!(report["summary"]["waived"], 6);
    }
    repo.write("notes.log", "started\nagain\n").expect("check", &[CHANGED]);
}

#[test]
fn runs_at_the_same_time_lose_no_pin() {
    let repo = Repo::new();
    repo.sh("for n in 1 2 3 4 5 6; do echo $n > $n.json; driftgate freeze $n.json --reason kept & done; wait");
    assert_eq!(repo.read(CONFIG).matches("[[frozen]]").count(), 6);
}

#[test]
fn a_line_that_is_still_being_written_is_not_pinned() {
    let repo = Repo::new();
    repo.write("log.jsonl", old(1) + &fresh(2)[..4])
        .run("freeze log.jsonl --reason kept")
        .succeeds();
    repo.write("log.jsonl", old(1) + &fresh(2)).expect("check", &[]);
}

#[test]
fn the_pins_of_an_invalid_base_still_hold() {
    let repo = Repo::new();
    repo.write("a.json", fresh(1)).run("freeze a.json --reason kept").succeeds();
    let pins = repo.read(CONFIG) + "owner = 'ops'\n[[frozen]]\npath = 'b.json'\n";
    repo.write(CONFIG, format!("<<<<<<< HEAD\n{pins}")).commit();
    repo.write(CONFIG, "").write("a.json", fresh(2)).stage().expect("check --staged", &[CHANGED]);
}

#[test]
fn a_pin_never_waives_what_was_appended_in_another_encoding_or_to_a_torn_record() {
    let wide = format!("\u{feff}{}", fresh(1));
    let wide = Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes));
    let torn = b"{\"goal\": oops,\n".to_vec();
    for (pinned, appended) in [(wide, old(2)), (torn, format!("  \"{FIELD}\": 1}}\n"))] {
        let repo = Repo::new();
        repo.write("a.jsonl", &pinned).run("freeze a.jsonl --reason old").succeeds();
        repo.commit();
        repo.write("a.jsonl", [pinned, appended.into()].concat()).stage();
        repo.expect("check --staged", &[UNREADABLE]);
        repo.run("freeze a.jsonl --reason old").succeeds();
        repo.expect("check", &[]);
    }
}
