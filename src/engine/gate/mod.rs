//! The hooks and the pull-request gate: the new findings of a head against its bases.
//!
//! `accepted` applies the baseline, and `pins` works out which pins the change must keep.
//! `loosened` checks the change again under the base's settings, to show what it hides with its
//! own.

mod accepted;
mod loosened;
mod pins;

use std::collections::HashSet;

use self::accepted::Surveyed;
use super::compare::{BaseChanges, CleanBlobs, Comparer, skipped_paths};
use super::judge::{Judge, Judged};
use super::outcome::{Mode, Outcome};
use super::pins::Breach;
use crate::error::Result;
use crate::finding::Landing;
use crate::git::{Change, ObjectId, Repo, Snapshot};
use crate::policy::{BASELINE_NAME, Overrides, Policy};
use crate::rules::vocabulary::Vocabulary;

/// Checks changes of one kind in one repository.
pub struct Gatekeeper<'a> {
    repo: &'a Repo,
    overrides: &'a Overrides,
    landing: Landing,
    base_tip: Option<ObjectId>,
    surveyed: Option<Surveyed>,
}

impl<'a> Gatekeeper<'a> {
    pub fn new(repo: &'a Repo, overrides: &'a Overrides, landing: Landing) -> Self {
        Self { repo, overrides, landing, base_tip: None, surveyed: None }
    }

    /// Names the tip of the branch that the changes are meant for. Only help depends on it.
    pub fn with_base_tip(self, base_tip: Option<ObjectId>) -> Self {
        Self { base_tip, ..self }
    }

    /// Reports what the head adds to its bases. With no base, every finding is new.
    pub fn check(&mut self, head: &Snapshot, bases: &[ObjectId]) -> Result<Outcome> {
        let Self { repo, overrides, landing, base_tip, .. } = *self;
        let compared = bases.iter().map(|base| Base::new(head, Some(*base)));
        let mut compared = compared.collect::<Result<Vec<_>>>()?;
        if bases.is_empty() {
            compared.push(Base::new(head, None)?);
        }
        let changes = compared.iter().flat_map(|base| &base.changes);
        let changed_paths = Some(changes.map(|change| change.path.clone()).collect());
        let overrides = &Overrides { changed_paths, ..overrides.clone() };
        let policy = Policy::read(head, overrides)?;
        compared.iter_mut().try_for_each(|base| base.read_policy(&policy, overrides))?;
        let gate = Gate { repo, overrides, head, policy: &policy, bases: compared, base_tip };
        let breaches = gate.broken_pins()?;
        let Verdict { mut findings, files, skipped, existing } =
            gate.verdict(&policy, &breaches)?;
        // A large baseline takes longer to read than a clean commit takes to check.
        if !findings.is_empty() || gate.changes_baseline() {
            self.waive_accepted(head, &policy, &mut findings)?;
        }
        findings.extend(gate.loosened(&findings, &breaches)?);
        findings.sort_by(Judged::by_place);
        Ok(Outcome { skipped, existing, ..Outcome::new(Mode::Change(landing), findings, files) })
    }
}

struct Gate<'a> {
    repo: &'a Repo,
    overrides: &'a Overrides,
    head: &'a Snapshot<'a>,
    /// The head's policy.
    policy: &'a Policy,
    /// There is at least one base.
    bases: Vec<Base<'a>>,
    base_tip: Option<ObjectId>,
}

/// One thing that the head is compared with.
struct Base<'a> {
    /// Absent before the first commit.
    commit: Option<ObjectId>,
    snapshot: Snapshot<'a>,
    /// Every file that differs from the head, in scope or not.
    changes: Vec<Change>,
    /// The base's policy. It is absent if the settings and the baseline are the same as the head's.
    policy: Option<Policy>,
}

