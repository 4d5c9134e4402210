//! What must hold for any bytes at all. The property tests and the fuzz targets share these.

use std::sync::LazyLock;

use driftgate::checks::{Checker, Goal};
use driftgate::document::{Kind, Value, parse_json};
use driftgate::finding::Finding;
use driftgate::policy::Policy;
use driftgate::source::Pointer;
use serde_json::Value as Json;

static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::built_in().unwrap());
static UNFILTERED: LazyLock<Policy> =
    LazyLock::new(|| Policy::built_in().unwrap().without_prefilter());

pub fn findings(path: &str, text: &[u8]) -> Vec<Finding> {
    Checker::new(&POLICY, Goal::Offences, path.as_bytes()).check(text)
}

/// Whatever serde_json reads, the scanner reads as the same value.
pub fn scanner_agrees_with_serde(text: &[u8]) {
    let scanned = parse_json(text);
    if let Ok(expected) = serde_json::from_slice::<Json>(text) {
        assert_eq!(Vec::from_iter(scanned.unwrap().roots().map(to_json)), [expected]);
    }
}

fn to_json(value: Value) -> Json {
    let string = |value: Value| String::from_utf8(value.text().unwrap().into_owned()).unwrap();
    match value.kind() {
        Kind::Object => value.members().map(|(key, value)| (string(key), to_json(value))).collect(),
        Kind::Array => value.items().map(to_json).collect(),
        Kind::String => string(value).into(),
        Kind::Number | Kind::Boolean | Kind::Null => serde_json::from_slice(value.raw()).unwrap(),
    }
}

/// In every format: the prefilter changes no finding, and each finding is on a line of the text.
pub fn prefilter_changes_nothing(text: &[u8]) {
    let lines = text.split(|byte| *byte == b'\n').count();
    for path in ["a.json", "a.jsonl", "a.toml", "dos.toml", "a.md"] {
        let filtered = findings(path, text);
        let unfiltered = Checker::new(&UNFILTERED, Goal::Offences, path.as_bytes()).check(text);
        assert_eq!(format!("{filtered:?}"), format!("{unfiltered:?}"), "in {path}");
        for finding in filtered {
            let excerpt = finding.location.excerpt.unwrap();
            assert!(finding.location.line <= lines && excerpt.text.get(excerpt.marked).is_some());
        }
    }
}

/// A pointer's hash becomes a path, so it is hex digits and nothing else.
pub fn pointer_names_only_a_hash(text: &[u8]) {
    if let Some(pointer) = Pointer::parse(text) {
        assert!(
            pointer.sha256.len() == 64
                && pointer.sha256.chars().all(|digit| digit.is_ascii_hexdigit())
        );
    }
}
