//! Seeded properties of the meaning of "new".

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::generate::{Speller, config, document};
use crate::support::{EMITTED, FIELD, Repo};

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
        let gate = repo.run("check --base HEAD~1 --format json").transcript();
        prop_assert_eq!(staged.transcript(), gate.replace("merged pull request", "commit"));
    }
}
