//! Closed sets of tokens, and how they grow.

use serde_json::{Value, json};

use crate::support::{CONFIG, LOOSENED, Repo, UNKNOWN, column};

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
    let slot = "{ when = { key = 'kind', value = ['run', 'plan'] }, path = ['jobs', '*', 'end'] }";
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

fn dos_row(token: &str, rest: &str) -> String {
    format!("[reasons.{token}]\nsummary = 's'\nfix = 'f'\n{rest}\n")
}

#[test]
fn an_extension_from_a_table_adds_members_and_changes_nothing_else() {
    let repo = Repo::new();
    repo.write(CONFIG, format!("[extend.relay]\nsource = 'dos.toml'\n{}", extension("RELAY_OWN")));
    let rows = dos_row("RELAY_PAUSED", "category = 'OPERATOR_GATE'")
        + &dos_row("RELAY_WARNED", "category = 'UNCLASSIFIED'\nrefusal = false")
        + &dos_row("TOO_LATE", "category = 'MISROUTE'");
    repo.write("dos.toml", &rows);
    let known = ["RELAY_PAUSED", "RELAY_WARNED", "RELAY_OWN", "RELAY_ARMED"];
    repo.write("a.jsonl", known.map(baton).join("\n")).expect("check", &[]);
    assert!(repo.run("explain RELAY_WARNED").stdout.contains("Category: advisory"));
    assert!(repo.run("rules").stdout.contains("`dos.toml`."));

    repo.write("dos.toml", rows + &dos_row("RELAY_GOAL_DONE", "category = 'STALE_CLAIM'"));
    repo.write("a.jsonl", baton("TOO_LATE")).expect("check", &[UNKNOWN, "relay/wrong-category"]);
    repo.write(CONFIG, "[extend.relay]\nsuorce = 'dos.toml'").refuses("check", "neither `source`");
}

