//! The hooks and the pull-request gate: the new findings of a head against its bases.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use bstr::{BString, ByteSlice};

use super::compare::{Comparer, Comparison};
use super::frozen::verify_blobs;
use super::loosened::add_loosened;
use super::outcome::{Breach, Mode, Outcome};
use crate::error::Result;
use crate::finding::Finding;
use crate::policy::{Pin, Policy, PolicyFile};
use crate::source::{Change, ObjectId, Objects, Snapshot};

/// One thing that the head is compared with.
struct Base {
    /// All of them, in scope or not.
    changes: Vec<Change>,
    /// Only where it may differ from the head's.
    policy: Option<Policy>,
}

/// With no base, everything is new. `config` replaces the snapshots' own.
pub fn gate(
    head: &Snapshot,
    bases: &[Snapshot],
    config: Option<&Arc<PolicyFile>>,
) -> Result<Outcome> {
    let policy = Policy::load(head, config)?;
    let nothing = [Snapshot::empty(head.objects)];
    let mut compared = Vec::new();
    for base in if bases.is_empty() { &nothing } else { bases } {
        let changes = head.changes_since(base, |_| true)?;
        let may_differ = changes.iter().any(|change| policy.depends_on(&change.path));
        compared.push(Base {
            policy: may_differ.then(|| earlier_policy(base, config)).transpose()?,
            changes,
        });
    }

    let (Comparison { new, existing, .. }, files) = compare(head.objects, &policy, &compared)?;
    let breaches = breaches(head, &policy, &compared)?;
    let mut outcome =
        Outcome { files, existing, ..Outcome::judge(Mode::Change, &policy, new, breaches.clone()) };

    // If any base has the head's policy, it is not this change that brings it.
    if let Some(earlier) =
        compared[0].policy.as_ref().filter(|_| compared.iter().all(|base| base.policy.is_some()))
    {
        let as_before = |breach: Breach| Breach {
            finding: Finding { code: Arc::clone(&earlier.frozen_changed), ..breach.finding },
            ..breach
        };
        let breaches =
            breaches.into_iter().filter(|breach| earlier.pins.contains_key(&breach.finding.path));
        let new = compare(head.objects, earlier, &compared)?.0.new;
        let strict = Outcome::judge(Mode::Change, earlier, new, breaches.map(as_before).collect());
        add_loosened(&mut outcome, strict.findings, earlier, &policy);
    }
    Ok(outcome)
}

/// A change that mends a broken configuration must be able to land, but not to drop its pins.
fn earlier_policy(base: &Snapshot, config: Option<&Arc<PolicyFile>>) -> Result<Policy> {
    match Policy::load(base, config) {
        Err(error) if error.citation.is_some() => Policy::only_pins_of(base),
        loaded => loaded,
    }
}

/// Also gives the number of files checked.
fn compare(objects: &Objects, policy: &Policy, bases: &[Base]) -> Result<(Comparison, usize)> {
    let in_scope = |base: &Base| {
        let earlier = base.policy.as_ref().unwrap_or(policy);
        let scoped = base.changes.iter().filter_map(|change| {
            let new = change.new.filter(|_| policy.is_in_scope(&change.path));
            // A file that was out of scope excuses no other, even if this change takes it in.
            let old = change.old.filter(|_| new.is_some() || earlier.is_in_scope(&change.path));
            old.or(new).map(|_| Change { path: change.path.clone(), old, new })
        });
        scoped.collect()
    };
    let diffs: Vec<Vec<Change>> = bases.iter().map(in_scope).collect();
    objects.fetch_missing(diffs.iter().flatten().flat_map(Change::blobs))?;
    let comparer = Comparer { objects, policy, counts_existing: true, clean: HashSet::new() };
    Ok((comparer.compare(&diffs)?, diffs[0].iter().filter(|change| change.new.is_some()).count()))
}

/// Verifies the pins of every side that this change could have broken.
fn breaches(head: &Snapshot, policy: &Policy, bases: &[Base]) -> Result<Vec<Breach>> {
    let policies = || bases.iter().filter_map(|base| base.policy.as_ref()).chain([policy]);
    let touched: Vec<HashMap<&BString, Option<ObjectId>>> = bases
        .iter()
        .map(|base| {
            let pinned = base
                .changes
                .iter()
                .filter(|change| policies().any(|policy| policy.pins.contains_key(&change.path)));
            pinned.map(|change| (&change.path, change.new)).collect()
        })
        .collect();
    let has = |policy: &Policy, pin: &Pin| {
        policy.pins.get(&pin.path).is_some_and(|own| own.seal == pin.seal)
    };
    // A base with the same file answers for it, unless the head adds the pin.
    let is_settled = |pin: &Pin| {
        bases.iter().zip(&touched).any(|(base, touched)| {
            !touched.contains_key(&pin.path)
                && (!has(policy, pin) || has(base.policy.as_ref().unwrap_or(policy), pin))
        })
    };
    let pins = policies().flat_map(|policy| policy.pins.values()).filter(|pin| !is_settled(pin));
    let pins: BTreeMap<_, _> = pins.map(|pin| ((&pin.path, &pin.seal.sha256), pin)).collect();

    let mut blobs: HashMap<_, _> =
        touched.iter().flatten().map(|(path, id)| ((*path).clone(), *id)).collect();
    if pins.values().any(|pin| !blobs.contains_key(&pin.path)) {
        let files = head.files(|path| policy.pins.contains_key(path.as_bstr()))?;
        blobs.extend(files.into_iter().map(|file| (file.path, file.new)));
    }
    let pins: Vec<_> =
        pins.into_values().map(|pin| (pin, blobs.get(&pin.path).copied().flatten())).collect();
    verify_blobs(policy, head.objects, &pins)
}
