//! What `driftgate explain` shows, and that each of its examples does what it says.

use std::collections::BTreeSet;
use std::fs;

use toml::{Table, Value};

use crate::support::{CONFIG, Repo, project};

/// Commits the files of one step of an example.
fn commit_step(repo: &Repo, step: Option<&Value>) -> String {
    for (path, content) in step.iter().flat_map(|step| step["files"].as_table().unwrap()) {
        repo.write(path, content.as_str().unwrap());
    }
    repo.commit()
}

fn codes_reported(repo: &Repo, command: &str) -> BTreeSet<String> {
    let report = repo.run(&format!("{command} --format json")).json();
    let findings = report["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
}

/// The codes that the step `fails` or `passes` brings. Some codes come only from the gate, and some
/// only from an audit, so this asks both.
fn codes_brought_by(example: &Value, step: &str) -> Vec<String> {
    let repo = Repo::new();
    let base = commit_step(&repo, example.get("given"));
    let in_base = codes_reported(&repo, "audit");
    commit_step(&repo, Some(&example[step]));
    let new_in_audit = &codes_reported(&repo, "audit") - &in_base;
    Vec::from_iter(&new_in_audit | &codes_reported(&repo, &format!("check --base {base}")))
}

#[test]
fn each_code_has_an_example_that_gives_it_and_a_fix_that_passes() {
    let text = fs::read_to_string(project("rules/explanations.toml")).unwrap();
    let explanations: Table = text.parse().unwrap();
    let examples = explanations["codes"].as_table().unwrap();
    let repo = Repo::new();
    let codes = repo.write(CONFIG, "[severity]\n\"policy/unused\" = \"error\"\n").codes();
    assert_eq!(codes.len(), examples.len());
    for code in codes {
        let example = &examples[code.split_once('/').unwrap().1];
        assert_eq!(codes_brought_by(example, "fails"), [code.as_str()]);
        assert_eq!(codes_brought_by(example, "passes"), [""; 0], "{code}");

        let explained = repo.run(&format!("explain {code}")).succeeds().stdout;
        let files = ["fails", "passes"].map(|step| example[step]["files"].as_table().unwrap());
        for (path, content) in files.into_iter().flatten() {
            let mut lines = content.as_str().unwrap().lines().chain([path.as_str()]);
            assert!(lines.all(|line| explained.contains(line)), "{explained}");
        }
    }
}

#[test]
fn a_users_rule_is_explained_without_the_built_in_example() {
    let repo = Repo::new();
    repo.write(CONFIG, "[[retired]]\nid = \"uid\"\nfield = \"uid\"\nhelp = \"Write id.\"\n");
    let explained = repo.run("explain uid/emitted").succeeds().stdout;
    assert!(explained.contains("Why it matters") && explained.contains("Write id."), "{explained}");
    assert!(!explained.contains("protocol_action_packet") && !explained.contains("LoopX"));
}

#[test]
fn the_overview_of_a_rule_fits_a_screen() {
    for id in ["protocol-action-packet", "signature", "relay", "dos", "policy"] {
        let explained = Repo::new().run(&format!("explain {id}")).succeeds().stdout;
        let fits = explained.lines().all(|line| line.chars().count() <= 80);
        assert!(fits && explained.lines().count() < 24, "{explained}");
    }
    insta::assert_snapshot!(Repo::new().run("explain relay").stdout);
}