#[test]
fn a_schema_gives_the_values_that_it_allows() {
    let repo = Repo::new();
    let with_schema = |schema: Value| {
        let definitions = json!({"a size": schema, "all": {"enum": ["S", "M", "L"]}, "two": {"enum": ["S", "M"]}});
        repo.write("shirt.json", json!({"$defs": definitions}).to_string())
    };
    let source = "source = 'shirt.json#/$defs/a%20size'";
    repo.write(CONFIG, format!("[[vocabulary]]\nid = 'size'\nkeys = ['size']\n{source}"));
    repo.write("a.json", r#"{"size": ["S", "M", "L", "type"]}"#);
    for schema in [
        json!({"type": ["string", "null"], "enum": ["S", "M", null]}),
        json!({"oneOf": [{"const": "S"}, {"const": "M"}, {"type": "null"}]}),
        json!({"type": "array", "items": {"$ref": "#/$defs/two"}}),
        json!({"allOf": [{"$ref": "#/$defs/all"}, {"enum": ["S", "M"]}]}),
        json!({"anyOf": [{"$ref": "#/$defs/a%20size"}, {"$ref": "#/$defs/two"}]}),
    ] {
        let found = with_schema(schema).expect("check a.json", &["size/unknown-token"; 2]);
        assert_eq!(column(&found, "pointer"), ["/size/2", "/size/3"]);
    }
    with_schema(json!({"S": {}, "M": {}, "L": {}, "type": {}})).expect("check a.json", &[]);
    with_schema(json!({"type": "string"})).refuses("check", "has no `enum`");
    with_schema(json!({"$ref": "other.json#/$defs/two"}))
        .refuses("check", "`other.json#/$defs/two`");
}

#[test]
fn a_misspelling_must_be_declared_before_it_is_used() {
    let from_table = "[extend.relay]\nsource = 'dos.toml'\n".to_owned();
    let replaced =
        "[[vocabulary]]\nid = 'relay'\nprefix = 'RELAY_'\ntokens = ['RELAY_ARMD']".to_owned();
    for (config, place) in [
        (extension("RELAY_ARMD"), "driftgate.toml:1"),
        (from_table, "dos.toml:1"),
        (replaced, "driftgate.toml:4"),
    ] {
        let repo = Repo::new();
        repo.commit();
        if config.contains("dos.toml") {
            repo.write("dos.toml", dos_row("RELAY_ARMD", "category = 'TRUE_DRAIN'"));
        }
        repo.write(CONFIG, config).stage().expect("check --staged", &[]);
        repo.write("b.json", baton("RELAY_ARMD")).stage();
        let found = repo.expect("check --staged", &[LOOSENED]);
        assert!(found[0]["message"].as_str().unwrap().ends_with(place), "{found:?}");
        repo.git("reset -q b.json && git commit -qm declare");
        repo.stage().expect("check --staged", &[]);
    }
}

#[test]
fn a_project_may_grow_and_regroup_its_own_vocabulary_but_not_drop_a_category() {
    let row = |category| {
        format!("{{ token = 'JOB_1', category = '{category}', summary = 's', fix = 'f' }}")
    };
    let config =
        |tokens: &str| format!("[[vocabulary]]\nid = 'job'\nprefix = 'JOB_'\ntokens = [{tokens}]");
    let repo = Repo::new();
    repo.write(CONFIG, config(&row("good"))).commit();
    repo.write("a.toml", format!("reason = 'JOB_2'\nrow = {}", row("bad")));
    repo.write(CONFIG, config(&(row("bad") + ", 'JOB_2'"))).stage().expect("check --staged", &[]);
    repo.write(CONFIG, config("'JOB_1', 'JOB_2'")).stage().expect("check --staged", &[LOOSENED]);
}

#[test]
fn replacing_a_built_in_vocabulary_cannot_hide_its_findings() {
    let repo = Repo::new();
    repo.commit();
    let row = "{ token = 'RELAY_ARMED', category = 'TRUE_DRAIN', summary = 's', fix = 'f' }";
    repo.write(
        CONFIG,
        format!("[[vocabulary]]\nid = 'relay'\nprefix = 'RELAY_'\ntokens = [{row}]"),
    );
    repo.write("a.toml", format!("row = {row}")).write("b.json", baton("out of context"));
    repo.stage().expect("check --staged", &[LOOSENED, LOOSENED]);
}

#[test]
fn each_baton_that_merges_its_schema_needs_its_own_tombstone() {
    let batons = "- &first {schema: fak.relay.baton.v1, leg: 1}\n- {<<: *first, leg: 2}\n\
                  - {<<: *first, tombstone: {reason: RELAY_ARMED}}\n";
    let found = Repo::new().write("b.yaml", batons).expect("check", &[UNKNOWN, UNKNOWN]);
    assert_eq!(column(&found, "pointer"), ["/0", "/1"]);
}

#[test]
fn a_source_follows_aliases_up_to_their_limit() {
    let repo = Repo::new();
    let rule = "[[vocabulary]]\nid = 'size'\nkeys = ['size']\nsource = 's.yaml#/sizes'";
    repo.write(CONFIG, rule).write("a.json", r#"{"size": ["S", "XL"]}"#);
    let sizes = "all: &all [S, M]\nsizes: {enum: *all}\n";
    let found = repo.write("s.yaml", sizes).expect("check a.json", &["size/unknown-token"]);
    assert_eq!(found[0]["pointer"], "/size/1");
    let chain = (1..=510).map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1));
    let too_deep = "sizes: {type: array, items: {items: {enum: *a510}}}";
    repo.write("s.yaml", format!("a0: &a0 []\n{}{too_deep}", String::from_iter(chain)));
    repo.refuses("check a.json", "alias");
}

#[test]
fn an_extension_cannot_declare_prose_even_with_no_prefix() {
    let repo = Repo::new();
    let own = "[[vocabulary]]\nid = 'state'\nkeys = ['state']\ntokens = ['in progress']\n";
    repo.write(CONFIG, own).write("a.json", r#"{"state": "in progress"}"#).expect("check", &[]);
    let extended = |token| own.to_owned() + &extension(token).replace("relay", "state");
    repo.write(CONFIG, extended("done")).expect("check", &[]);
    repo.write(CONFIG, extended("gave up")).refuses("check", "has white space");
}

#[test]
fn a_schemas_reference_to_another_file_is_followed() {
    let repo = Repo::new();
    repo.write(CONFIG, "[[vocabulary]]\nid = 'size'\nkeys = ['size']\nsource = 'api/size.json'");
    repo.write("api/size.json", r#"{"$ref": "../parts/sizes.yaml"}"#);
    let sizes = |list: &str| {
        let branches = "anyOf: [{$ref: '#/$defs/all'}, {$ref: ../api/size.json}]";
        format!("{branches}\n$defs: {{all: {{enum: [{list}]}}}}\n")
    };
    repo.write("parts/sizes.yaml", sizes("S, M")).commit();
    repo.write("a.json", r#"{"size": ["S", "M", "L"]}"#).stage();
    assert_eq!(repo.expect("check --staged", &["size/unknown-token"])[0]["pointer"], "/size/2");
    repo.write("parts/sizes.yaml", sizes("S, M, L")).expect("check", &[]);
    repo.git("rm -qf a.json parts/sizes.yaml");
    repo.refuses("check --staged", "`../parts/sizes.yaml`");
}
