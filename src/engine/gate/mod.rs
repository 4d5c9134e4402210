//! The hooks and the pull-request gate: the new findings of a head against its bases.

mod loosened;
mod pins;

use std::collections::HashSet;
use std::sync::Arc;

use super::compare::{CleanBlobs, Comparer, Diff, new_against_all};
use super::judge::Judge;
use super::outcome::{Mode, Outcome};
use super::pins::Breach;
use crate::error::Result;
use crate::finding::{Finding, sort_by_place};
use crate::git::{Change, ObjectId, Repo, Snapshot};
use crate::policy::Policy;
use crate::settings::SettingsFile;

/// With no base, everything is new. `config` replaces the snapshots' own.
pub fn gate(
    repo: &Repo,
    head: &Snapshot,
    bases: &[ObjectId],
    config: Option<&Arc<SettingsFile>>,
) -> Result<Outcome> {
    let policy = Policy::read(head, config)?;
    let mut compared = Vec::new();
    for base in bases {
        compared.push(Base::new(
            head,
            &policy,
            &Snapshot::of_commit(&repo.objects, *base)?,
            config,
        )?);
    }
    if bases.is_empty() {
        compared.push(Base {
            changes: head.changes_since(&Snapshot::empty(head.objects), |_| true)?,
            policy: None,
        });
    }
    let gate = Gate { head, policy: &policy, bases: compared };
    let breaches = gate.broken_pins()?;
    let Verdict { mut findings, files, existing } = gate.verdict(&policy, &breaches)?;
    findings.extend(gate.loosened(&findings, &breaches)?);
    sort_by_place(&mut findings);
    Ok(Outcome { existing, ..Outcome::new(Mode::Change, findings, files) })
}

struct Gate<'a> {
    head: &'a Snapshot<'a>,
    /// The head's.
    policy: &'a Policy,
    /// At least one.
    bases: Vec<Base>,
}

/// One thing that the head is compared with.
struct Base {
    /// All of them, in scope or not.
    changes: Vec<Change>,
    /// Absent where it is the same as the head's.
    policy: Option<Policy>,
}

impl Base {
    fn new(
        head: &Snapshot,
        head_policy: &Policy,
        base: &Snapshot,
        config: Option<&Arc<SettingsFile>>,
    ) -> Result<Self> {
        let changes = head.changes_since(base, |_| true)?;
        let may_differ = changes.iter().any(|change| head_policy.depends_on(&change.path));
        let mut policy = may_differ.then(|| Policy::read_base(base, config)).transpose()?;
        // Declaring a member is how a closed set is meant to grow, so it loosens nothing.
        policy.iter_mut().for_each(|policy| policy.rules.adopt_members(&head_policy.rules));
        Ok(Self { changes, policy })
    }
}

/// What a change brings in under one policy.
struct Verdict {
    findings: Vec<Finding>,
    files: usize,
    existing: usize,
}

impl Gate<'_> {
    fn policy_of<'a>(&'a self, base: &'a Base) -> &'a Policy {
        base.policy.as_ref().unwrap_or(self.policy)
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
        let compare = |diffs: &[Diff]| {
            diffs.iter().map(|diff| comparer.difference(diff)).collect::<Result<Vec<_>>>()
        };
        let mut differences = compare(&diffs)?;
        let stripped = comparer
            .stripped(&diffs, differences.iter().flat_map(|difference| &difference.gone))?;

        // What a pin waived is new once the pin is broken, if breaking it does not fail the run.
        let lapsed = self.newly_broken(breaches.iter().filter(|breach| !judge.fails(breach)))?;
        if !lapsed.is_empty() {
            differences = compare(&self.diffs(policy, &lapsed))?;
        }
        let in_changed_files = differences[0].existing + differences[0].new.len();
        let mut new =
            new_against_all(differences.into_iter().map(|difference| difference.new).collect());
        let existing = in_changed_files - new.len();
        new.extend(stripped);
        let files = diffs[0].changes.iter().filter(|change| change.new.is_some()).count();
        Ok(Verdict { findings: judge.judge(new), files, existing })
    }

    /// The changes in the scope of `policy`. The earlier versions of the files in `lapsed` are left out.
    fn diffs(&self, policy: &Policy, lapsed: &HashSet<&[u8]>) -> Vec<Diff<'_>> {
        let diff = |base| {
            let earlier = self.policy_of(base);
            let in_scope = |Change { path, old, new }: &Change| {
                let new = new.filter(|_| policy.scope.contains(path));
                // A file that was out of scope excuses no other, even if this change takes it in.
                let old = old.filter(|_| {
                    (new.is_some() || earlier.scope.contains(path))
                        && !lapsed.contains(path.as_slice())
                });
                old.or(new).map(|_| Change { path: path.clone(), old, new })
            };
            Diff {
                changes: base.changes.iter().filter_map(in_scope).collect(),
                allows: &earlier.allows,
            }
        };
        self.bases.iter().map(diff).collect()
    }
}
