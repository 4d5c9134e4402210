//! SARIF 2.1.0, with what GitHub code scanning requires.

use std::collections::BTreeMap;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Streamed;
use crate::engine::{Judged, Outcome};
use crate::escape;
use crate::finding::Code;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub rejects a run with more, so a larger report is split into several.
const MOST_RESULTS_IN_A_RUN: usize = 25_000;
const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<'a, Results> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: Vec<Run<'a, Results>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a, Results> {
    tool: &'a Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    automation_details: Option<Json>,
    column_kind: &'a str,
    results: Results,
}

pub(super) fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let codes: BTreeMap<_, _> =
        outcome.findings.iter().map(|finding| (&finding.code.name, &*finding.code)).collect();
    let rules: Vec<_> = codes.into_values().map(rule).collect();
    let tool = json!({"driver": {"name": "driftgate", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    let findings: Vec<_> = super::with_fingerprints(&outcome.findings).collect();
    // A clean report needs its empty run, as that is what closes earlier alerts.
    let parts =
        findings.chunks(MOST_RESULTS_IN_A_RUN).chain(findings.is_empty().then_some(&[][..]));
    let runs = parts.enumerate().map(|(number, results)| Run {
        tool: &tool,
        automation_details: (number > 0)
            .then(|| json!({"id": format!("driftgate-part-{}/", number + 1)})),
        column_kind: "unicodeCodePoints",
        results: Streamed::new(
            results.iter().map(|(finding, fingerprint)| result(outcome, finding, fingerprint)),
        ),
    });
    escape::write_json(out, &Log { schema: SCHEMA, version: "2.1.0", runs: runs.collect() })
}

/// Percent-encodes a path, for use in a URI.
pub fn encode_path(path: &[u8]) -> String {
    percent_encode(path, ESCAPED_IN_URI).to_string()
}

fn rule(code: &Code) -> Json {
    json!({
        "id": code.name,
        "shortDescription": {"text": text(&code.summary)},
        "fullDescription": {"text": text(&code.detail)},
        "help": {"text": text(&code.help.words(None))},
        "defaultConfiguration": {"level": code.severity.as_str()},
    })
}

fn result(outcome: &Outcome, finding: &Judged, fingerprint: &str) -> Json {
    let location = &finding.location;
    json!({
    "ruleId": finding.code.name,
    "level": super::level(finding, ["error", "warning", "note"]),
    "message": {"text": text(&format!("{}. {}", super::headline(finding), outcome.help(finding.help())))},
    "locations": [{"physicalLocation": {
        "artifactLocation": {"uri": encode_path(&finding.path)},
        "region": {
            "startLine": location.line,
            "startColumn": location.column,
            "endLine": location.end_line(),
            "endColumn": location.end_column,
        },
    }}],
    // GitHub's upload action adds `primaryLocationLineHash`, and warns if it finds another value.
    "partialFingerprints": {"driftgate/v1": fingerprint},
    })
}

/// Keeps text from being read as SARIF's markup, in which braces mark placeholders and
/// `[text](target)` is a link.
fn text(plain: &str) -> String {
    escape::terminal(plain).replace('{', "{{").replace('}', "}}").replace("](", "] (")
}
