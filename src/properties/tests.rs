//! Runs the properties on seeded documents, and on the inputs that fuzzing has found.

#[path = "../../tests/it/generate.rs"]
mod generate;

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::Value as Json;

use self::generate::{Speller, config, document};

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn the_scanner_agrees_with_serde_json(value in document(), seed: u64) {
        let text = Speller::spell(&value, seed, true);
        prop_assert!(serde_json::from_str::<Json>(&text).is_ok());
        super::scanner_agrees_with_serde(text.as_bytes());
    }

    #[test]
    fn the_prefilter_never_changes_the_findings(value in document(), seed: u64, cut: Index) {
        let text = Speller::spell(&value, seed, seed.is_multiple_of(2));
        super::prefilter_changes_nothing(text.as_bytes());
        super::prefilter_changes_nothing(&text.as_bytes()[..cut.index(text.len())]);
        let numbered = text.lines().map(|line| format!("7\t{line}\n")).collect::<String>();
        super::prefilter_changes_nothing(numbered.replace('"', "'").as_bytes());
    }

    #[test]
    fn spelling_never_changes_which_findings_there_are(value in document(), one: u64, other: u64) {
        let identities = |seed| {
            let findings = super::findings(&super::POLICY, "a.json", Speller::spell(&value, seed, true).as_bytes());
            let mut identities: Vec<_> = findings.iter().map(|finding| finding.digest()).collect();
            identities.sort_unstable();
            identities
        };
        prop_assert_eq!(identities(one), identities(other));
    }
}

#[test]
fn inputs_kept_from_fuzzing_pass_every_oracle() {
    let inputs: Vec<_> =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/fuzz").read_dir().unwrap().collect();
    assert!(!inputs.is_empty());
    for input in inputs {
        let text = std::fs::read(input.unwrap().path()).unwrap();
        super::scanner_agrees_with_serde(&text);
        super::prefilter_changes_nothing(&text);
        super::pointer_names_only_a_hash(&text);
    }
}
