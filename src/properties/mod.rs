//! What must hold for any bytes at all. The property tests and the fuzz targets share these.

#![cfg_attr(not(test), expect(clippy::unwrap_used, reason = "a panic is how a property fails"))]

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use bstr::BString;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::engine::{Judged, check_buffer};
use crate::error::Result;
pub use crate::git::packs_and_deltas_are_read_safely;
use crate::input::{LfsPointer, PointerOrEncrypted, to_hex};
use crate::policy::{Baseline, Overrides, Policy};
use crate::settings::{CONFIG_NAME, Files};
use crate::syntax::{Kind, Value, json};

/// One rule of each shape that a user can write, on words that the generated documents have.
const OWN_RULES: &str = include_str!("../../fixtures/properties/driftgate.toml");
const OWN_SCHEMA: &[u8] = include_bytes!("../../fixtures/properties/schema.yaml");

/// The built-in rules, and those with a user's own.
static POLICIES: LazyLock<[Policy; 2]> = LazyLock::new(policies);
static UNFILTERED: LazyLock<[Policy; 2]> = LazyLock::new(|| {
    let mut policies = policies();
    policies.iter_mut().for_each(|policy| policy.rules.turn_off_prefilter());
    policies
});

fn policies() -> [Policy; 2] {
    [Policy::built_in(), own_policy(OWN_SCHEMA)].map(Result::unwrap)
}

fn own_policy(schema: &[u8]) -> Result<Policy> {
    struct Project<'a>(&'a [u8]);

    impl Files for Project<'_> {
        fn read(&self, path: &[u8]) -> Result<Option<Vec<u8>>> {
            let is_config = path == CONFIG_NAME.as_bytes();
            let schema = (path == b"schema.yaml").then(|| self.0.into());
            Ok(is_config.then(|| OWN_RULES.into()).or(schema))
        }

        fn list(&self, _: &[u8]) -> Result<Vec<BString>> {
            Ok(Vec::new())
        }
    }

    Policy::read(&Project(schema), &Overrides::default())
}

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
    let data = [
        "a.json", "a.jsonl", "a.toml", "dos.toml", "a.yaml", "a.md", "a.rst", "a.log", "a.txt", "a",
    ];
    let paths = data.into_iter().chain(["a.py", "a.vue", "a.ipynb"]);
    for (path, rules) in paths.flat_map(|path| [(path, 0), (path, 1)]) {
        let filtered = findings(&POLICIES[rules], path, text);
        let unfiltered = findings(&UNFILTERED[rules], path, text);
        let are_equal = format!("{filtered:?}") == format!("{unfiltered:?}");
        assert!(are_equal, "in {path}: {:?}", String::from_utf8_lossy(text));
        for finding in filtered {
            // Compressed text and UTF-16 have other lines than their bytes.
            assert!(
                finding.location.end_line() <= lines
                    || str::from_utf8(text).is_err()
                    || text.starts_with(b"BZh")
            );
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

/// Text that is taken for a pointer spells its hash, and the pointer to any text is read back.
pub fn pointers_are_read_exactly(text: &[u8]) {
    if let Some(PointerOrEncrypted::Lfs(pointer)) = PointerOrEncrypted::parse(text) {
        assert!(String::from_utf8_lossy(text).to_lowercase().contains(&to_hex(&pointer.sha256)));
    }
    let pointer = LfsPointer { sha256: Sha256::digest(text).into(), size: text.len() as u64 };
    let written = pointer.to_string().into_bytes();
    assert_eq!(PointerOrEncrypted::parse(&written), Some(PointerOrEncrypted::Lfs(pointer)));
    // A file that only starts like a pointer is content, and must be checked.
    assert_eq!(PointerOrEncrypted::parse(&[&written, &b"{"[..], text].concat()), None);
}

/// Any text, as a baseline or as a schema, loads or is refused. A baseline loses no line when it
/// is written again.
pub fn settings_load_or_are_refused(text: &[u8]) {
    if let Ok(baseline) = Baseline::parse(text) {
        let again = Baseline::parse(baseline.text_with([]).as_bytes()).unwrap();
        let digests =
            |baseline: &Baseline| Vec::from_iter(baseline.lines().iter().map(|line| line.digest));
        assert_eq!(digests(&again), digests(&baseline));
    }
    if let Ok(policy) = own_policy(text) {
        findings(&policy, "a.yaml", text);
    }
}
