//! Users' rules, which take the same way in as the built-in ones.

use std::fmt::Write;

use crate::support::{CONFIG, EMITTED, Repo, UNKNOWN, UNREADABLE, column, old, project};

#[test]
fn a_retired_field_gets_every_check() {
    let repo = Repo::new();
    repo.write(CONFIG, "rules = ['policy/*.toml']\n");
    repo.write(
        "policy/user.toml",
        "[[retired]]\nid = 'user'\nfield = 'app/größe'\nhelp = 'Emit size.'\nevidence = true\n",
    );
    repo.write("schema.json", r#"{"properties": {"app/größe": {}}}"#);
    repo.write("a.json", r#"{"id": 1, "app\/gr\u00F6\u00dfe": 2}"#).commit();
    assert_eq!(repo.expect("audit", &["user/emitted"])[0]["help"], "Emit size.");
    repo.write("a.json", r#"{"id": 1}"#).stage().expect("check --staged", &["user/stripped"]);
    assert!(repo.run("rules").stdout.contains("user/stripped"));
}

#[test]
fn a_new_rule_leaves_old_records_alone() {
    let repo = Repo::new();
    repo.write("a.jsonl", "{\"uid\": 1}\n").commit();
    repo.write(CONFIG, "[[retired]]\nid = 'uid'\nfield = 'uid'\nhelp = 'Emit id.'\n");
    repo.write("a.jsonl", "{\"uid\": 1}\n{\"id\": 2}\n").stage().expect("check --staged", &[]);
}

#[test]
fn a_column_of_a_reason_table_is_a_key_in_any_case() {
    let repo = Repo::new();
    repo.write(CONFIG, "[[vocabulary]]\nid = 'kind'\nkeys = ['category']\ntokens = ['soft']\n");
    for heading in ["category", "Category"] {
        repo.write("a.md", format!("| Token | {heading} |\n|--|--|\n| A | soft |\n| B | hard |\n"));
        repo.expect("check", &["kind/unknown-token"]);
    }
}

#[test]
fn a_vocabulary_follows_its_markdown_table() {
    let table = "| Token | Meaning |\n|---|---|\n| `JOB_DONE` | It ended. |\n";
    let repo = Repo::new();
    repo.write(CONFIG, "[[vocabulary]]\nid = 'job'\nprefix = 'JOB_'\nsource = 'docs/jobs.md'\n");
    repo.write("docs/jobs.md", table).commit();
    repo.write("a.json", r#"{"reasons": ["JOB_DONE", "JOB_LOST"]}"#)
        .stage()
        .expect("check --staged", &["job/unknown-token"]);
    repo.write("docs/jobs.md", format!("{table}| JOB_LOST | It vanished. |\n"))
        .stage()
        .expect("check", &[]);
    repo.expect("check --staged", &[]);
}

#[test]
fn an_extension_opens_the_set_for_its_token_only() {
    let repo = Repo::new();
    repo.write(CONFIG, "[extend.relay.RELAY_CAPPED]\ncategory = 'OPERATOR_GATE'\nsummary = 'Capped.'\nfix = 'Wait.'\n");
    repo.write("a.json", r#"{"holds": ["RELAY_CAPPED", "RELAY_SLEPT"]}"#)
        .expect("check", &[UNKNOWN]);
    assert!(repo.run("explain RELAY_CAPPED").stdout.contains("Next step: Wait."));
    repo.refuses("explain RELAY_CAPED", "`RELAY_CAPPED`");
}

#[test]
fn a_built_in_rule_file_works_as_a_users_own() {
    let relay = std::fs::read_to_string(project("rules/relay.toml")).unwrap();
    let repo = Repo::new();
    repo.write(CONFIG, "rules = ['leg.toml']\n")
        .write("leg.toml", relay.replace("relay", "leg").replace("RELAY", "LEG"));
    repo.write("a.json", r#"{"schema": "fak.leg.baton.v1", "tombstone": {"reason": 3}}"#);
    repo.expect("check", &["leg/unknown-token"]);
}

#[test]
fn hundreds_of_rules_all_fire() {
    let mut config = String::new();
    for number in 0..150 {
        writeln!(
            config,
            "[[vocabulary]]\nid = 'v{number}'\nprefix = 'V{number}_'\ntokens = ['V{number}_OK']"
        )
        .unwrap();
    }
    let repo = Repo::new();
    repo.write(CONFIG, config).write("a.json", r#"{"last": "v149_ok"}"#).write("b.json", old(1));
    repo.expect("check", &["v149/unknown-token", EMITTED]);
}

fn retired(settings: &str) -> String {
    format!("[[retired]]\nid = 'old'\nhelp = 'Emit id.'\n{settings}\n")
}

#[test]
fn pointer_and_when_need_a_whole_document_and_value_does_not() {
    let repo = Repo::new();
    let whole = r#"12:00 {"v": 2.0, "uid": 1}"#;
    for (settings, when_cut) in [
        ("pointer = '/uid'", &[][..]),
        ("field = 'uid'\nwhen = { key = 'v', value = 2 }", &[]),
        ("field = 'uid'\nvalue = 1.0", &["old/emitted"]),
    ] {
        repo.write(CONFIG, retired(settings));
        repo.write("a.log", whole).expect("check", &["old/emitted"]);
        repo.write("a.log", &whole[..whole.len() - 1]).expect("check", when_cut);
    }
    repo.write("a.log", "{'uid': 2}").expect("check", &[]);
    repo.write(CONFIG, retired("pointer = '/uid'"));
    repo.write("a.log", r#"{"team": {"uid": 1}, "cu"#).expect("check", &[]);
}

#[test]
fn equal_content_gets_the_verdict_of_its_own_path() {
    let repo = Repo::new();
    repo.write(CONFIG, retired("field = 'uid'\npaths = ['m']"));
    for folder in ["a", "m", "z"] {
        repo.write(format!("{folder}/a.json"), r#"{"uid": 1}"#)
            .write(format!("{folder}/b.json"), "{ uid");
    }
    repo.commit();
    for command in ["check", "audit", "audit --history"] {
        assert_eq!(
            column(&repo.expect(command, &["old/emitted", UNREADABLE]), "path"),
            ["m/a.json", "m/b.json"]
        );
    }
}

#[test]
fn each_way_to_narrow_a_rule_is_loosening() {
    let schema = |flag: bool| format!("properties: {{uid: {{deprecated: {flag}}}}}");
    for (before, after) in [
        ("field = 'uid'", "field = 'uid'\npaths = ['api']"),
        ("field = 'uid'\ndeadline = 2020-01-01", "field = 'uid'\ndeadline = 2999-01-01"),
        ("field = 'uid'", "field = 'uid'\nvalue = 2"),
        ("field = 'uid'", "pointer = '/user/uid'"),
        ("source = 'api.yaml'", "source = 'api.yaml'"),
    ] {
        let repo = Repo::new();
        repo.write(CONFIG, retired(before)).write("api.yaml", schema(true)).commit();
        repo.write(CONFIG, retired(after))
            .write("api.yaml", schema(false))
            .write("a.json", r#"{"uid": 1}"#);
        let run = repo.stage().run("check --staged --format short");
        assert!(
            run.status == 1 && run.stdout.contains("error policy/loosened"),
            "{after}: {run:?}"
        );
    }
}

#[test]
fn rules_and_audit_say_what_is_in_force_and_what_has_no_effect() {
    let repo = Repo::new();
    repo.write(
        "api.yaml",
        "properties: {uid: {deprecated: true}, name: {deprecated: true, properties: {name: {}}}}",
    );
    let unused = "[[allow]]\npath = 'a'\ncode = 'old'\nreason = 'r'\nuntil = 2020-01-01";
    repo.write(
        CONFIG,
        retired(&format!("source = 'api.yaml'\npaths = ['api']\nsignatures = ['ts']\n{unused}")),
    );
    insta::assert_snapshot!(repo.run("rules").stdout);
    assert!(repo.run("explain uid").stdout.contains("What to do: Emit id."));
    assert!(repo.run("explain until").stdout.contains("waives through that day"));
    repo.write("api/a.json", "{}").commit();
    let notes = || repo.run("audit --format json").json()["notes"].as_array().unwrap().clone();
    assert!(
        notes().iter().any(|note| note.as_str().unwrap().contains("`signatures` has no effect"))
    );
    repo.write("api.yaml", "");
    assert!(notes().last().unwrap().as_str().unwrap().starts_with("api.yaml on disk"));
}

#[test]
fn a_list_matches_each_of_its_items() {
    let repo = Repo::new();
    let lists = "field = ['a', 'b']\nvalue = [1, 'x']\nwhen = { key = 'v', value = [7, 8] }";
    repo.write(CONFIG, retired(lists));
    repo.write("a.jsonl", "{\"v\":7,\"a\":1,\"b\":2}\n{\"v\":8,\"b\":\"x\"}\n{\"v\":9,\"a\":1}\n");
    assert_eq!(
        column(&repo.expect("check", &["old/emitted"; 2]), "message"),
        ["`a` with the value 1 is retired", "`b` with the value \"x\" is retired"]
    );
    repo.write("a.jsonl", r#"{"v": [7, 8], "a": [1, "x"]}"#).expect("check", &["old/emitted"]);
    for field in ["[]", "['a', ' ']", "['a', '/b']", "['a', 1]"] {
        repo.write(CONFIG, retired(&format!("field = {field}")))
            .refuses("check", "driftgate.toml:4");
    }
}

#[test]
fn findings_in_files_that_people_edit_are_counted() {
    let repo = Repo::new();
    repo.write(CONFIG, retired("field = 'links'\nhand_edited = true"));
    repo.write("a.yaml", "web:\n  image: a\n  links: [db]\n").commit();
    let edited = "web:\n  image: b\n  links: [db]\n";
    repo.write("a.yaml", edited).stage().expect("check --staged", &[]);
    repo.write("a.yaml", format!("api:\n  links: [mail]\n{edited}")).stage();
    assert_eq!(repo.expect("check --staged", &["old/emitted"])[0]["line"], 2);
}

#[test]
fn a_severity_for_stripped_turns_it_on() {
    for (severity, codes) in [("'old/stripped'", &["old/stripped"][..]), ("old", &[])] {
        let repo = Repo::new();
        let settings =
            format!("field = 'uid'\nsignatures = ['ts']\n[severity]\n{severity} = 'error'");
        repo.write(CONFIG, retired(&settings));
        repo.write("a.json", r#"{"id": 1, "uid": 2, "ts": 3}"#).commit();
        repo.write("a.json", r#"{"id": 1, "ts": 4}"#).stage().expect("check --staged", codes);
    }
}

#[test]
fn a_rule_applies_wherever_one_of_its_paths_matches() {
    let repo = Repo::new();
    repo.write(CONFIG, retired("field = 'uid'\npaths = ['a//b', './c.json', 'd/*/e', '*.jsonl']"));
    let paths = ["a/b/x.json", "c.json", "d/x/e/x.json", "x/x.jsonl"];
    for path in paths.iter().chain(&["a/bb.json", "a/c.json", "d/e/x.json"]) {
        repo.write(path, r#"{"uid": 1}"#);
    }
    assert_eq!(column(&repo.expect("check", &["old/emitted"; 4]), "path"), paths);
}
