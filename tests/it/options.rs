//! Choosing what to see.

use crate::support::{CONFIG, EMITTED, LOOSENED, Repo, UNKNOWN, UNREADABLE, column, fresh, old};

const SLEPT: &str = r#"{"reason": "RELAY_SLEPT"}"#;

#[test]
fn select_and_ignore_take_codes_and_rules() {
    let repo = Repo::new();
    repo.write("a.json", old(1))
        .write("b.json", SLEPT)
        .write("c.json.gz", b"\x1f\x8b\x08cut")
        .stage();
    for command in ["check", "check --staged", "hook pre-commit"] {
        repo.expect(&format!("{command} --select relay"), &[UNKNOWN, UNREADABLE]);
        repo.expect(&format!("{command} --ignore relay,input"), &[EMITTED]);
        repo.expect(
            &format!("{command} --ignore relay --ignore input --select {UNKNOWN}"),
            &[UNKNOWN],
        );
        repo.refuses(&format!("{command} --ignore rellay"), "`relay`");
    }
}

#[test]
fn examples_can_be_selected_without_their_rule() {
    let repo = Repo::new();
    repo.write("a.md", format!("```\n{}```", old(1)))
        .expect("check --select docs", &["docs/example"]);
    repo.write(CONFIG, "severity.protocol-action-packet = 'off'").expect("check", &[]);
}

#[test]
fn a_selected_finding_cannot_hide_behind_another_code() {
    let repo = Repo::new();
    repo.write("a.json", fresh(1)).run("freeze a.json --reason kept").succeeds();
    repo.commit();
    repo.write("a.json", old(1)).expect("check --ignore frozen", &[EMITTED]);
    repo.write("b.json", SLEPT)
        .write("c.json", old(2))
        .write(CONFIG, "exclude = ['*.json']")
        .stage();
    assert_eq!(
        column(&repo.expect("check --staged --select relay", &[LOOSENED]), "path"),
        ["b.json"]
    );
}

#[test]
fn an_audit_can_be_limited_to_paths() {
    let repo = Repo::new();
    repo.write("web/b.json", old(1)).run("accept").succeeds();
    repo.write("api/a.json", old(1)).write("api2/c.json", SLEPT).commit();
    for command in ["audit", "audit --history"] {
        let limited = |folder: &str, paths: &str| {
            let report = repo.at(folder).run(&format!("{command} --format json -- {paths}")).json();
            column(report["findings"].as_array().unwrap(), "path")
        };
        assert_eq!(limited(".", "api/ web"), ["api/a.json"]);
        assert_eq!(limited("web", ". ../api2/c.json"), ["api2/c.json"]);
        repo.refuses(&format!("{command} -- apy"), "has no `apy`");
        repo.refuses(&format!("{command} api"), &format!("`driftgate {command} -- 'api'`"));
    }
}

#[test]
fn quiet_prints_findings_only_and_each_help_comes_once() {
    let repo = Repo::new();
    for format in ["human", "github", "markdown"] {
        assert_eq!(repo.run(&format!("check --quiet --format {format}")).succeeds().stdout, "");
    }
    let report = repo.write("a.jsonl", old(1) + &old(2)).run("check --quiet").stdout;
    assert_eq!(
        ["unsupported format", "help:", "Checked"].map(|words| report.matches(words).count()),
        [2, 1, 0]
    );
}

#[test]
fn verbose_says_what_became_of_each_file() {
    let repo = Repo::new();
    repo.write(CONFIG, "exclude = ['vendor']").write(".gitignore", "out\n");
    for path in ["a.jsonl.1", "b.py", "test_b.py", "logo.png", "vendor/c.json", "out/d.json"] {
        repo.write(path, "");
    }
    repo.stage();
    insta::assert_snapshot!(
        ["check", "check --staged"]
            .map(|command| repo.run(&format!("{command} --verbose")).stderr)
            .join("\n")
    );
}
