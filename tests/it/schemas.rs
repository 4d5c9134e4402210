//! Rules whose `source` is an OpenAPI description or a JSON Schema.

use serde_json::{Map, Value, json};

use crate::support::{CONFIG, LOOSENED, Repo, column, old};

const FOUND: &str = "api/emitted";

fn rule(source: &str, more: &str) -> String {
    format!("[[retired]]\nid = 'api'\nsource = '{source}'\n{more}\n")
}

fn gated_by(schema: &str) -> Repo {
    let repo = Repo::new();
    repo.write(CONFIG, rule("api.yaml", "")).write("api.yaml", schema);
    repo
}

fn gated_by_definitions(definitions: impl IntoIterator<Item = (String, Value)>) -> Repo {
    let repo = Repo::new();
    let schema = json!({"$defs": Map::from_iter(definitions)});
    repo.write(CONFIG, rule("api.json", "")).write("api.json", schema.to_string());
    repo
}

#[track_caller]
fn finds(repo: &Repo, document: Value, pointers: &[&str]) -> Vec<Value> {
    repo.write("a.json", document.to_string());
    let findings = repo.expect("check a.json", &vec![FOUND; pointers.len()]);
    let mut found = column(&findings, "pointer");
    found.sort_by_key(Value::to_string);
    assert_eq!(found, pointers, "{document}");
    findings
}

const LIBRARY: &str = "
$defs:
  Book:
    required: [isbn]
    properties:
      isbn: {type: string}
      pages: {type: integer}
      shelf: {type: string, deprecated: true, description: Send location.}
      old_code: {deprecated: true}
  Map:
    properties: {scale: {type: number}, sheet: {type: string}, shelf: {type: string}}
  Loan:
    properties: {due: {type: string}, books: {type: array, items: {$ref: '#/$defs/Book'}}}
";

#[test]
fn the_other_members_decide_whether_a_name_is_deprecated() {
    let repo = gated_by(LIBRARY);
    let found = finds(&repo, json!({"isbn": "1", "shelf": "a"}), &["/shelf"]);
    assert_eq!(found[0]["help"], "Send location.");
    assert_eq!(found[0]["message"], "`shelf` is retired");
    finds(&repo, json!({"scale": 2.5, "shelf": "a"}), &[]);
    finds(&repo, json!({"isbn": "1", "shelf": "a", "new": 1}), &["/shelf"]);
    finds(&repo, json!({"isbn": "1", "shelf": "a", "new": 1, "pages": "many"}), &[]);
    finds(&repo, json!({"isbn": null, "shelf": "a", "new": 1, "pages": 3.0}), &["/shelf"]);
}

#[test]
fn a_parent_says_what_its_children_are() {
    let repo = gated_by(LIBRARY);
    let books = json!([{"isbn": "1"}, {"shelf": "a", "scale": 1}]);
    finds(&repo, json!({"due": "May", "books": books}), &["/books/1/shelf"]);
    finds(&repo, json!({"other": [{"isbn": "1", "shelf": "a"}]}), &[]);
    finds(&repo, json!({"other": [{"isbn": "1", "shelf": "a", "pages": 1}]}), &["/other/0/shelf"]);
}

