//! The modes agree, on seeded histories with merges, waivers, pins, a baseline, ignore rules and
//! wrong clocks.
//!
//! This file holds the modes to each other. They could all be wrong in the same way, so
//! `against_model` also holds them to `model`, which works out the verdicts independently.

mod against_model;
mod model;

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::generate::config;
use crate::support::{CONFIG, FIELD, Repo, Run, STRIPPED};

const FILES: [&str; 6] =
    ["a.json", "log.jsonl", "ignored/b.json", "rejects/c.jsonl", "runs/keep.json", "runs/d.json"];
const PINNED: &str = "pinned.jsonl";
const POLICY: &str = "exclude = ['runs/[!k]*']\n\
                      allow = [{ path = 'rejects', code = 'protocol-action-packet', reason = 'Test inputs.' }]\n";

/// Few enough that equal, stripped and signed-again records meet often.
fn record() -> impl Strategy<Value = String> {
    let of_goal = |goal: u8| {
        select(vec![
            json!({"goal": goal, FIELD: {}, "ts": 1}),
            json!({"goal": goal, FIELD: {}, "ts": 1}),
            json!({"goal": goal, "ts": 1}),
            json!({"goal": goal, "ts": 2}),
            json!({"goal": goal, "reason": "RELAY_SLEPT", "uid": 1}),
        ])
    };
    (0..2_u8).prop_flat_map(of_goal).prop_map(|record| format!("{record}\n"))
}

