//! An offending record gives exactly one finding, whatever chain of tools it went through.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use driftgate::{Linter, Policy};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::compression::{EXTENSIONS, compress};
use crate::generate::config;
use crate::support::{EMITTED, FIELD, Repo};

#[derive(Debug, Clone, Copy)]
enum Wrapper {
    Prefix,
    Number,
    HoldInString,
}

/// The extension that the file is saved under, and its text.
type File = (&'static str, String);

fn record() -> impl Strategy<Value = Value> {
    let value =
        select(vec![json!(null), json!(1.5), json!("é \"x\""), json!([]), json!({"a": [true]})]);
    (value.clone(), value, any::<bool>()).prop_map(|(packet, other, is_nested)| {
        let record = json!({"before": other, FIELD: packet, "z": "go on"});
        if is_nested { json!({"runs": [record]}) } else { record }
    })
}

fn yaml(value: &Value, indent: &str) -> String {
    let deeper = format!("{indent}  ");
    match value {
        Value::Object(members) if !members.is_empty() => members
            .iter()
            .map(|(key, value)| format!("\n{indent}{key}:{}", yaml(value, &deeper)))
            .collect(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| format!("\n{indent}-{}", yaml(item, &deeper))).collect()
        }
        _ => format!(" {value}"),
    }
}

/// The value in each kind of file, compact or pretty.
fn convert(value: &Value, kind: &'static str, is_pretty: bool) -> File {
    match kind {
        "yaml" => (kind, yaml(value, "")),
        _ if is_pretty => (kind, format!("{value:#}\n")),
        _ => (kind, format!("{value}\n")),
    }
}

fn wrap((_, text): File, wrapper: Wrapper, kind: &'static str) -> File {
    let lines = text.lines().zip(1..);
    match wrapper {
        Wrapper::Prefix => {
            ("log", lines.map(|(line, _)| format!("[12:00:01] run: {line}\n")).collect())
        }
        Wrapper::Number => {
            ("txt", lines.map(|(line, number)| format!("{number:6}\t{line}\n")).collect())
        }
        Wrapper::HoldInString => convert(&json!({"stdout": text}), kind, false),
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn there_is_one_finding_and_storing_it_otherwise_is_not_new(
        record in record(),
        kinds in [select(vec!["json", "jsonl", "yaml", "log", "out", "md"]), select(vec!["json", "ndjson", "snap"])],
        is_pretty: [bool; 2],
        wrappers in prop::collection::vec(select(vec![Wrapper::Prefix, Wrapper::Number, Wrapper::HoldInString]), 0..5),
        rotation in select(vec!["", ".1", "-2026-12-31", ".bak"]),
        compression in select(EXTENSIONS.to_vec()),
    ) {
        let store = |name: &str, (kind, text): File| {
            (format!("{name}.{kind}{rotation}.{compression}"), compress(compression, text.as_bytes()))
        };
        let repo = Repo::new();
        repo.write("a.jsonl", format!("{record}\n")).commit();
        repo.git("rm -q a.jsonl");
        let (name, bytes) = store("a", convert(&record, kinds[0], is_pretty[0]));
        repo.write(name, bytes).stage().expect("check --staged", &[]);
        repo.expect("check", &[EMITTED]);

        let start = convert(&record, "json", is_pretty[1]);
        let (name, bytes) = store("b", wrappers.iter().fold(start, |file, wrapper| wrap(file, *wrapper, kinds[1])));
        repo.write(&name, bytes).expect(&format!("check {name}"), &[EMITTED]);
    }
}

/// A step that a record may go through on its way into a file.
#[derive(Debug, Clone, Copy)]
enum Tool {
    Logger,
    LineNumbers,
    JsonString,
    Csv,
    Xml,
    Template,
    BrokenYaml,
    FrontMatter,
    Binary,
}

/// Python's `repr`, for the values that `record` makes.
fn python(value: &Value) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Object(members) => {
            let members = members.iter().map(|(key, value)| format!("'{key}': {}", python(value)));
            format!("{{{}}}", join(members.collect()))
        }
        Value::Array(items) => format!("[{}]", join(items.iter().map(python).collect())),
        Value::String(text) => format!("'{text}'"),
        other => other.to_string().replace("null", "None").replace("true", "True"),
    }
}

