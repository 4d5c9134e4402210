//! Holds `audit`, the gate and `pre-receive` to the model, on seeded histories and pushes.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{TestCaseResult, TestRunner};

use super::model::{
    ALLOWED, CODE, Commit, DEFAULT_BRANCH, EVIDENCE, Expected, LOGS, PINNED, Project, RECORDS,
    Remote, TEST_INPUT,
};
use crate::generate::config;
use crate::support::{CHANGED, CONFIG, EMITTED, FIELD, Repo, Run, WRITTEN, column, fresh, old};

const ALL_LOGS: [&str; 4] = [LOGS[0], LOGS[1], ALLOWED, PINNED];
const REFS: [&str; 5] =
    [DEFAULT_BRANCH, "refs/heads/one", "refs/heads/two", "refs/tags/v1", "refs/tags/v2"];

#[derive(Debug, Clone)]
enum Edit {
    Append(&'static str, u8),
    MoveLast(&'static str, &'static str),
    Empty(&'static str),
    SetWrites([usize; 2]),
    SetPinBroken(bool),
}

impl Edit {
    fn any() -> impl Strategy<Value = Self> {
        let log = || select(&ALL_LOGS[..]);
        prop_oneof![
            4 => (log(), 0..RECORDS).prop_map(|(log, record)| Self::Append(log, record)),
            2 => (log(), log()).prop_map(|(from, to)| Self::MoveLast(from, to)),
            4 => log().prop_map(Self::Empty),
            3 => [0..3_usize, 0..2_usize].prop_map(Self::SetWrites),
            1 => any::<bool>().prop_map(Self::SetPinBroken),
        ]
    }

    fn apply(&self, project: &mut Project) {
        let logs = &mut project.logs;
        match *self {
            Self::Append(log, record) => logs.entry(log).or_default().push(record),
            Self::MoveLast(from, to) => {
                let record = logs.entry(from).or_default().pop();
                logs.entry(to).or_default().extend(record);
            }
            Self::Empty(log) => drop(logs.remove(log)),
            Self::SetWrites(writes) => project.writes = writes,
            Self::SetPinBroken(is_broken) => project.is_pin_broken = is_broken,
        }
    }
}

/// How many commits back the first parent is, a second parent, and the edits to the first.
type CommitPlan = (usize, Option<Index>, Vec<Edit>);
/// The number of the commit at each ref.
type Refs = BTreeMap<&'static str, usize>;
/// The remote's refs, and those that are pushed to it.
type PushPlan = (Refs, Refs);

fn plans() -> impl Strategy<Value = (Vec<CommitPlan>, Vec<PushPlan>)> {
    let second_parent = proptest::option::weighted(0.2, any::<Index>());
    let commit = (select(&[1, 1, 1, 2, 4][..]), second_parent, vec(Edit::any(), 1..4));
    // The remote's other refs are mostly ahead of its default branch, so that it holds commits
    // which it never checked.
    let others =
        btree_map(select(&REFS[1..]), prop_oneof![4 => 6..=8_usize, 1 => 0..6_usize], 0..3);
    let default = proptest::option::weighted(0.8, prop_oneof![3 => 0..2_usize, 1 => 2..=8_usize]);
    let tips = (others, default).prop_map(|(mut tips, default)| {
        tips.extend(default.map(|tip| (DEFAULT_BRANCH, tip)));
        tips
    });
    let pushed = btree_map(select(&REFS[..]), 1..=8_usize, 1..4);
    (vec(commit, 8), vec((tips, pushed), 12))
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Verdict {
    Passed,
    Refused,
    /// The push adds nothing, but inherits a finding from a commit that was never checked.
    RefusedForInheritance,
}

/// The text of each file of a project.
fn files(project: &Project) -> Vec<(&'static str, String)> {
    let pinned_line = if project.is_pin_broken { fresh(99) } else { old(EVIDENCE.into()) };
    let log = |path| {
        let records = project.logs.get(path).into_iter().flatten();
        let start = if path == PINNED { pinned_line.clone() } else { String::new() };
        (path, records.fold(start, |text, record| text + &old((*record).into())))
    };
    let writes = [format!("out['{FIELD}'] = build()\n"), format!("send({{'{FIELD}': bill}})\n")];
    let code = (0..2).map(|file| {
        (CODE[file], format!("import os\n{}", writes[file].repeat(project.writes[file])))
    });
    ALL_LOGS.into_iter().map(log).chain(code).collect()
}

/// A real repository, beside the model of each of its commits.
struct History {
    repo: Repo,
    ids: Vec<String>,
    commits: Vec<Commit>,
    first_parents: Vec<usize>,
}

impl History {
    /// The first commit has the settings that the model assumes, and passes the audit.
    fn start() -> Self {
        let repo = Repo::new();
        let write = |project: &Project| {
            for (path, text) in files(project) {
                repo.write(path, text);
            }
        };
        let logs = BTreeMap::from([(LOGS[0], vec![0, 1]), (ALLOWED, vec![TEST_INPUT])]);
        let mut project = Project { logs, writes: [1, 0], is_pin_broken: false };
        write(&project);
        repo.run("accept").succeeds();
        let allow =
            format!("[[allow]]\npath = '{ALLOWED}'\ncode = '{EMITTED}'\nreason = 'Input.'\n");
        repo.write(CONFIG, allow).run(&format!("freeze {PINNED} --reason kept")).succeeds();
        project.logs.insert(LOGS[0], vec![0]);
        write(&project);
        let commits = vec![Commit { project, history: BTreeSet::from([0]) }];
        Self { ids: vec![repo.commit()], repo, commits, first_parents: vec![0] }
    }

    /// Makes all the commits with one run of `git fast-import`.
    fn grow(mut self, plans: &[CommitPlan]) -> Self {
        let mut script = String::new();
        let name = |number| if number == 0 { self.ids[0].clone() } else { format!(":{number}") };
        for (number, (distance, other, edits)) in (1_usize..).zip(plans) {
            let parent = number.saturating_sub(*distance);
            let other = other.map(|other| other.index(number)).filter(|other| *other != parent);
            let mut project = self.commits[parent].project.clone();
            edits.iter().for_each(|edit| edit.apply(&mut project));

            writeln!(script, "commit refs/drafts/{number}\nmark :{number}").unwrap();
            writeln!(script, "committer a <a@b> {number} +0000\ndata 0\nfrom {}", name(parent))
                .unwrap();
            script.extend(other.map(|other| format!("merge {}\n", name(other))));
            for (path, text) in files(&project) {
                writeln!(script, "M 644 inline {path}\ndata {}\n{text}", text.len()).unwrap();
            }
            writeln!(script, "get-mark :{number}").unwrap();

            let parents = [parent].into_iter().chain(other);
            let ancestors = parents.flat_map(|parent| self.commits[parent].history.clone());
            let history = ancestors.chain([number]).collect();
            self.commits.push(Commit { project, history });
            self.first_parents.push(parent);
        }
        let printed = self.repo.feeding(&script).git("fast-import --quiet");
        self.ids.extend(printed.lines().map(String::from));
        self
    }

    fn check_commit(&self, number: usize) -> TestCaseResult {
        let (parent, head) = (self.first_parents[number], &self.commits[number].project);
        let (id, parent_id) = (&self.ids[number], &self.ids[parent]);
        let run = |arguments: &str| self.repo.run(&format!("{arguments} --format json"));
        require(&run(&format!("audit {id}")), &Expected::audit(head), head)?;
        let change = Expected::change(head, &[&self.commits[parent].project]);
        require(&run(&format!("check --base {parent_id} --head {id}")), &change, head)
    }

    fn check_push(&self, (tips, pushed): &PushPlan) -> Result<Verdict, TestCaseError> {
        let remote = Remote { commits: &self.commits, tips: tips.clone() };
        let no_commit = "0".repeat(40);
        let tip = |name| remote.tips.get(name).map_or(&no_commit, |tip| &self.ids[*tip]);
        let set_up: String =
            REFS.iter().map(|name| format!("update {name} {}\n", tip(name))).collect();
        self.repo.feeding(&set_up).git("update-ref --no-deref --stdin");
        let line =
            |(name, head): (_, &usize)| format!("{} {} {name}\n", tip(name), self.ids[*head]);
        let run =
            self.repo.feeding(&String::from_iter(pushed.iter().map(line))).run("hook pre-receive");

        let expected: Vec<_> =
            pushed.iter().flat_map(|(name, head)| remote.push(name, *head)).collect();
        let is_right = match run.status {
            0 => !expected.iter().any(Expected::must_fail),
            1 => !expected.iter().all(Expected::must_pass),
            _ => false,
        };
        prop_assert!(is_right, "{pushed:?} onto {:?}: {expected:?}, but {run:?}", remote.tips);
        let adds_nothing = pushed
            .iter()
            .all(|(name, head)| remote.push(name, *head).first().is_none_or(Expected::must_pass));
        Ok(match run.status {
            0 => Verdict::Passed,
            _ if adds_nothing => Verdict::RefusedForInheritance,
            _ => Verdict::Refused,
        })
    }
}

fn require(run: &Run, expected: &Expected, head: &Project) -> TestCaseResult {
    let codes = column(run.json()["findings"].as_array().unwrap(), "code");
    let count = |code: &str| codes.iter().filter(|other| *other == code).count();
    let is_right = count(EMITTED) == expected.emitted.iter().sum::<usize>()
        && expected.written.contains(&count(WRITTEN))
        && count(CHANGED) == usize::from(expected.is_pin_reported)
        && count(EMITTED) + count(WRITTEN) + count(CHANGED) == codes.len()
        && run.status == i32::from(!codes.is_empty());
    prop_assert!(is_right, "{head:?}: {expected:?}, but {run:?}");
    Ok(())
}

/// Shrinking makes a repository for each try, so it is cut short.
fn runner(cases: u32) -> TestRunner {
    TestRunner::new(ProptestConfig { max_shrink_iters: 40, ..config(cases) })
}

#[test]
fn audit_and_the_gate_report_what_the_model_counts() {
    let outcome = runner(10).run(&plans(), |(commits, _)| {
        let history = History::start().grow(&commits);
        (1..history.ids.len()).try_for_each(|number| history.check_commit(number))
    });
    outcome.unwrap();
}

#[test]
fn a_push_passes_just_when_the_model_says_so() {
    let verdicts = RefCell::new(Vec::new());
    let outcome = runner(12).run(&plans(), |(commits, pushes)| {
        let history = History::start().grow(&commits);
        for push in &pushes {
            verdicts.borrow_mut().push(history.check_push(push)?);
        }
        Ok(())
    });
    outcome.unwrap();
    // The test means little unless the pushes meet each part of the rule.
    let counts = [Verdict::Passed, Verdict::Refused, Verdict::RefusedForInheritance]
        .map(|wanted| verdicts.borrow().iter().filter(|verdict| **verdict == wanted).count());
    assert!(counts.iter().all(|count| *count >= 10), "{counts:?}");
}
