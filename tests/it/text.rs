//! Keys in logs, text files and strings, and examples in documentation.

use driftgate::{Linter, Policy};
use serde_json::json;

use crate::support::{CONFIG, EMITTED, FIELD, Repo, UNKNOWN, column, old};

const EXAMPLE: &str = "docs/example";

/// Each line is a case, in which `@` is the field and `↵` is a line end.
#[track_caller]
pub fn each(names: &[&str], expected: &[&str], cases: &str) {
    let linter = Linter::new(Policy::built_in().unwrap());
    for case in cases.lines().map(str::trim).filter(|case| !case.is_empty()) {
        let text = case.replace('@', FIELD).replace('↵', "\n") + "\n";
        for name in names {
            let text = match *name {
                "string.json" => json!({"stdout": text}).to_string(),
                _ => text.clone(),
            };
            let found = linter.check(name, text.as_bytes()).unwrap();
            assert_eq!(
                Vec::from_iter(found.iter().map(|one| &one.code)),
                expected,
                "{name}: {case}"
            );
        }
    }
}

const ANY_TEXT: [&str; 5] = ["a.log", "a.txt", "a.csv", "a.md", "string.json"];

#[test]
fn a_quoted_key_counts_in_any_text() {
    let keys = r#"
        {'goal': 1, '@': None}
        {u'@': b'x'}
        7,"{""goal"": 1, ""@"": {""a"": 1}}"
        <out>{&quot;@&quot;: true}</out>
        cut \\\"@\\\": [1, 2
        7 "@": {"schema_version": "@_v0"}, "cut
        web-1 | - @: schema=@_v0
        Run(@=Packet(schema_version='@_v0'))
    "#;
    each(&ANY_TEXT, &[EMITTED], keys);
    each(&ANY_TEXT, &[EMITTED], "{'@':\u{a0}1}");
    let tokens = r#"
        {'reasons': ['RELAY_ARMED', 'RELAY_SLEPT']}
        7 "reasons": ["RELAY_ARMD"], "cut
        7,"{""reason"": ""RELAY_SLEPT""}"
        {'reason': 'RELAY_SLEPT: it was late'}
    "#;
    each(&ANY_TEXT, &[UNKNOWN], tokens);
    let others = r#"
        KeyError: '@'
        grep -c '"@":' out.json
        grep "\"@\":" out.json
        WARN @: this field is retired
        old_@=1 @.count=2
        if name == '@': 1
        {'url': 'RELAY_URL', 'reason': 'RELAY_ARM
    "#;
    each(&ANY_TEXT, &[], others);
}

#[test]
fn a_bare_key_counts_only_in_output() {
    let keys = "
        { goal: 'g', @: { summary: 'go' } }
        level=info @=false
        goal: g↵@:↵  summary: go
        @: !!python/object:loop.Packet↵  summary: go
        @: |↵  go on
        { @: undefined }
        9 | @:↵10 |   - go
        \x1b[36m@\x1b[0m=1
    ";
    let tokens = "
        msg=stopped reason=RELAY_SLEPT
        stop_reason: RELAY_SLEPT
        reasons:↵- RELAY_ARMED↵- RELAY_SLEPT
    ";
    for (cases, code) in [(keys, EMITTED), (tokens, UNKNOWN)] {
        each(&["a.log", "a.out", "a.json5"], &[code], cases);
        each(&["a.ini", "a.md", "string.json"], &[], cases);
    }
    let others = "
        - @: removed
        @ = 1
        reason=RELAY_ARMED. reason=RELAY_%s reason=RELAY_AR...
        RELAY_URL=x reason=relay_down
    ";
    each(&["a.log", "a.txt"], &[], others);
}

#[test]
fn a_log_takes_any_value_and_has_no_mentions() {
    let cases = r#"
        {'goal': 1, '@': <Packet object>}
        {"goal": 1, "@":
        sent the decision {"@": 1} to the agent
        msg="sent the decision {\"@\": 1} to the agent"
        Readers refuse `"@": null` too.
    "#;
    each(&["a.log"], &[EMITTED], cases);
    each(&["a.txt", "a.md", "string.json"], &[], cases);
}

#[test]
fn what_holds_the_marker_is_no_mention() {
    let cases = r#"
        sent the decision {"@": {"schema_version": "@_v0"}} to the agent
        sent the decision {'@': {'schema_version': '@_v0'}} to the agent
    "#;
    each(&["a.txt", "a.csv", "string.json"], &[EMITTED], cases);
    each(&["a.md", "a.rst"], &[], cases);
    each(&["a.md", "a.csv"], &[], "It printed `- @: schema=@_v0` then.↵- @: see `@_v0`");
}

#[test]
fn a_value_narrows_a_key_in_text() {
    let repo = Repo::new();
    repo.write(CONFIG, "[[retired]]\nid = 'old'\nfield = 'api'\nvalue = 'v0'\nhelp = 'Use v1.'\n");
    repo.write("a.log", "{'api': 'v0'}\n{'api': 'v1'}\napi=v0 ok\napi=v01\n'api': v0()\n");
    assert_eq!(column(&repo.expect("check", &["old/emitted"; 2]), "line"), [1, 3]);
}

#[test]
fn a_key_belongs_to_the_brackets_around_it() {
    let log = |first_line: usize, goal: u32, turn: u32| {
        let lines = format!(
            "{{\n  \"goal\": {goal},\n  \"{FIELD}\": {{\n    \"a\": \":)\"\n  }},\n  \"turn\": {turn}\n}}"
        );
        let numbered = lines.lines().zip(first_line..);
        String::from_iter(numbered.map(|(line, number)| format!("[{number}] web | {line}\n")))
    };
    for name in ["a.log", "a.txt"] {
        let repo = Repo::new();
        repo.write(name, log(1, 1, 1)).commit();
        repo.write(name, format!("start\n{}end\n", log(8, 1, 1)));
        repo.stage().expect("check --staged", &[]);
        repo.write(name, log(1, 2, 1)).stage().expect("check --staged", &[EMITTED]);
        repo.write(name, log(1, 1, 2)).stage().expect("check --staged", &[EMITTED]);
    }
}

#[test]
fn a_line_that_is_stored_as_a_string_belongs_with_the_lines_above_it() {
    let log = |goal: u32| {
        let printed = format!("start\n{:#}", json!({"goal": goal, FIELD: 1}));
        String::from_iter(printed.lines().map(|line| format!("{}\n", json!({"log": line}))))
    };
    let repo = Repo::new();
    repo.write("a.jsonl", log(1)).commit();
    repo.write("a.jsonl", log(1).replace("start", "go")).stage().expect("check --staged", &[]);
    repo.write("a.jsonl", log(2)).stage().expect("check --staged", &[EMITTED]);
}

#[test]
fn documentation_holds_examples_and_pasted_output() {
    let long = json!({FIELD: 1, "notes": "x".repeat(2048)}).to_string() + "\n";
    let repo = Repo::new();
    for name in ["a.md", "a.mdx", "a.rst", "a.adoc"] {
        for (record, code) in [(&old(1), EXAMPLE), (&long, EMITTED)] {
            repo.write(name, format!("Before:\n\n```json\n\nrun\n\n{record}```\n"));
            repo.expect(&format!("check {name}"), &[code]);
        }
    }
}

#[test]
fn front_matter_is_yaml() {
    each(&["a.md"], &[EMITTED], "---↵run:↵  @: 1↵---↵# Title↵@: 1");
    each(&["a.md"], &[EMITTED], "---\r@: 1\r---\r");
    each(&["a.md"], &[UNKNOWN], "---↵a: &a RELAY_SLEPT↵reason: *a↵---");
    each(&["a.md"], &[], "---↵A rule came first.↵@: gone↵---");
}

#[test]
fn a_string_in_entities_may_end_its_line() {
    for quote in ["&quot;", "&apos;", "&#34;", "&amp;#39;"] {
        each(&ANY_TEXT, &[EMITTED], &"<o>{'a': 1, '@': 'x'}</o>".replace('\'', quote));
        each(&ANY_TEXT, &[UNKNOWN], &"{'reason': 'RELAY_SLEPT'}".replace('\'', quote));
    }
}

#[test]
fn a_block_quote_does_not_make_pasted_output_an_example() {
    for (length, expected) in [(10, EXAMPLE), (3000, EMITTED)] {
        let block = format!(r#"↵```json↵{{↵ "a": "{}",↵ "@": {{}}↵}}↵```"#, "x".repeat(length));
        for mark in ["↵> ", "↵> > "] {
            each(&["a.md"], &[expected], &block.replace('↵', mark));
        }
    }
}

#[test]
fn a_bare_word_counts_if_it_is_the_retired_value() {
    let repo = Repo::new();
    let rule = "[[retired]]\nid = 'old'\nhelp = 'Drop it.'\nfield = 'api'\n";
    repo.write("a.log", "api: apps/v1\napi: apps/v0\napi: apps/v0 is gone\n");
    repo.write(CONFIG, rule).expect("check", &[]);
    repo.write(CONFIG, format!("{rule}value = 'apps/v0'\n"));
    assert_eq!(column(&repo.expect("check", &["old/emitted"]), "line"), [2]);
}
