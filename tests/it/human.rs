//! Snapshots of what people read.

use insta::assert_snapshot;

use crate::support::{CONFIG, EMITTED, FIELD, Repo, fresh, old};

#[test]
fn a_clean_run_is_one_line() {
    let repo = Repo::new();
    repo.write("log.jsonl", old(1)).commit();
    assert_snapshot!(
        repo.write("log.jsonl", old(1) + &fresh(2)).stage().run("check --staged").transcript()
    );
}

#[test]
fn a_change_that_only_deletes_is_not_said_to_change_no_file() {
    let repo = Repo::new();
    repo.write("log.jsonl", old(1)).commit();
    repo.git("rm -q log.jsonl");
    let report = repo.run("check --staged").succeeds().stdout;
    assert_eq!(report, "Checked 0 added or edited files: no new findings.\n");
}

#[test]
fn findings_that_need_a_base() {
    let repo = Repo::new();
    repo.write("kept.json", old(1))
        .write("edited.json", old(2))
        .run("freeze kept.json --reason kept")
        .succeeds();
    repo.commit();
    repo.write(CONFIG, format!("exclude = [\"hidden.json\"]\n{}", repo.read(CONFIG)))
        .write("hidden.json", old(3));
    assert_snapshot!(
        repo.write("kept.json", "{}")
            .write("edited.json", fresh(2))
            .stage()
            .run("check --staged")
            .transcript()
    );
}

#[test]
fn an_audit_of_history() {
    let repo = Repo::new();
    for (number, month, path) in
        [(1, 1, "runs/a.json"), (2, 1, "runs/b.json"), (3, 2, "tests/c.json"), (4, 4, "d.json")]
    {
        repo.with("GIT_AUTHOR_DATE", &format!("2026-0{month}-09T12:00:00Z"))
            .write(path, old(number))
            .commit();
    }
    let allow = |path| {
        format!("[[allow]]\npath = \"{path}\"\ncode = \"{EMITTED}\"\nreason = \"Test inputs.\"\n")
    };
    repo.write(CONFIG, allow("tests") + &allow("examples"))
        .run("freeze runs/a.json --reason kept")
        .succeeds();
    repo.git("rm -q runs/b.json");
    repo.commit();
    assert_snapshot!("history", repo.run("audit --history").transcript());
    assert_snapshot!("audit_for_a_ticket", repo.run("audit --format markdown").transcript());
}

#[test]
fn a_mistake_in_the_configuration() {
    assert_snapshot!(
        Repo::new().write(CONFIG, "[severity]\nrelai = \"off\"\n").run("check").transcript()
    );
}

#[test]
fn a_huge_line_with_controls_is_clipped_and_harmless() {
    let line = format!(
        "{{\"pad\": \"{}\x1b[2J\u{202e}##[x]\",\t\"{FIELD}\": \"{}\"}}",
        "é".repeat(70_000),
        "x".repeat(900)
    );
    assert_snapshot!(Repo::new().write("a.json", line).run("check").transcript());
}

#[test]
fn many_findings_are_counted_and_a_closed_pipe_keeps_the_verdict() {
    let repo = Repo::new();
    let report = repo.write("a.jsonl", (0..3000).map(old).collect::<String>()).run("check").stdout;
    assert_eq!(report.matches("unsupported format").count(), 20);
    assert!(report.contains("2980 more. `--format short` lists them all"));
    assert_eq!(repo.run("check --format short").stdout.lines().count(), 3000);
    assert_eq!(repo.sh("(driftgate check --format short; echo $? >&2) | head -1").stderr, "1\n");
}

#[test]
fn colour_is_for_terminals_and_those_who_ask() {
    let repo = Repo::new();
    assert!(!repo.write("a.json", old(1)).run("check").stdout.contains('\x1b'));
    assert!(repo.run("check --color always").stdout.contains('\x1b'));
}
