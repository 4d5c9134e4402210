//! The formats that programs read.

use std::collections::HashSet;

use insta::assert_snapshot;

use crate::support::{EMITTED, Repo, column, old};

const FORMATS: [&str; 7] = ["human", "short", "json", "sarif", "github", "gitlab", "markdown"];

#[test]
#[cfg_attr(windows, ignore = "Windows allows no `|` in a name")]
fn each_format() {
    let repo = Repo::new();
    repo.write("a, b%|`c`.json", r#"{"reason": "RELAY_{0}%"}"#);
    for format in &FORMATS[1..] {
        let run = repo.run(&format!("check --format {format}"));
        let text = if run.stdout.starts_with(['[', '{']) {
            format!("{:#}", run.json())
        } else {
            run.stdout
        };
        assert_snapshot!(*format, text.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows allows no controls in a name")]
fn file_text_stays_text_and_the_status_stays_the_same() {
    let repo = Repo::new();
    repo.write(
        " ::stop::\n::error::\x1b##[a]\u{202e}.json",
        r#"{"reason": "RELAY_\u001b\n::error::##[b]\u202e\u009b"}"#,
    )
    .commit();
    for format in FORMATS {
        let run = repo.run(&format!("audit --format {format}"));
        assert_eq!(run.status, 1);
        assert!(
            !run.stdout.contains(['\x1b', '\u{202e}', '\u{9b}']) && !run.stdout.contains("##["),
            "{run:?}"
        );
        let commands =
            run.stdout.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!(commands, usize::from(format == "github"), "{run:?}");
    }
}

#[test]
fn fingerprints_are_distinct_and_survive_reformatting() {
    let repo = Repo::new();
    let fingerprints = || column(&repo.expect("check", &[EMITTED; 3]), "fingerprint");
    repo.write("a.json", old(1).repeat(2)).write("b.json", old(1));
    let before = fingerprints();
    assert_eq!(HashSet::<_>::from_iter(&before).len(), 3);
    repo.write("a.json", old(1).repeat(2).replace(',', ",\n  "));
    assert_eq!(fingerprints(), before);
}

#[test]
fn sarif_always_has_a_run_and_none_is_too_large_for_github() {
    let repo = Repo::new();
    let sizes = || {
        let log = repo.run("check --format sarif").json();
        log["runs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|run| run["results"].as_array().unwrap().len())
            .collect::<Vec<_>>()
    };
    assert_eq!(sizes(), [0]);
    repo.write("a.jsonl", old(1).repeat(25_001));
    assert_eq!(sizes(), [25_000, 1]);
}