#[test]
fn a_plain_word_needs_an_object_and_a_compound_name_does_not() {
    let repo =
        gated_by("properties: {id: {}, fax: {deprecated: true}, old_id: {deprecated: true}}");
    repo.write("a.log", "cut \"fax\": 1, \"old_id\": 2, \"cu\n");
    assert_eq!(repo.expect("check", &[FOUND])[0]["message"], "`old_id` is retired");
    repo.write("a.log", r#"got {"body": "{\"id\": 1, \"fax\": 2}"}"#).expect("check", &[FOUND]);
}

#[test]
fn in_source_code_every_name_counts_that_is_live_nowhere() {
    let repo = gated_by(
        "properties: {fax: {deprecated: true}, id: {deprecated: true}, a: {properties: {id: {}}}}",
    );
    repo.write(CONFIG, rule("api.yaml", "in_code = true"));
    repo.write("a.py", "row = {'fax': 1, 'id': 2}\n").expect("check", &["api/written"]);
}

#[test]
fn data_under_a_key_called_properties_is_found_where_the_schema_declares_it() {
    let repo =
        gated_by("properties: {id: {}, properties: {properties: {old_sku: {deprecated: true}}}}");
    finds(&repo, json!({"id": 1, "properties": {"old_sku": {}}}), &["/properties/old_sku"]);
    finds(&repo, json!({"title": "a", "type": "object", "properties": {"old_sku": {}}}), &[]);
}

#[test]
fn a_forbidden_member_rules_a_schema_out() {
    let members = "a: {}, b: {}, fax: {deprecated: true}";
    for schema in [
        format!("{{properties: {{{members}}}, additionalProperties: false}}"),
        format!("{{allOf: [properties: {{{members}}}], unevaluatedProperties: false}}"),
        format!("{{properties: {{{members}, x: false}}}}"),
        format!("{{properties: {{{members}}}, patternProperties: {{'^\\w$': false}}}}"),
    ] {
        let repo = gated_by(&schema);
        finds(&repo, json!({"a": 1, "b": 1, "fax": 1}), &["/fax"]);
        finds(&repo, json!({"a": 1, "b": 1, "fax": 1, "x": 1}), &[]);
    }
}

#[test]
fn a_deprecated_branch_counts_only_for_a_value_that_takes_it() {
    let repo = gated_by(
        "properties:
           mode: {oneOf: [{const: fast}, {const: turbo, deprecated: true}]}
           auth: {oneOf: [{properties: {token: {}}}, {properties: {password: {}}, deprecated: true}]}",
    );
    finds(&repo, json!({"mode": "turbo", "auth": {"password": "a"}}), &["/auth", "/mode"]);
    finds(&repo, json!({"mode": "fast", "auth": {"token": "a"}}), &[]);
}

#[test]
fn a_subtype_has_the_members_of_the_union_that_it_extends() {
    let repo = gated_by(
        "$defs:
           Pet: {properties: {tag: {deprecated: true}}, oneOf: [$ref: '#/$defs/Cat', $ref: '#/$defs/Dog']}
           Cat: {allOf: [$ref: '#/$defs/Pet', properties: {lives: {}, name: {deprecated: true}}]}
           Dog: {allOf: [$ref: '#/$defs/Pet', properties: {tricks: {}, name: {}}]}
           Home: {properties: {cat: {$ref: '#/$defs/Cat'}}}",
    );
    finds(&repo, json!({"cat": {"tag": 1, "name": "a"}}), &["/cat/name", "/cat/tag"]);
    finds(&repo, json!({"tricks": 1, "name": "a"}), &[]);
}

#[test]
fn a_condition_declares_members_and_makes_no_name_live() {
    let repo = gated_by(
        "properties: {kind: {}, old_id: {deprecated: true}, spec: {type: object}}
if: {properties: {old_id: {const: 1}}}
not: {properties: {old_id: {const: 2}}}
then: {properties: {old_id: {minimum: 1}, fax: {deprecated: true}, spec: {properties: {size: {deprecated: true}}}}}",
    );
    finds(&repo, json!({"x": {"old_id": 1}}), &["/x/old_id"]);
    finds(&repo, json!({"kind": 1, "fax": 1, "spec": {"size": 1}}), &["/fax", "/spec/size"]);
}

#[test]
fn examples_hold_no_schemas_and_a_default_response_does() {
    let repo = gated_by(
        "responses:
           default:
             schema:
               properties: {example: {deprecated: true}}
               example: {properties: {old_id: {deprecated: true}}}",
    );
    finds(&repo, json!([{"example": 1}, {"old_id": 1}]), &["/0/example"]);
}

#[test]
fn a_pointer_takes_every_document_for_one_schema() {
    let repo = gated_by(LIBRARY);
    repo.write(CONFIG, rule("api.yaml#/%24defs/Book", ""));
    finds(&repo, json!([{"shelf": "a", "scale": 1, "sheet": "b"}]), &["/0/shelf"]);
    finds(&repo, json!({"other": {"isbn": "1", "shelf": "a", "pages": 1}}), &[]);
    repo.write(CONFIG, rule("api.yaml#/$defs/Map", ""));
    finds(&repo, json!({"isbn": "1", "shelf": "a", "old_code": 1}), &[]);
    repo.write(CONFIG, rule("api.yaml#/$defs/Atlas", "")).refuses("check", "driftgate.toml:3");
}

#[test]
fn references_are_followed_by_path_id_and_anchor() {
    let repo = gated_by(
        "$id: https://example.com/v1/api.yaml
properties:
  a: {$ref: 'parts/a b.yaml#/A'}
  b: {$ref: 'https://example.com/v1/parts/a%20b.yaml#old'}
  c: {$ref: 'https://example.com/v1/api.yaml#/$defs/Old'}
  d: {$ref: 'urn:bundled'}
$defs:
  Old: {deprecated: true}
  Bundled: {$ref: '#/$defs/Inner', $defs: {Inner: {deprecated: true}}, $id: 'urn:bundled'}",
    );
    let parts = "A: {$ref: '../api.yaml#/$defs/Old'}\n$defs: {B: {$anchor: old, deprecated: true}}";
    repo.write("parts/a b.yaml", parts);
    finds(&repo, json!({"a": 1, "b": 1, "c": 1, "d": 1}), &["/a", "/b", "/c", "/d"]);
}

#[test]
fn a_file_that_the_schema_refers_to_is_part_of_the_rule() {
    let repo = gated_by("openapi: 3.1.0\npaths: {/users: {$ref: paths/users.yaml}}");
    let users = "get: {schema: {properties: {old_id: {deprecated: true}}, example: {old_id: 1}}}";
    repo.write("paths/users.yaml", users).commit();
    repo.expect("audit", &[]);
    repo.write("a.json", r#"{"old_id": 1}"#).stage().expect("check --staged", &[FOUND]);
    repo.git("rm -q paths/users.yaml");
    repo.expect("check --staged", &[LOOSENED]);
    repo.write("paths/users.yaml", "a: 1\nb: [").refuses("check", "paths/users.yaml:");
}

#[test]
fn rules_and_audit_say_what_is_not_enforced() {
    let repo = gated_by(
        "openapi: 3.1.0
paths:
  /a:
    get: {deprecated: true, parameters: [{in: query, deprecated: true}, {in: path}]}
    put: {deprecated: true, schema: {allOf: [$ref: 'https://example.com/a.json', $ref: '#/gone']}}",
    );
    let said = Vec::from_iter(repo.run("rules").stdout.split_whitespace()).join(" ");
    assert!(said.contains("not enforced: 2 operations and 1 parameter."), "{said}");
    assert!(said.contains("Not followed: 2 references, `#/gone`, `https:"), "{said}");
    repo.commit();
    let notes = repo.run("audit --format json").json()["notes"].to_string();
    assert!(notes.contains("no deprecated property") && notes.contains("`#/gone`"), "{notes}");
    assert!(!notes.contains("example.com"), "{notes}");
}

#[test]
fn the_hook_reads_the_schema_only_for_a_change_that_needs_it() {
    let repo = gated_by("broken: [");
    repo.write(CONFIG, rule("api.yaml", "paths = ['data']")).commit();
    repo.write("other/a.json", "{}").write("data/a.py", "").write("data/a.png", "");
    repo.stage().expect("check --staged", &[]);
    for needing in ["data/a.json", "api.yaml", CONFIG] {
        repo.sh(&format!("echo >> {needing}")).succeeds();
        repo.stage().refuses("check --staged", "does not parse");
        repo.commit();
    }
}

#[test]
fn a_ref_that_needs_no_schema_does_not_blind_the_rest_of_its_push() {
    let repo = gated_by(LIBRARY);
    repo.write(CONFIG, rule("api.yaml", "paths = ['data']"));
    repo.write("data/a.json", r#"{"old_code": 1}"#).write("a.json", old(1)).commit();
    repo.run("accept").succeeds();
    repo.commit();
    repo.clone_to("server", "--bare").run("install").succeeds();
    for (branch, original) in [("first", "a.json"), ("second", "data/a.json")] {
        repo.git(&format!("checkout -qb {branch} main && cp {original} {original}.copy.json"));
        repo.commit();
    }
    assert!(repo.sh("git push ../server first second").transcript().contains(FOUND));
}

#[test]
fn yaml_aliases_are_followed_up_to_their_limit() {
    let repo = gated_by(
        "x-old: &old {deprecated: true}
x-common: &common {fax: *old}
properties: {<<: *common, telex: {<<: *old, type: string}}",
    );
    finds(&repo, json!({"fax": 1, "telex": "a"}), &["/fax", "/telex"]);

    let nested = |level: u32| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
    let aliases = String::from_iter((1..600).map(nested));
    let schema = format!("a0: &a0 [1]\n{aliases}properties: {{fax: {{deprecated: true}}}}");
    repo.write("api.yaml", schema).refuses("check a.json", "alias");
}

#[test]
fn a_record_that_keeps_its_deprecated_member_is_not_stripped() {
    let repo = gated_by(LIBRARY);
    repo.write(CONFIG, rule("api.yaml", "evidence = true"));
    repo.write("a.json", r#"{"isbn": "1", "shelf": "a"}"#);
    repo.write("b.json", r#"{"isbn": "2", "old_code": 1}"#).commit();
    repo.write("a.json", r#"{"isbn": "1", "shelf": "a", "pages": 9}"#);
    repo.write("b.json", r#"{"isbn": "2"}"#);
    repo.stage().expect("check --staged", &[FOUND, "api/stripped"]);
}

fn link(number: usize) -> Value {
    json!({"$ref": format!("#/$defs/d{number}")})
}

/// The definitions `d0` to `d{length}`, each made from the reference to the next. The last one has
/// a deprecated member.
fn chain(length: usize, definition: impl Fn(usize, Value) -> Value) -> Repo {
    let last = json!({"properties": {"fax": {"deprecated": true}}});
    let links =
        (0..length).map(|number| (format!("d{number}"), definition(number, link(number + 1))));
    let ends =
        [(format!("d{length}"), last), ("top".into(), json!({"properties": {"at": link(0)}}))];
    gated_by_definitions(links.chain(ends))
}

#[test]
fn long_chains_and_doubling_choices_are_followed_to_the_end() {
    let with_member =
        |number, next| json!({"allOf": [next], "properties": {format!("m{number}"): {}}});
    for repo in [
        chain(20_000, |_, next| next),
        chain(200, with_member),
        chain(100, |_, next| json!({"allOf": [next, next]})),
        chain(24, |number, next| json!({"oneOf": [next, with_member(number, next.clone())]})),
    ] {
        finds(&repo, json!({"at": {"fax": 1}}), &["/at/fax"]);
    }
}

#[test]
fn a_product_of_choices_keeps_the_members_of_every_branch() {
    let choice = |number| {
        let branch = |name: &str| json!({"properties": {format!("{name}{number}"): {"deprecated": name == "old"}}});
        json!({"oneOf": [branch("old"), branch("new")]})
    };
    let repo =
        gated_by_definitions([("a".into(), json!({"allOf": Vec::from_iter((0..40).map(choice))}))]);
    finds(&repo, json!({"old0": 1, "new20": 1, "old39": 1}), &["/old0", "/old39"]);
}

#[test]
fn cycles_of_references_end() {
    let repo = gated_by(
        "properties: {a: {$ref: '#/$defs/A'}, b: {$ref: '#/$defs/C'}}
$defs:
  A: {$ref: '#/$defs/B'}
  B: {$ref: '#/$defs/A'}
  C: {allOf: [$ref: '#/$defs/D'], properties: {next: {$ref: '#/$defs/C'}}}
  D: {allOf: [$ref: '#/$defs/C'], properties: {next: {$ref: '#/$defs/D'}, fax: {deprecated: true}}}",
    );
    finds(&repo, json!({"a": 1, "b": {"next": {"next": {"fax": 1}}}}), &["/b/next/next/fax"]);
}

#[test]
fn a_schema_past_the_limit_is_refused() {
    let values = Vec::from_iter(0..20_000);
    let wide = ("d0".to_owned(), json!({"enum": values}));
    let user = |number| (format!("u{number}"), json!({"allOf": [link(0), {"const": number}]}));
    gated_by_definitions((0..1_100).map(user).chain([wide])).refuses("check", "steps");
}
