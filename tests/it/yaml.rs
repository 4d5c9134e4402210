//! YAML: templates, aliases, tags, and documents that do not parse.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::compression::compress;
use crate::support::{CONFIG, EMITTED, FIELD, Repo, UNKNOWN, UNREADABLE, column, fresh, old};
use crate::text::each;

const FOUND: &str = "old/emitted";

fn with_rule(settings: &str) -> Repo {
    let repo = Repo::new();
    repo.write(CONFIG, format!("[[retired]]\nid = 'old'\nhelp = 'Drop it.'\n{settings}\n"));
    repo
}

#[test]
fn an_error_hides_nothing() {
    let keys = r#"
        runs: [↵{id: 1, @: 2}↵]
        note: "one↵two"↵@ : 2
        run: {a: 1, @: x y, b: [
        a: 1↵  @: 2
        @: *missing
        12:00 {"@": 1, "a": 2}
        run: {↵id: 1, @: 2,
        {{ if .a }}↵run: { {{ if .b }}@: 1{{ end }} }↵{{ end }}
        a: b: c↵{"note": "\ud83d",↵ "@": 1}
        # {{↵@: 1↵# }}↵a: [
    "#;
    each(&["a.yaml"], &[EMITTED], keys);
    each(&["a.yaml"], &[EMITTED], "{{ if .a }}\ra: 1\rb:\r  @: 1\r{{ end }}");
    let unsettled = "
        run: {@, a: [
        a: &a RELAY_SLEPT↵b: {reason: *a, c: [
    ";
    each(&["a.yaml"], &[UNREADABLE], unsettled);
    let clean = "
        note: @ is gone↵a: [↵  # @: 1
        a: &a↵  reason: RELAY_ARMED↵  b: [↵]↵c:↵  <<: *a
        reason: RELAY_ARMED↵glob: *.txt
        properties:↵  @:↵    type: object↵a: [
    ";
    each(&["a.yaml"], &[], clean);
}

#[test]
fn an_action_is_never_a_token() {
    let cases = r#"
        reason: "RELAY_{{ .Values.why }}"
        reason: RELAY_{{ .Values.why }}↵{{- end }}
        {{ $a := "RELAY_X" }}↵{{/*↵@: 1↵*/}}
        schema: fak.relay.baton.v1↵tombstone:↵  reason: {{ .Values.why }}
        schema: fak.relay.baton.v1↵tombstone:↵  {{- toYaml .Values.end | nindent 2 }}
    "#;
    each(&["a.yaml"], &[], cases);
    each(&["a.yaml"], &[UNKNOWN], "{% if a %}↵reason: RELAY_SLEPT↵{% endif %}");
}

#[test]
fn conditions_hold_within_each_document_of_a_template() {
    let repo = with_rule("pointer = '/spec/backend'\nwhen = { key = 'kind', value = 'Ingress' }");
    let document = |kind: &str, end: &str| {
        format!("---\n{{{{- if .on }}}}\nkind: {kind}\nspec:\n  backend: {{{{ .name }}}}\n{end}\n")
    };
    let stream = [("Route", "{{- end }}"), ("Ingress", "{{- end }}"), ("Ingress", "]")];
    repo.write("a.yaml", stream.map(|(kind, end)| document(kind, end)).concat());
    assert_eq!(column(&repo.expect("check", &[FOUND; 2]), "line"), [11, 17]);
}

#[test]
fn a_key_of_a_template_belongs_to_its_mapping() {
    let chart = |image: u32, name: &str| {
        format!("{{{{ if .on }}}}\nimage: {image}\nrun:\n  name: {{{{ .{name} }}}}\n  {FIELD}: 1\n")
    };
    let repo = Repo::new();
    repo.write("a.yaml", chart(1, "a")).commit();
    repo.write("a.yaml", chart(2, "a")).stage().expect("check --staged", &[]);
    repo.write("a.yaml", chart(1, "b")).stage().expect("check --staged", &[EMITTED]);
}

#[test]
fn conditions_see_through_aliases_and_a_key_is_reported_once() {
    let repo = with_rule("pointer = '/orders/*/total'\nwhen = { key = 'v', value = 2 }");
    for (orders, expected) in [
        ("[{<<: *a, v: 2}, {<<: [*b, *a]}]", &[FOUND][..]),
        ("[*a]\nv: !!int '2'", &[FOUND]),
        ("[{<<: [*a, *b], v: 1}, *a]", &[]),
    ] {
        repo.write("a.yaml", format!("a: &a {{total: 3}}\nb: &b {{v: 2}}\norders: {orders}\n"));
        assert!(repo.expect("check", expected).iter().all(|finding| finding["line"] == 1));
    }
    each(&["a.yaml"], &[UNKNOWN], "a: &a [RELAY_SLEPT]↵reasons: *a↵old_reasons: [*a]");
    each(&["a.yaml"], &[UNKNOWN], "a: [1, # &b↵  &a RELAY_SLEPT]↵b: [↵reason: *a");
    each(&["a.yaml"], &[EMITTED], r#"a: &a '{"@": 1}'↵b: *a"#);
}

#[test]
fn aliases_past_the_limit_are_refused() {
    let repo = Repo::new();
    for (level, expected) in [("[*@, *@, *@]", &[][..]), ("{a: *@, b: *@}", &[UNREADABLE])] {
        let line = |n: u32| format!("k{n}: &{n} {}\n", level.replace('@', &(n - 1).to_string()));
        repo.write(
            "a.yaml",
            format!("k0: &0 [RELAY_ARMED]\n{}", String::from_iter((1..40).map(line))),
        );
        repo.expect("check", expected);
    }
}

#[test]
fn a_binary_scalar_is_read_as_a_file_is() {
    let repo = Repo::new();
    for (bytes, expected) in [
        (old(1).into_bytes(), &[EMITTED][..]),
        (compress("gz", (old(1) + &old(2)).as_bytes()), &[EMITTED; 2]),
        (compress("gz", fresh(1).as_bytes()), &[]),
        (compress("gz", fresh(1).as_bytes())[..14].to_vec(), &[UNREADABLE]),
        (b"\x89PNG\0".to_vec(), &[]),
    ] {
        repo.write("a.yaml", format!("body: !!binary |\n  {}\n", STANDARD.encode(bytes)));
        repo.expect("check", expected);
    }
}

#[test]
fn a_key_and_its_marked_value_give_one_finding() {
    let once = r#"
        v: &v {schema_version: @_v0}↵@: *v
        v: &v {schema_version: @_v0}↵@: {<<: *v}
        @: &v {schema_version: @_v0}↵w: *v
        v: &v {schema_version: @_v0}↵w: *v
        @: '{"schema_version": "@_v0"}'
        @: {a: ['{"b": "{\"schema_version\": \"@_v0\"}"}']}
        v: '{"schema_version": "@_v0"}'
    "#;
    each(&["a.yaml"], &[EMITTED], once);
    each(&["a.json", "a.log"], &[EMITTED], r#"{"@": "{\"schema_version\": \"@_v0\"}"}"#);
    each(&["a.yaml"], &[EMITTED; 2], "a: &a 1↵@: *a↵v: {schema_version: @_v0}");
}

#[test]
fn an_action_among_the_keys_may_print_the_missing_one() {
    let may_be_printed = r#"
        schema: fak.relay.baton.v1↵{{- include "tombstone" . }}
        {{ include "tombstone" . }}↵schema: fak.relay.baton.v1
        a:↵  schema: fak.relay.baton.v1↵{{ include "tombstone" . | indent 2 }}↵b: 1
    "#;
    each(&["a.yaml"], &[], may_be_printed);
    let still_wrong = r#"
        {{ if .a }}↵schema: fak.relay.baton.v1↵{{ end }}
        schema: fak.relay.baton.v1↵labels:↵  {{- include "labels" . | nindent 2 }}
        a:↵  schema: fak.relay.baton.v1↵b:↵  {{ include "b" . }}
        schema: fak.relay.baton.v1↵{{ include "a" . }}↵tombstone: {reason: tired}
    "#;
    each(&["a.yaml"], &[UNKNOWN], still_wrong);
}
