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
fn the_readme_shows_real_findings() {
    let repo = Repo::new().with("PROJECT", project("").to_str().unwrap());
    let run = repo.sh("cd \"$PROJECT\" && driftgate check fixtures/demo");
    let readme = read("README.md");
    let shown: Vec<_> =
        readme.split("```text\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert_eq!((run.status, shown.len()), (1, 2));
    assert!(shown.iter().all(|finding| run.stdout.contains(finding)), "{}", run.stdout);
}

#[test]
fn each_toml_example_is_a_valid_configuration() {
    let pages = ["README.md", "docs/configuration.md", "docs/adopting.md"].map(read).concat();
    let examples: Vec<_> =
        pages.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 3);
    let repo = Repo::new();
    repo.write("policy/empty.toml", "");
    for example in examples {
        repo.write(CONFIG, example).run("rules").succeeds();
    }
}

/// A recipe's first block is the configuration. Each other starts with its file's name in a comment.
#[test]
fn each_recipe_finds_its_marked_lines_in_every_mode() {
    let page = read("docs/rules.md");
    let recipes: Vec<_> = page.split("\n## ").filter(|section| section.contains("```")).collect();
    assert!(recipes.len() >= 9);
    for recipe in recipes {
        let repo = Repo::new();
        let mut blocks =
            recipe.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1);
        repo.write(CONFIG, blocks.next().unwrap());
        let mut expected = Vec::new();
        for block in blocks {
            let name = block.split_whitespace().nth(1).unwrap();
            repo.write(name, block);
            for (line, number) in block.lines().zip(1..) {
                let Some((_, mark)) = line.split_once("  // ").or(line.split_once("  # ")) else {
                    continue;
                };
                let (code, severity) = mark.split_once(", a ").unwrap_or((mark, "error"));
                expected.push(format!("{name}:{number} {severity} {code}"));
            }
        }
        repo.commit();
        for command in ["check", "audit", "audit --history"] {
            let report = repo.run(&format!("{command} --format json")).json();
            let describe = |finding: &serde_json::Value| {
                format!(
                    "{}:{} {} {}",
                    finding["path"], finding["line"], finding["severity"], finding["code"]
                )
                .replace('"', "")
            };
            assert_eq!(
                Vec::from_iter(report["findings"].as_array().unwrap().iter().map(describe)),
                expected
            );
        }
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
