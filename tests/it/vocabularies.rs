//! Closed sets of tokens, and how they grow.

use serde_json::{Value, json};

use crate::support::{CONFIG, Repo, UNKNOWN, column};

fn baton(reason: &str) -> String {
    json!({"schema": "fak.relay.baton.v1", "tombstone": {"reason": reason}}).to_string()
}

fn extension(token: &str) -> String {
    format!("[extend.relay.'{token}']\ncategory = 'TRUE_DRAIN'\nsummary = 's'\nfix = 'f'\n")
}

fn help(finding: &Value) -> &str {
    finding["help"].as_str().unwrap()
}

#[test]
fn the_help_names_a_member_only_where_that_one_was_meant() {
    let repo = Repo::new();
    let help_for = |reason| {
        help(&repo.write("b.json", baton(reason)).expect("check", &[UNKNOWN])[0]).to_owned()
    };
    for slip in ["RELAY_ROTATD", "relay_rotated", "RELAY_ROTATED    "] {
        assert!(help_for(slip).starts_with("The nearest member is `RELAY_ROTATED`"), "{slip}");
    }
    assert!(help_for("RELAY_ROTATED: all good").starts_with("Write `RELAY_ROTATED` alone"));
    for other in ["out of context", "RELAY_NAPPING", "RELAY_ROTATED_NEVER", ""] {
        assert!(!help_for(other).contains("RELAY_"), "{other}");
    }
}

#[test]
fn neither_spaces_nor_camel_case_hide_a_token() {
    let repo = Repo::new();
    for record in [
        json!({"exitReason": "RELAY_BORED"}),
        json!({"reason": "\t RELAY_BORED"}),
        json!({"reason": "\u{a0}RELAY_BORED"}),
        json!({"reason": "    RELAY_ARMED"}),
        json!({"last": "    RELAY_ARMD    "}),
        json!({"reasons": {" RELAY_BORED": 1}}),
    ] {
        repo.write("a.json", record.to_string()).expect("check a.json", &[UNKNOWN]);
    }
    repo.write("a.py", "reason = ' RELAY_BORED'\n").expect("check a.py", &[UNKNOWN]);
    let other = json!({"line": "    RELAY_ARMED", "treason": "RELAY_URL", "reason": " relay_down"});
    repo.write("a.json", other.to_string()).expect("check a.json", &[]);
}

#[test]
fn prose_cannot_be_declared_as_a_token() {
    let repo = Repo::new();
    repo.write(CONFIG, extension("RELAY_ gave up")).refuses("check", "has white space");
    let vocabulary = "[[vocabulary]]\nid = 'job'\nkeys = ['state']\ntokens = ['JOB_ gave up']\n";
    repo.write(CONFIG, format!("{vocabulary}prefix = 'JOB_'")).refuses("check", "has white space");
    repo.write(CONFIG, vocabulary).expect("check", &[]);
}

#[test]
fn in_files_that_people_edit_only_one_more_unknown_token_is_new() {
    let repo = Repo::new();
    let rule = "[[vocabulary]]\nid = 'tier'\nkeys = ['tier']\ntokens = ['web']\nhand_edited = true";
    repo.write(CONFIG, rule).write("a.yaml", "tier: legacy\nreplicas: 1\n").commit();
    repo.write("a.yaml", "tier: legacy\nreplicas: 2\n").stage().expect("check --staged", &[]);
    repo.write("b.yaml", "tier: legacy\n").stage();
    assert_eq!(repo.expect("check --staged", &["tier/unknown-token"])[0]["path"], "b.yaml");
}

#[test]
fn a_baton_needs_its_tombstone() {
    let repo = Repo::new();
    let schema = r#""schema": "fak.relay.baton.v1""#;
    repo.write("b.json", format!(r#"{{{schema}, "tombstone": null}}"#)).expect("check", &[UNKNOWN]);
    repo.write("b.json", format!(r#"{{{schema}, "holds": ["RELAY_BORED"]}}"#));
    assert_eq!(column(&repo.expect("check", &[UNKNOWN, UNKNOWN]), "pointer"), ["", "/holds/0"]);
    repo.write("cut.log", format!("{{{schema}, \"leg\": 3, \"tomb")).expect("check cut.log", &[]);
}

#[test]
fn a_star_in_a_slot_reaches_each_item_and_each_member() {
    let repo = Repo::new();
    let slot = "{ when = { key = 'kind', value = 'plan' }, path = ['jobs', '*', 'end'] }";
    repo.write(CONFIG, format!("[[vocabulary]]\nid = 'job'\ntokens = ['done']\nslots = [{slot}]"));
    for (jobs, pointers) in [
        (json!([{"end": "done"}, {"end": 1}, {}]), &["/jobs/1/end", "/jobs/2"][..]),
        (json!({"a/b": {"end": "soon"}, "c": {"end": "done"}}), &["/jobs/a~1b/end"]),
        (json!("none"), &["/jobs"]),
        (json!([]), &[]),
        (json!(null), &[]),
    ] {
        repo.write("a.json", json!({"kind": "plan", "jobs": jobs}).to_string());
        let found = repo.expect("check", &vec!["job/unknown-token"; pointers.len()]);
        assert_eq!(column(&found, "pointer"), pointers);
    }
}