/// Gives the extension that the result must have, if it needs one, and its text.
fn pass_through(tool: Tool, text: &str) -> (Option<&'static str>, String) {
    let each_line = |prefix: &dyn Fn(usize) -> String| {
        String::from_iter(text.lines().zip(1..).map(|(line, at)| format!("{}{line}\n", prefix(at))))
    };
    let block = format!("out: |\n  $ run\n{}", each_line(&|_| "  ".to_owned()));
    match tool {
        Tool::Logger => (None, each_line(&|_| "web-1 | [12:00:01] ".to_owned())),
        Tool::LineNumbers => (None, each_line(&|number| format!("{number:6}\t"))),
        Tool::JsonString => (None, format!("{}\n", json!({"stdout": text}))),
        Tool::Csv => (None, format!("id,out\n1,\"{}\"\n", text.replace('"', "\"\""))),
        Tool::Xml => {
            let escaped = text.replace('&', "&amp;").replace('"', "&quot;").replace('\'', "&#39;");
            (None, format!("<out>{escaped}</out>\n"))
        }
        Tool::Template => (Some("yaml"), format!("{{{{- if .on }}}}\n{block}{{{{- end }}}}\n")),
        Tool::BrokenYaml => (Some("yml"), format!("{block}cut: [\n")),
        Tool::FrontMatter => (Some("md"), format!("---\n{block}---\n# Run\n")),
        Tool::Binary => {
            let stored = STANDARD.encode(compress("gz", text.as_bytes()));
            (Some("yaml"), format!("out: !!binary {stored}\n"))
        }
    }
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn a_record_gives_one_finding_through_any_tools_and_a_clean_one_gives_none(
        record in record(),
        printer in 0..3,
        tools in prop::collection::vec(
            select(vec![Tool::Logger, Tool::LineNumbers, Tool::JsonString, Tool::Csv, Tool::Xml]),
            0..4,
        ),
        last in prop::option::of(select(vec![Tool::Template, Tool::BrokenYaml, Tool::FrontMatter, Tool::Binary])),
        extension in select(vec!["log", "txt", "snap", "csv", "xml", "tmp", "json.orig", ""]),
    ) {
        let linter = Linter::new(Policy::built_in().unwrap());
        let printed = match printer {
            0 => record.to_string(),
            1 => format!("{record:#}"),
            _ => python(&record),
        };
        let clean = printed.replace(FIELD, &format!("old_{FIELD}"));
        for (text, expected) in [(printed, &[EMITTED][..]), (clean, &[])] {
            let tools = tools.iter().chain(&last);
            let (needed, text) = tools.fold((None, text), |(_, text), tool| pass_through(*tool, &text));
            let name = format!("run.{}", needed.unwrap_or(extension));
            let found = linter.check(name.trim_end_matches('.'), text.as_bytes()).unwrap();
            prop_assert_eq!(Vec::from_iter(found.iter().map(|one| &one.code)), expected, "{}:\n{}", name, text);
        }
    }
}

#[test]
fn the_lines_around_a_finding_count_wherever_the_pieces_of_a_file_meet() {
    let repo = Repo::new();
    let schema = format!("1  \"properties\": {{\n2    \"a\": 1\n3    \"{FIELD}\": {{}}\n");
    repo.write("a.log", schema.repeat(20_000)).expect("check", &[]);

    let paragraphs = format!("{0}1 \"{FIELD}\": 1\n{0}\n", "some line\n".repeat(500)).repeat(80);
    repo.write("a.txt", &paragraphs).commit();
    repo.write("a.txt", format!("{}\n\n{paragraphs}", "x".repeat(3333))).stage();
    repo.expect("check --staged", &[]);
}

#[test]
fn yaml_and_markdown_give_the_same_findings_wherever_their_pieces_meet() {
    let filler = "some words\n".repeat(400);
    let stream = format!("---\n{{{{ if .a }}}}\n{FIELD}: 1\n---\nnote: |\n  a\n\n  {FIELD}: 1\n");
    let stream = stream + &filler.replace("some", "# some");
    let page =
        format!("```\n{filler}\n{{'{FIELD}': 1}}\n```\n\n---\n{FIELD}: 1\n---\n\n'{FIELD}': 1\n\n");
    let linter = Linter::new(Policy::built_in().unwrap());
    for (name, part, per_part) in [("a.yaml", stream, 1), ("a.md", page, 2)] {
        let text = |padding: usize| format!("# {}\n\n{}", "x".repeat(padding), part.repeat(200));
        // A buffer is checked in one piece, and a file in several.
        let whole = linter.check(name, text(1).as_bytes()).unwrap();
        let codes = Vec::from_iter(whole.iter().map(|found| found.code.as_str()));
        assert_eq!(codes.len(), 200 * per_part);
        let repo = Repo::new();
        repo.write(name, text(1)).commit();
        for padding in [1500, 3333] {
            let findings = repo.write(name, text(padding)).stage().expect("check", &codes);
            assert!(findings.iter().zip(&whole).all(|(one, other)| one["line"] == other.line));
            repo.expect("check --staged", &[]);
        }
    }
}
