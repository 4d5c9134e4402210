//! Signed envelopes, and edits to them.

use serde_json::{Value, json};

use crate::support::{CONFIG, EMITTED, FIELD, Repo, STRIPPED};

pub const MISMATCH: &str = "signature/mismatch";

/// Python's `json` and `hashlib` computed the hash and the length of this one.
const UNTOUCHED: &str = include_str!("../../fixtures/codes/signature/mismatch/pass/untouched.json");

/// The untouched envelope with one member set.
pub fn envelope_with(key: &str, value: Value) -> Value {
    let mut envelope: Value = serde_json::from_str(UNTOUCHED).unwrap();
    envelope[key] = value;
    envelope
}

pub fn untouched() -> Value {
    envelope_with("should_run", json!(false))
}

pub fn edited() -> Value {
    envelope_with("should_run", json!(true))
}

/// Records the envelope's length, as a producer does last.
fn measured(mut envelope: Value) -> Value {
    for _ in 0..2 {
        envelope["compaction"]["envelope_json_bytes"] = envelope.to_string().chars().count().into();
    }
    envelope
}

#[track_caller]
fn check(name: &str, content: impl ToString, codes: &[&str]) -> Vec<Value> {
    Repo::new().write(name, content.to_string()).expect("check", codes)
}

#[test]
fn layout_and_escapes_are_not_edits() {
    check("e.json", untouched(), &[]);
    let respelled = UNTOUCHED.replace('é', r"\u00E9").replace('\n', "\r\n\t");
    check("e.json", &respelled, &[]);
    // With an unsigned member changed, only the hash can clear it.
    check("e.json", respelled.replace("translate-the-menu", "menu"), &[]);
    check("e.yaml", envelope_with("seen", json!(1)), &[]);
}

#[test]
fn an_edit_is_found_wherever_the_envelope_stands() {
    let found = check("e.json", json!({"turns": [untouched(), edited()]}), &[MISMATCH]);
    assert_eq!(found[0]["pointer"], "/turns/1");
    check("e.yaml", edited(), &[MISMATCH]);
    check("e.log", format!("12:00 got {}\n", edited()), &[MISMATCH]);
    check("e.md", format!("```json\n{}\n```\n", edited()), &["docs/example"]);
}

#[test]
fn an_optional_member_is_signed_once_it_has_content() {
    check("e.json", envelope_with("work_context", json!({})), &[]);
    check("e.json", envelope_with("work_context", json!({"may": "deploy"})), &[MISMATCH]);
}

#[test]
fn the_length_clears_a_hash_that_cannot_be_computed() {
    let mut later_release = measured(envelope_with("user", json!({"note": "手\n\u{1}"})));
    check("e.json", &later_release, &[]);
    later_release["decision"] = json!("run");
    check("e.json", later_release, &[MISMATCH]);
}

#[test]
fn a_number_that_was_signed_in_another_spelling_raises_no_alarm() {
    let with_rate =
        |rate| envelope_with("user", json!("RATE")).to_string().replace("\"RATE\"", rate);
    check("e.json", with_rate("1e-05"), &[]);
    check("e.json", with_rate("0.5"), &[MISMATCH]);
}

#[test]
fn an_envelope_with_the_retired_field_has_only_that_finding() {
    let packet = json!({"schema_version": "protocol_action_packet_v0"});
    check("e.json", envelope_with("contract_capsule", json!({FIELD: packet})), &[EMITTED]);
    check("e.json", envelope_with("contract_capsule", json!({"renamed": packet})), &[EMITTED]);
}

#[test]
fn a_stripped_envelope_has_one_finding_whether_or_not_the_original_was_committed() {
    let mut envelope = measured(envelope_with("contract_capsule", json!({FIELD: {}, "a": 1})));
    let repo = Repo::new();
    repo.write("e.json", envelope.to_string()).commit();
    envelope["contract_capsule"] = json!({"a": 1});
    repo.write("e.json", envelope.to_string()).stage().expect("check --staged", &[STRIPPED]);
    check("e.json", envelope, &[MISMATCH]);
}

#[test]
fn init_accepts_an_old_mismatch_but_not_a_further_edit() {
    let repo = Repo::new();
    repo.write("e.json", edited().to_string()).commit();
    repo.run("init").succeeds();
    repo.commit();
    repo.expect("audit", &[]);
    repo.write("e.json", envelope_with("decision", json!("run")).to_string());
    repo.stage().expect("check --staged", &[MISMATCH]);
}

#[test]
fn a_rule_that_is_off_has_no_file_parsed() {
    let repo = Repo::new();
    repo.write("e.json", &UNTOUCHED[..100]).expect("check", &["input/unreadable"]);
    repo.expect("check --ignore signature", &[]);
    repo.write(CONFIG, "[severity]\nsignature = 'off'\n").expect("check", &[]);
}

#[test]
fn envelopes_nested_past_the_limit_do_not_pass() {
    let nest = |count| (1..count).fold(untouched(), |inner, _| envelope_with("previous", inner));
    check("e.json", json!([nest(8), [[nest(8)]]]), &[]);
    let found = check("e.json", nest(9), &[MISMATCH]);
    assert!(found[0]["message"].as_str().unwrap().contains("deeper than 8"));
}
