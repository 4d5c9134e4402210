//! Seeded properties of the scanner, the prefilter and the meaning of "new".

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::oracles;
use crate::support::{EMITTED, FIELD, Repo, project};

const KEYS: &[&str] = &[
    FIELD,
    "contract_capsule",
    "properties",
    "should_run",
    "schema",
    "tombstone",
    "reason",
    "reasons",
    "token",
    "category",
    "summary",
    "fix",
    "RELAY_ARMED",
    "RELAY_SLEPT",
    "a/b~c",
    "é",
];
const TEXTS: &[&str] = &[
    FIELD,
    "fak.relay.baton.v1",
    "RELAY_ARMED",
    "RELAY_SLEPT",
    "relay_armd",
    "advisory",
    "",
    "two\nlines",
];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Documents that are thick with the rules' words. Some hold JSON in a string.
fn document() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        1 => Just(Value::Null),
        1 => any::<bool>().prop_map(Value::from),
        1 => any::<i32>().prop_map(Value::from),
        1 => any::<f32>().prop_map(Value::from),
        1 => any::<String>().prop_map(Value::from),
        5 => select(TEXTS).prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 5, |inner| {
        prop_oneof![
            2 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            6 => prop::collection::vec((select(KEYS), inner.clone()), 0..5).prop_map(Value::from_iter),
            1 => inner.prop_map(|value| value.to_string().into()),
        ]
    })
}

/// Spells a value with the key order, spaces and escapes that a seed picks.
struct Speller {
    state: u64,
    spaces: &'static [&'static str],
    text: String,
}

impl Speller {
    fn spell(value: &Value, seed: u64, may_break_lines: bool) -> String {
        let spaces = if may_break_lines { &["", " ", "\n  ", "\r\n\t"][..] } else { &["", " "] };
        let mut speller = Self { state: seed, spaces, text: String::new() };
        speller.value(value);
        speller.text
    }

    fn pick(&mut self, choices: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % choices
    }

    fn value(&mut self, value: &Value) {
        let space = self.spaces[self.pick(self.spaces.len())];
        self.text += space;
        match value {
            Value::Array(items) => {
                self.entries(['[', ']'], items.iter().map(|item| (None, item)).collect())
            }
            Value::Object(members) => {
                let mut members: Vec<_> =
                    members.iter().map(|(key, value)| (Some(key), value)).collect();
                members.sort_by_cached_key(|_| self.pick(100));
                self.entries(['{', '}'], members);
            }
            Value::String(text) => self.string(text),
            Value::Number(number) if number.is_i64() => {
                let ending = ["", ".0", "e0"][self.pick(3)];
                write!(self.text, "{number}{ending}").unwrap();
            }
            _ => self.text += &value.to_string(),
        }
    }

    fn entries(&mut self, [open, close]: [char; 2], entries: Vec<(Option<&String>, &Value)>) {
        self.text.push(open);
        for (index, (key, value)) in entries.into_iter().enumerate() {
            self.text.extend((index > 0).then_some(','));
            if let Some(key) = key {
                self.string(key);
                self.text.push(':');
            }
            self.value(value);
        }
        self.text.push(close);
    }

    fn string(&mut self, text: &str) {
        self.text.push('"');
        for character in text.chars() {
            if self.pick(12) == 0 {
                character
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .for_each(|unit| write!(self.text, "\\u{unit:04X}").unwrap());
            } else {
                let quoted = Value::from(character.to_string()).to_string();
                self.text += &quoted[1..quoted.len() - 1];
            }
        }
        self.text.push('"');
    }
}

/// Each record with the file that it goes to, and the seed of its spelling.
type Layout = Vec<(Value, Index, u64)>;

fn layout() -> impl Strategy<Value = Layout> {
    let record = document().prop_map(|inside| json!({"record": inside}));
    let repeated = (0..3).prop_map(|number| json!({"goal": number, FIELD: null}));
    prop::collection::vec((prop_oneof![record, repeated], any::<Index>(), any::<u64>()), 1..8)
}

fn lay_out(repo: &Repo, layout: &Layout) {
    const FILES: [&str; 4] = ["a.json", "b.jsonl", "deep/c.ndjson", "deep/er/d.JSON"];
    for file in FILES {
        let records = layout.iter().filter(|(_, place, _)| *place.get(&FILES) == file);
        let is_log = !file.to_lowercase().ends_with(".json");
        let records: Vec<_> =
            records.map(|(record, _, seed)| Speller::spell(record, *seed, !is_log)).collect();
        repo.write(
            file,
            if is_log { records.join("\n") } else { format!("[{}]", records.join(",")) },
        );
    }
    repo.stage();
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn the_scanner_agrees_with_serde_json(value in document(), seed: u64) {
        let text = Speller::spell(&value, seed, true);
        prop_assert!(serde_json::from_str::<Value>(&text).is_ok());
        oracles::scanner_agrees_with_serde(text.as_bytes());
    }

    #[test]
    fn the_prefilter_never_changes_the_findings(value in document(), seed: u64, cut: Index) {
        let text = Speller::spell(&value, seed, seed.is_multiple_of(2));
        oracles::prefilter_changes_nothing(text.as_bytes());
        oracles::prefilter_changes_nothing(&text.as_bytes()[..cut.index(text.len())]);
    }

    #[test]
    fn spelling_never_changes_which_findings_there_are(value in document(), one: u64, other: u64) {
        let identities = |seed| {
            let findings = oracles::findings("a.json", Speller::spell(&value, seed, true).as_bytes());
            let mut identities: Vec<_> = findings.iter().map(|finding| finding.identity).collect();
            identities.sort_unstable();
            identities
        };
        prop_assert_eq!(identities(one), identities(other));
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn moving_records_brings_nothing_and_adding_an_offender_brings_one(
        (before, mut after) in layout().prop_flat_map(|before| (Just(before.clone()), Just(before).prop_shuffle())),
        places: [(Index, u64); 9],
        goal in 0..3,
    ) {
        let repo = Repo::new();
        lay_out(&repo, &before);
        repo.commit();
        after.iter_mut().zip(places).for_each(|(record, (place, seed))| (record.1, record.2) = (place, seed));
        lay_out(&repo, &after);
        repo.expect("check --staged", &[]);

        let (place, seed) = places[8];
        after.insert(place.index(after.len() + 1), (json!({"goal": goal, FIELD: null}), place, seed));
        lay_out(&repo, &after);
        repo.expect("check --staged", &[EMITTED]);
    }

    #[test]
    fn the_staged_check_agrees_with_the_gate(before in layout(), after in layout()) {
        let repo = Repo::new();
        lay_out(&repo, &before);
        repo.commit();
        lay_out(&repo, &after);
        let staged = repo.run("check --staged --format json");
        repo.commit();
        prop_assert!(staged.status < 2);
        prop_assert_eq!(staged.transcript(), repo.run("check --base HEAD~1 --format json").transcript());
    }
}

#[test]
fn inputs_kept_from_fuzzing_pass_every_oracle() {
    let inputs: Vec<_> = project("fixtures/fuzz").read_dir().unwrap().collect();
    assert!(!inputs.is_empty());
    for input in inputs {
        let text = std::fs::read(input.unwrap().path()).unwrap();
        oracles::scanner_agrees_with_serde(&text);
        oracles::prefilter_changes_nothing(&text);
        oracles::pointer_names_only_a_hash(&text);
    }
}
