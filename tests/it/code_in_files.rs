//! Source code in scripts, components and notebooks.

use driftgate::{Linter, Policy};
use serde_json::json;

use crate::support::{CONFIG, EMITTED, FIELD, Repo, UNKNOWN, WRITTEN, column, old};

/// The code, the line and the marked text of each finding. `@` stands for the field in all three.
fn findings(path: &str, text: &str) -> Vec<(String, usize, String)> {
    let text = text.replace('@', FIELD);
    let diagnostics = Linter::new(Policy::built_in().unwrap()).check(path, text.as_bytes());
    let summary = |found: driftgate::Diagnostic| {
        (found.code, found.line, text[found.span].replace(FIELD, "@"))
    };
    diagnostics.unwrap().into_iter().map(summary).collect()
}

fn written(line: usize, marked: &str) -> (String, usize, String) {
    (WRITTEN.to_owned(), line, marked.to_owned())
}

fn notebook(language: &str, cells: &[(&str, &str)]) -> String {
    let cell = |(kind, code): &(&str, &str)| json!({"cell_type": kind, "source": Vec::from_iter(code.split_inclusive('\n'))});
    let cells = Vec::from_iter(cells.iter().map(cell));
    format!("{:#}", json!({"cells": cells, "metadata": {"kernelspec": {"language": language}}}))
}

#[test]
fn a_shebang_makes_a_file_of_no_known_kind_a_script() {
    assert_eq!(findings("run", "#!/usr/bin/env node\nd.@ = f();"), [written(2, "@")]);
    assert_eq!(findings("a.cgi", "#!/usr/bin/python3\nd = {'@': 1}"), [written(2, "'@'")]);
    for (path, first_line) in [("run", "#!/bin/sh"), ("a.log", "#!/usr/bin/python3")] {
        assert_eq!(findings(path, &format!("{first_line}\n{}", old(1)))[0].0, EMITTED);
    }
}

#[test]
fn a_script_is_code_in_every_mode() {
    let script = format!("#!/usr/bin/env python\n{}d = {{'uid': 1}}\n", "x = 1\n\n".repeat(50_000));
    let repo = Repo::new();
    let rule = "[[retired]]\nid = 'old'\nfield = 'uid'\nhelp = 'Emit id.'\n";
    repo.write(CONFIG, rule).write("bin/run", &script).write("tests/run", &script);
    assert!(repo.run("check --verbose").succeeds().stderr.contains("skipped tests/run: a test"));
    repo.write(CONFIG, format!("{rule}in_code = true\n")).commit();
    assert_eq!(column(&repo.expect("audit", &["old/written"]), "line"), [100_002]);
    repo.git("mv bin/run run.py");
    repo.expect("check --staged", &[]);
}

#[test]
fn only_the_script_blocks_of_a_component_are_code() {
    let component = "<p>d.@ = 1</p>\n<script>\nd.@ = 1\n</script>\n<style>a { @: 1 }</style>\n\
                     <script setup lang='ts'>(d['@'] as P) = 1</script>";
    for path in ["A.vue", "A.svelte"] {
        assert_eq!(findings(path, component), [written(3, "@"), written(6, "'@'")]);
    }
    assert_eq!(findings("A.test.svelte", component), []);
}

#[test]
fn a_finding_in_a_cell_is_marked_in_the_notebook() {
    let cells = [("markdown", "d.@ = p"), ("code", "s = \"é\\t\"\nd[\"@\"] = p\n")];
    assert_eq!(findings("a.ipynb", &notebook("python", &cells)), [written(13, r#"\"@\""#)]);
    let one_string = r#"{"cells": [{"cell_type": "code", "source": "'\u00e9'\nd.@ = p"}]}"#;
    assert_eq!(findings("a.ipynb", one_string), [written(1, "@")]);
    assert_eq!(findings("tests/a.ipynb", one_string), []);
}

#[test]
fn each_cell_is_in_its_own_language() {
    for (language, code, expected) in [
        ("python", "%matplotlib inline\n!jq '.@ = 1'\nif a:\n  %time d.@ = p", &[WRITTEN][..]),
        ("python", "%%time\nreason = 'RELAY_SLEPT'", &[UNKNOWN]),
        ("python", "%%javascript\nf({ @ })", &[WRITTEN]),
        ("python", "%%sql\nUPDATE t SET t.@ = 1", &[]),
        ("TypeScript", "(d.@ as P) = p", &[WRITTEN]),
        ("R", "d.@ = 1", &[]),
        // The notebook's JSON shows these keys too, and the code decides what they are.
        ("python", "d = {'a': 1, '@': None}", &[WRITTEN]),
        ("python", "d = {\n  \"@\": {\n    \"schema_version\": \"@_v0\"}}", &[WRITTEN]),
        ("python", "d = {'reason': 'RELAY_SLEPT'}", &[UNKNOWN]),
        ("python", "# {'@': 1}\nd = 1  # {'@': 1}", &[]),
        ("javascript", "/* {'@': 1} */", &[]),
        ("python", "d = loads('{\"@\": 1}')", &[EMITTED]),
        ("R", "{'@': 1}", &[EMITTED]),
    ] {
        let found = findings("a.ipynb", &notebook(language, &[("code", code)]));
        assert_eq!(Vec::from_iter(found.iter().map(|(code, ..)| code)), expected, "{code}");
    }
}

#[test]
fn history_sees_a_notebook_that_moves_out_of_the_tests() {
    let repo = Repo::new();
    for number in 0..8 {
        let code = format!("d{number}.{FIELD} = p");
        repo.write(format!("tests/{number}.ipynb"), notebook("python", &[("code", &code)]));
    }
    repo.commit();
    repo.git("mv tests analysis");
    let moved = repo.commit();
    assert_eq!(column(&repo.expect("audit --history", &[WRITTEN; 8]), "commit"), [&*moved; 8]);
}

#[test]
fn a_write_in_a_cell_is_counted_and_keeps_its_line_of_version_1() {
    let with =
        |a: u32| notebook("python", &[("code", &format!(r#"d = {{"a": {a}, "{FIELD}": 1}}"#))]);
    let repo = Repo::new();
    repo.write("a.ipynb", with(1)).commit();
    repo.write("a.ipynb", with(2)).stage().expect("check --staged", &[]);
    repo.expect("audit", &[WRITTEN]);
    let line = "409b3a42c4ace993a61e4750dfbccd65 protocol-action-packet/emitted a.ipynb";
    repo.write("driftgate.baseline", format!("version 1\n{line}\n")).write("a.ipynb", with(1));
    repo.commit();
    repo.expect("audit", &[]);
}
