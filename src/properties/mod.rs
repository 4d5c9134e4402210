//! What must hold for any bytes at all. The property tests and the fuzz targets share these.

#![cfg_attr(not(test), expect(clippy::unwrap_used, reason = "a panic is how a property fails"))]

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use serde_json::Value as Json;

use crate::engine::{Judged, check_buffer};
use crate::input::{PointerOrEncrypted, to_hex};
use crate::policy::Policy;
use crate::syntax::{Kind, Value, json};

static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::built_in().unwrap());
static UNFILTERED: LazyLock<Policy> = LazyLock::new(|| {
    let mut policy = Policy::built_in().unwrap();
    policy.rules.turn_off_prefilter();
    policy
});

fn findings(policy: &Policy, path: &str, text: &[u8]) -> Vec<Judged> {
    check_buffer(policy, path.as_bytes(), text.to_vec().into()).unwrap()
}

/// Whatever serde_json reads, the scanner reads as the same value.
pub fn scanner_agrees_with_serde(text: &[u8]) {
    let scanned = json::parse(text);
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
        _ => serde_json::from_slice(value.raw()).unwrap(),
    }
}

/// In every format: the prefilter changes no finding, and each finding is on a line of the text.
pub fn prefilter_changes_nothing(text: &[u8]) {
    let lines = text.split(|byte| *byte == b'\n').count();
    for path in
        ["a.json", "a.jsonl", "a.toml", "dos.toml", "a.yaml", "a.md", "a.log", "a.txt", "a.py"]
    {
        let filtered = findings(&POLICY, path, text);
        let unfiltered = findings(&UNFILTERED, path, text);
        assert_eq!(format!("{filtered:?}"), format!("{unfiltered:?}"), "in {path}");
        for finding in filtered {
            assert!(finding.location.end_line() <= lines);
            assert!(
                finding
                    .location
                    .excerpt
                    .as_ref()
                    .is_none_or(|excerpt| excerpt.text.get(excerpt.marked()).is_some())
            );
        }
    }
}

/// A pointer names only an object whose hash the text spells.
pub fn pointer_names_only_a_hash(text: &[u8]) {
    if let Some(PointerOrEncrypted::Lfs(pointer)) = PointerOrEncrypted::parse(text) {
        assert!(String::from_utf8_lossy(text).to_lowercase().contains(&to_hex(&pointer.sha256)));
    }
}