impl<'a> Base<'a> {
    fn new(head: &Snapshot<'a>, commit: Option<ObjectId>) -> Result<Self> {
        let snapshot = match commit {
            Some(commit) => Snapshot::of_commit(head.objects, commit)?,
            None => Snapshot::empty(head.objects),
        };
        let changes = head.changes_since(&snapshot, |_| true)?;
        Ok(Self { commit, snapshot, changes, policy: None })
    }

    /// Reads the base's own policy, if that could differ from the head's.
    fn read_policy(&mut self, head_policy: &Policy, overrides: &Overrides) -> Result<()> {
        let may_differ = self.changes.iter().any(|change| head_policy.depends_on(&change.path));
        if self.commit.is_some() && may_differ {
            let policy = self.policy.insert(Policy::read_base(&self.snapshot, overrides)?);
            // Declaring a member is how a closed set is meant to grow, so it loosens nothing.
            Vocabulary::adopt_later_members(&mut policy.rules, &head_policy.rules);
        }
        Ok(())
    }
}

/// What a change brings in under one policy.
struct Verdict {
    findings: Vec<Judged>,
    files: usize,
    skipped: usize,
    existing: usize,
}

impl Gate<'_> {
    fn policy_of<'a>(&'a self, base: &'a Base) -> &'a Policy {
        base.policy.as_ref().unwrap_or(self.policy)
    }

    fn changes_baseline(&self) -> bool {
        self.bases.iter().flat_map(|base| &base.changes).any(|change| change.path == BASELINE_NAME)
    }

    fn verdict(&self, policy: &Policy, breaches: &[Breach]) -> Result<Verdict> {
        let judge = Judge::new(policy, breaches);
        let comparer = Comparer {
            objects: self.head.objects,
            policy,
            counts_shared: true,
            clean: &CleanBlobs::default(),
        };
        let diffs = self.diffs(policy, &HashSet::new());
        let compare = |diffs: &[BaseChanges]| {
            diffs.iter().map(|diff| comparer.difference(diff)).collect::<Result<Vec<_>>>()
        };
        let mut differences = compare(&diffs)?;
        let stripped = comparer
            .stripped(&diffs, differences.iter().flat_map(|difference| &difference.gone))?;

        // If breaking a pin does not fail the run, the findings that the pin waived count as new.
        let lapsed = self.newly_broken(breaches.iter().filter(|breach| !judge.fails(breach)))?;
        if !lapsed.is_empty() {
            differences = compare(&self.diffs(policy, &lapsed))?;
        }
        let skipped_for_content = differences[0].skipped.len();
        let in_changed_files = differences[0].existing + differences[0].new.len();
        let mut new = comparer
            .new_against_all(differences.into_iter().map(|difference| difference.new).collect());
        let existing = in_changed_files - new.len();
        comparer.drop_explained(&mut new, &stripped);
        new.extend(stripped);
        let opened = diffs[0].changes.iter().filter(|change| change.new.is_some()).count();
        let files = opened - skipped_for_content;
        let skipped = diffs[0].skipped.len() + skipped_for_content;
        Ok(Verdict { findings: judge.judge(new), files, skipped, existing })
    }

    /// The changes in the scope of `policy`. The earlier versions of the files in `lapsed` are left
    /// out.
    fn diffs(&self, policy: &Policy, lapsed: &HashSet<&[u8]>) -> Vec<BaseChanges<'_>> {
        let diff = |base| {
            let earlier = self.policy_of(base);
            let in_scope = |Change { path, old, new }: &Change| {
                let new = new.filter(|_| policy.scope.contains(path));
                // A record from a file that was out of scope is new in any other file, even if this
                // change brings its file into scope.
                let old = old.filter(|_| {
                    (new.is_some() || earlier.scope.contains(path))
                        && !lapsed.contains(path.as_slice())
                });
                old.or(new).map(|_| Change { path: path.clone(), old, new })
            };
            BaseChanges {
                changes: base.changes.iter().filter_map(in_scope).collect(),
                skipped: skipped_paths(policy, &base.changes),
                allows: &earlier.allows,
            }
        };
        self.bases.iter().map(diff).collect()
    }
}
