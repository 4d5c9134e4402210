//! Seeded generators of documents, for the property tests here and in the library.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::Value;

const FIELD: &str = "protocol_action_packet";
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

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Documents that are thick with the rules' words. Some hold JSON in a string.
pub fn document() -> impl Strategy<Value = Value> {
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
pub struct Speller {
    state: u64,
    spaces: &'static [&'static str],
    text: String,
}

impl Speller {
    pub fn spell(value: &Value, seed: u64, may_break_lines: bool) -> String {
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
