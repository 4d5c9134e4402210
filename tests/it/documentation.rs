//! Keeps the documentation equal to the program. `UPDATE_DOCS=1` rewrites the generated pages.

use std::fs;

use crate::support::{CONFIG, Repo, project};

fn read(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap().replace("\r\n", "\n")
}

fn code_blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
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
        let explained = explain(&code);
        let mut paragraphs = section.split("\n\n").skip(1).take(3);
        assert!(paragraphs.all(|text| explained.contains(&text.replace("**", ""))), "{code}");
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
fn the_readme_shows_a_real_finding_and_its_rule() {
    let repo = Repo::new().with("PROJECT", project("").to_str().unwrap());
    let readme = read("README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run --locked -- "));
    let run = repo.sh(&format!("cd \"$PROJECT\" && driftgate {}", command.unwrap()));
    assert_eq!(run.status, 1);
    assert!(run.stdout.starts_with(code_blocks(&readme, "text")[0]), "{}", run.stdout);
    assert_eq!(code_blocks(&readme, "toml"), [read("fixtures/shop/rule.toml")]);
}

#[test]
fn each_toml_example_is_a_valid_configuration() {
    let pages = ["docs/configuration.md", "docs/baseline.md"].map(read).concat();
    let examples = code_blocks(&pages, "toml");
    assert!(examples.len() >= 3);
    let repo = Repo::new();
    repo.write("policy/empty.toml", "");
    for example in examples {
        repo.write(CONFIG, example).run("rules").succeeds();
    }
}

/// A section of a page under `docs/` that shows a configuration and some files to check.
///
/// Its first code block is the configuration. Each other block starts with its file's name in a
/// comment. A line that fails ends with two spaces and a comment that gives the code.
struct Recipe {
    title: String,
    config: String,
    /// Each name with its content.
    files: Vec<(String, String)>,
}

impl Recipe {
    fn of_section(section: &str) -> Option<Self> {
        let mut blocks = section.split("```").skip(1).step_by(2);
        let config = blocks.next()?.strip_prefix("toml\n")?.to_owned();
        let file = |block: &str| {
            let content = block.split_once('\n')?.1;
            let comment = ["// ", "# ", "<!-- "].iter().find_map(|sign| content.strip_prefix(sign));
            let name = comment?.lines().next()?.trim_end_matches(" -->");
            (!name.contains(' ')).then(|| (name.to_owned(), content.to_owned()))
        };
        let files: Vec<_> = blocks.filter_map(file).collect();
        let title = section.lines().next()?.to_owned();
        (!files.is_empty()).then_some(Self { title, config, files })
    }

    /// The marked lines, each as `name:line severity code`.
    fn expected(&self) -> Vec<String> {
        let mut expected = Vec::new();
        for (name, content) in &self.files {
            for (line, number) in content.lines().zip(1..) {
                let Some((_, mark)) = line.split_once("  // ").or(line.split_once("  # ")) else {
                    continue;
                };
                let (code, severity) = mark.split_once(", a ").unwrap_or((mark, "error"));
                expected.push(format!("{name}:{number} {severity} {code}"));
            }
        }
        expected.sort();
        expected
    }
}

fn recipes() -> Vec<Recipe> {
    let paths = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let names = paths.map(|name| name.into_string().unwrap()).filter(|name| name.ends_with(".md"));
    let pages: Vec<_> = names.map(|name| read(&format!("docs/{name}"))).collect();
    pages.iter().flat_map(|page| page.split("\n## ")).filter_map(Recipe::of_section).collect()
}

#[test]
fn each_recipe_finds_its_marked_lines_in_every_mode() {
    let recipes = recipes();
    assert!(recipes.len() >= 10);
    for recipe in recipes {
        let repo = Repo::new();
        repo.write(CONFIG, &recipe.config);
        for (name, content) in &recipe.files {
            repo.write(name, content);
        }
        repo.commit();
        for command in ["check", "audit", "audit --history"] {
            let report = repo.run(&format!("{command} --format json")).json();
            let describe = |finding: &serde_json::Value| {
                let [path, line, severity, code] =
                    ["path", "line", "severity", "code"].map(|key| &finding[key]);
                format!("{path}:{line} {severity} {code}").replace('"', "")
            };
            let mut found: Vec<_> =
                report["findings"].as_array().unwrap().iter().map(describe).collect();
            found.sort();
            assert_eq!(found, recipe.expected(), "`{command}` on \"{}\"", recipe.title);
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
