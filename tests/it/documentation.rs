//! Keeps the documentation equal to the program. `UPDATE_DOCS=1` rewrites the generated pages.

use std::fs;

use driftgate::policy::Policy;

use crate::support::{CONFIG, Repo, project};

fn read(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap().replace("\r\n", "\n")
}

#[test]
fn generated_pages_are_current() {
    let reference = driftgate::cli::reference(&Policy::built_in().unwrap());
    for (path, text) in [
        ("docs/findings.md", reference),
        ("docs/driftgate.schema.json", Repo::new().run("schema").stdout),
    ] {
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(project(path), &text).unwrap();
        }
        assert_eq!(read(path), text, "run the tests with UPDATE_DOCS=1");
    }
}

#[test]
fn explain_says_what_the_reference_says() {
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (repo, policy) = (Repo::new(), Policy::built_in().unwrap());
    let reference = driftgate::cli::reference(&policy);
    let codes = policy.codes.iter().map(|code| (&code.name, [&code.detail, &code.help]));
    let tokens = policy.vocabularies.iter().flat_map(|vocabulary| &vocabulary.tokens);
    for (name, texts) in
        codes.chain(tokens.map(|token| (&token.name, [&token.meaning.summary, &token.meaning.fix])))
    {
        let explained = one_line(&repo.run(&format!("explain {name}")).succeeds().stdout);
        assert!(
            texts.iter().all(|text| explained.contains(*text) && reference.contains(*text)),
            "{name}"
        );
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
