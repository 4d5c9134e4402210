//! Runs the properties on seeded documents, and on the inputs that fuzzing has found.

#[path = "../../tests/it/generate.rs"]
mod generate;

use std::collections::HashSet;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::Value as Json;

use self::generate::{Speller, config, document};

proptest! {
    #![proptest_config(config(150))]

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
            let findings = super::findings(&super::POLICIES[1], "a.json", Speller::spell(&value, seed, true).as_bytes());
            let mut identities: Vec<_> = findings.iter().map(|finding| finding.digest()).collect();
            identities.sort_unstable();
            identities
        };
        prop_assert_eq!(identities(one), identities(other));
    }
}

/// Otherwise the properties above could hold for a user's rules only because those never fire.
#[test]
fn each_own_rule_fires_on_some_generated_document() {
    let (policy, mut runner) = (&super::POLICIES[1], TestRunner::new(config(1)));
    let own =
        policy.rules.rules.iter().map(|rule| rule.info()).filter(|info| info.origin.is_some());
    let mut silent: HashSet<_> = own.map(|info| info.id.as_str()).collect();
    for _ in 0..400 {
        let text = document().new_tree(&mut runner).unwrap().current().to_string();
        for finding in super::findings(policy, "a.json", text.as_bytes()) {
            silent.remove(finding.code.rule());
        }
    }
    assert_eq!(silent, HashSet::new());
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
        super::pointers_are_read_exactly(&text);
        super::settings_load_or_are_refused(&text);
        super::packs_and_deltas_are_read_safely(&text);
    }
}