#[derive(Debug, Clone)]
enum Edit {
    Append(&'static str, String),
    DropLast(&'static str),
    MoveLast(&'static str, &'static str),
}

fn edit() -> impl Strategy<Value = Edit> {
    let file = || prop_oneof![9 => select(&FILES[..]), 1 => Just(PINNED)];
    prop_oneof![
        3 => (file(), record()).prop_map(|(file, record)| Edit::Append(file, record)),
        2 => file().prop_map(Edit::DropLast),
        3 => (file(), file()).prop_map(|(from, to)| Edit::MoveLast(from, to)),
    ]
}

#[derive(Debug, Clone)]
struct Plan {
    parent: Index,
    /// A second parent, and which files the merge takes from it.
    merged: Option<(Index, [bool; FILES.len()])>,
    edits: Vec<Edit>,
    /// The committer's clock, in any order.
    day: u8,
}

fn plans() -> impl Strategy<Value = Vec<Plan>> {
    let plan = (
        any::<Index>(),
        any::<Option<(Index, [bool; FILES.len()])>>(),
        prop::collection::vec(edit(), 0..3),
        10..29_u8,
    );
    prop::collection::vec(
        plan.prop_map(|(parent, merged, edits, day)| Plan { parent, merged, edits, day }),
        6,
    )
}

/// Each file's records.
type Tree = BTreeMap<&'static str, Vec<String>>;

struct History {
    repo: Repo,
    commits: Vec<(String, Tree)>,
}

impl History {
    /// Starts with a commit that passes the audit, and has findings under a pin, a waiver and the baseline.
    fn new(more_policy: &str) -> Self {
        let offender =
            |goal: u8| vec![json!({"goal": goal, FIELD: {}, "ts": 1}).to_string() + "\n"];
        let tree = Tree::from([
            (PINNED, offender(0)),
            ("rejects/c.jsonl", offender(1)),
            ("runs/d.json", offender(1)),
            ("log.jsonl", offender(0)),
        ]);
        let repo = Repo::new();
        repo.write(CONFIG, format!("{POLICY}{more_policy}")).write(".gitignore", "ignored/\n");
        let mut history = Self { repo, commits: Vec::new() };
        history.write(&tree);
        history.repo.run(&format!("freeze {PINNED} --reason kept")).succeeds();
        history.repo.run("accept").succeeds();
        history.commits.push((history.repo.commit(), tree));
        history
    }

    fn write(&self, tree: &Tree) {
        for file in FILES.iter().chain([&PINNED]) {
            self.repo
                .write(file, tree.get(file).map(|records| records.concat()).unwrap_or_default());
        }
        self.repo.git("add -Af");
    }

    /// Stages the planned commit, and returns its parents and its tree.
    fn stage(&self, plan: &Plan) -> (Vec<String>, Tree) {
        let (parent, mut tree) = plan.parent.get(&self.commits).clone();
        self.repo.git(&format!("checkout -qf --detach {parent}"));
        let mut parents = vec![parent];
        if let Some((other, takes)) =
            plan.merged.filter(|(other, _)| other.get(&self.commits).0 != parents[0])
        {
            let (other, their_tree) = other.get(&self.commits);
            for (file, _) in FILES.iter().zip(takes).filter(|(_, takes)| *takes) {
                tree.insert(file, their_tree.get(file).cloned().unwrap_or_default());
            }
            parents.push(other.clone());
        }
        for edit in plan.edits.iter().cloned() {
            let (to, record) = match edit {
                Edit::Append(file, record) => (file, Some(record)),
                Edit::DropLast(file) => (file, tree.entry(file).or_default().pop().and(None)),
                Edit::MoveLast(from, to) => (to, tree.entry(from).or_default().pop()),
            };
            tree.entry(to).or_default().extend(record);
        }
        self.write(&tree);
        if let Some(other) = parents.get(1) {
            self.repo.write(".git/MERGE_HEAD", format!("{other}\n"));
        }
        (parents, tree)
    }

    fn commit(&mut self, plan: &Plan, parents: &[String], tree: Tree) -> String {
        let dated =
            self.repo.with("GIT_COMMITTER_DATE", &format!("2026-01-{}T00:00:00Z", plan.day));
        let number = self.commits.len();
        let commit = dated
            .git(&format!("commit-tree -m {number} -p {} $(git write-tree)", parents.join(" -p ")));
        self.repo.git(&format!("reset -q --hard {commit}"));
        self.commits.push((commit.clone(), tree));
        commit
    }

    fn run(&self, arguments: &str) -> Run {
        let run = self.repo.run(&format!("{arguments} --format json"));
        assert!(run.status < 2, "{run:?}");
        run
    }
}

/// Only a base shows that a record was stripped, or which of two moved records is the accepted one
/// when the other is pinned or allowed. Any other refusal shows on disk too.
fn needs_base(finding: &Value) -> bool {
    let original = finding["message"].as_str().unwrap().split("accepted record at ").nth(1);
    finding["code"] == STRIPPED
        || original.is_some_and(|path| path.starts_with("pinned") || path.starts_with("rejects/"))
}

/// Each wanted finding's code, path and line.
fn places(run: &Run, wanted: impl Fn(&Value) -> bool) -> Vec<String> {
    let findings = run.json()["findings"].as_array().unwrap().clone();
    let place =
        |finding: &Value| format!("{} {}:{}", finding["code"], finding["path"], finding["line"]);
    let mut places: Vec<_> = findings.iter().filter(|finding| wanted(finding)).map(place).collect();
    places.sort();
    places
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn check_and_audit_report_the_same(plans in plans()) {
        let mut history = History::new("");
        for plan in &plans {
            let (parents, tree) = history.stage(plan);
            history.commit(plan, &parents, tree);
            history.repo.write("ignored/untracked.json", json!({FIELD: 1}).to_string());
            prop_assert_eq!(&history.run("check").json()["findings"], &history.run("audit").json()["findings"]);
            history.repo.git("clean -qfx");
        }
    }

    #[test]
    fn a_change_to_passing_bases_passes_just_when_its_head_passes_the_audit(plans in plans(), pins_only_warn: bool) {
        let mut history = History::new(if pins_only_warn { "[severity]\nfrozen = 'warning'\n" } else { "" });
        for plan in &plans {
            let (parents, tree) = history.stage(plan);
            // Only passing commits become parents.
            let staged = history.run("check --staged");
            if staged.status == 0 {
                history.commit(plan, &parents, tree);
                history.repo.run("audit").succeeds();
            } else if places(&staged, needs_base).is_empty() {
                prop_assert_eq!(history.run("check").status, 1, "{:?}", staged);
            }
        }
    }

    #[test]
    fn the_hooks_the_gate_and_history_agree_on_a_commit(plans in plans()) {
        let mut history = History::new("");
        for plan in &plans {
            let (parents, tree) = history.stage(plan);
            let staged = history.run("check --staged");
            let commit = history.commit(plan, &parents, tree);
            let expected = places(&staged, |_| true);
            if let [parent] = &parents[..] {
                prop_assert_eq!(&places(&history.run(&format!("check --base {parent}")), |_| true), &expected);
            }
            // A push leaves out a parent that the other descends from.
            if history.repo.git(&format!("merge-base --independent {}", parents.join(" "))).lines().count() == parents.len() {
                let branches: String = parents.iter().map(|parent| format!("git branch b{parent} {parent} -f; ")).collect();
                history.repo.sh(&branches).succeeds();
                let update = format!("{} {commit} refs/heads/topic\n", "0".repeat(40));
                let pushed = history.repo.feeding(&update).run("hook pre-receive --format json");
                prop_assert_eq!(&places(&pushed, |_| true), &expected);
            }
            // History leaves pins to the other modes.
            let outside_pin = |finding: &Value| finding["path"] != PINNED;
            let dated = history.run(&format!("audit --history {}..", parents[0]));
            let own = places(&dated, |finding| finding["commit"] == commit && outside_pin(finding));
            prop_assert_eq!(own, places(&staged, outside_pin));
        }
    }

    #[test]
    fn one_rules_settings_change_no_other_rules_findings(plans in plans()) {
        let other = "[[retired]]\nid = 'other'\nfield = 'uid'\nhelp = 'Drop it.'\nsignatures = ['ts', 'goal']\nwrappers = ['protocol_action_packet']\n\
                     [[vocabulary]]\nid = 'other-set'\nprefix = 'X_'\ntokens = ['X_OK']\nslots = [{ when = { key = 'reason', value = 'RELAY_SLEPT' }, path = ['reason'] }]\n";
        let (mut plain, mut with_other) = (History::new(""), History::new(other));
        for plan in &plans {
            let [expected, found] = [&mut plain, &mut with_other].map(|history| {
                let (parents, tree) = history.stage(plan);
                let run = history.run("check --staged");
                history.commit(plan, &parents, tree);
                places(&run, |finding| !finding["code"].as_str().unwrap().starts_with("other"))
            });
            prop_assert_eq!(found, expected);
        }
    }
}
