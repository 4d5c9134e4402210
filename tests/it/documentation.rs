//! Keeps the documentation equal to the program. `UPDATE_DOCS=1` rewrites the generated pages.

use std::fs;

use crate::support::{CONFIG, Repo, project};

fn read(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap().replace("\r\n", "\n")
}

#[test]
fn the_schema_is_current() {
    let (path, text) = ("docs/driftgate.schema.json", Repo::new().run("schema").stdout);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(project(path), &text).unwrap();
    }
    assert_eq!(read(path), text, "run the tests with UPDATE_DOCS=1");
}

#[test]
fn explain_says_what_the_reference_says() {
    let repo = Repo::new();
    let explain = |name: &str| {
        let explained = repo.run(&format!("explain {name}")).succeeds().stdout;
        explained.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let reference = read("docs/findings.md");
    for code in repo.codes() {
        let section = reference.split(&format!("### `{code}`")).nth(1).unwrap();
        let mut paragraphs = section.split("\n\n").skip(1).take(2);
        assert!(paragraphs.all(|paragraph| explain(&code).contains(paragraph.trim())), "{code}");
    }
    let rows: Vec<_> = reference.lines().filter(|line| line.starts_with("| `RELAY_")).collect();
    assert_eq!(rows.len(), 8);
    for row in rows {
        let cells: Vec<_> = row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect();
        let explained = explain(cells[1]);
        assert!(cells.iter().all(|cell| explained.contains(cell)), "{row}");
    }
}

#[test]
fn the_readme_shows_a_real_finding() {
    let repo = Repo::new().with("PROJECT", project("").to_str().unwrap());
    let run = repo.sh("cd \"$PROJECT\" && driftgate check fixtures/demo");
    let readme = read("README.md");
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(run.status == 1 && run.stdout.starts_with(shown), "{}", run.stdout);
}

#[test]
fn each_toml_example_is_a_valid_configuration() {
    let pages = ["README.md", "docs/configuration.md", "docs/rules.md", "docs/adopting.md"]
        .map(read)
        .concat();
    let examples: Vec<_> =
        pages.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() > 3);
    let repo = Repo::new();
    repo.write("policy/empty.toml", "")
        .write("docs/reasons.md", "| Token |\n|---|\n| JOB_DONE |\n");
    for example in examples {
        repo.write(CONFIG, example).run("rules").succeeds();
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(
            Repo::new()
                .run(&format!("completions {shell}"))
                .succeeds()
                .stdout
                .contains("deny-warnings")
        );
    }
}
