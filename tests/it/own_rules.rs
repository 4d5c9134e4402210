//! Users' rules, which take the same way in as the built-in ones.

use std::fmt::Write;

use crate::support::{CONFIG, EMITTED, Repo, UNKNOWN, old, project};

#[test]
fn a_retired_field_gets_every_check() {
    let repo = Repo::new();
    repo.write(CONFIG, "rules = ['policy/*.toml']\n");
    repo.write(
        "policy/user.toml",
        "[[retired]]\nid = 'user'\nfield = 'app/größe'\nhelp = 'Emit size.'\n",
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
