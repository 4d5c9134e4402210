//! Which of history's findings still stand at the tip, and under which waivers.

use std::collections::{HashMap, HashSet};

use super::lineage::{Fate, trace};
use super::steps::{CommitChanges, holding};
use crate::digest::Digest;
use crate::engine::accepted::{are_at_listed_paths, is_listed, waive_new};
use crate::engine::audit::{Listing, survey};
use crate::engine::compare::pair;
use crate::engine::judge::Judge;
use crate::error::Result;
use crate::finding::{Finding, Severity, Subject, Waiver, sort_by_place};
use crate::git::{ObjectId, Snapshot};
use crate::policy::{Baseline, Policy};
use crate::rules::retired::Remainders;

/// The findings that the steps brought in, oldest first. `steps` come parents first.
pub(super) fn date_and_judge(
    mut steps: Vec<CommitChanges>,
    tip_id: ObjectId,
    tip: &Snapshot,
    policy: &Policy,
    baseline: &Baseline,
) -> Result<Vec<Finding>> {
    let with_findings =
        steps.iter().filter(|step| !step.new.is_empty() || !step.stripped.is_empty());
    let positions: HashMap<_, _> =
        with_findings.map(|step| step.commit.to_string()).zip(0..).collect();
    let stripped: Vec<_> =
        steps.iter_mut().flat_map(|step| std::mem::take(&mut step.stripped)).collect();
    let mut findings = offences(steps, tip_id, tip, policy, baseline)?;
    findings.extend(with_stripped_state(stripped, tip, policy)?);
    findings.retain(|finding| finding.severity != Severity::Off);
    findings.sort_by_cached_key(|finding| {
        finding
            .introduction
            .as_ref()
            .map(|introduction| (introduction.seconds, positions[&introduction.commit]))
    });
    Ok(findings)
}

fn offences(
    steps: Vec<CommitChanges>,
    tip_id: ObjectId,
    tip: &Snapshot,
    policy: &Policy,
    baseline: &Baseline,
) -> Result<Vec<Finding>> {
    if steps.iter().all(|step| step.new.is_empty()) {
        return Ok(Vec::new());
    }
    let paths = paths_given_findings(&steps);
    let listing = Listing::of(tip, policy, &|path| paths.contains(path))?;
    let mut at_tip = listing.scan(|path| policy.rules.for_file(path))?;
    sort_by_place(&mut at_tip);
    let fates = trace(&steps, tip_id, &at_tip);

    let judge = Judge::new(policy, &listing.breaches);
    let mut introduced: Vec<_> = steps.into_iter().flat_map(|step| step.new).zip(fates).collect();
    // A record that was cherry-picked to the same path on two branches is one finding.
    let kept = introduced.iter().filter(|(_, fate)| *fate != Fate::Merged);
    let kept: HashSet<_> = kept.map(|(finding, _)| holding(finding)).collect();
    introduced.retain(|(finding, fate)| *fate != Fate::Merged || !kept.contains(&holding(finding)));

    let standing =
        |fate: &Fate| if let Fate::Live(position) = fate { Some(&at_tip[*position]) } else { None };
    let live = introduced.iter().filter_map(|(_, fate)| standing(fate));
    let mut live: Vec<_> =
        live.map(|finding| Finding { waiver: judge.waiver(finding), ..finding.clone() }).collect();
    waive_new(baseline, &mut live, || survey(tip, policy))?;
    let still_held: HashSet<_> = live.iter().map(|finding| finding.identity).collect();
    let mut live = live.into_iter();
    let judged = introduced.into_iter().map(|(finding, fate)| {
        let mut finding = judged(finding, standing(&fate), &judge);
        if finding.is_live {
            finding.waiver = live.next().and_then(|at_tip| at_tip.waiver);
        } else if was_accepted(&finding, baseline, &still_held) {
            finding.waiver = Some(Waiver::Accepted);
        }
        finding
    });
    Ok(judged.collect())
}

/// A record that is gone was an accepted one, unless it was a copy of one that stands.
fn was_accepted(gone: &Finding, baseline: &Baseline, still_held: &HashSet<Digest>) -> bool {
    let is_at_listed_path = || are_at_listed_paths(baseline, std::slice::from_ref(gone));
    is_listed(baseline, gone) && (!still_held.contains(&gone.identity) || is_at_listed_path())
}

/// Only these files can hold, at the tip, a finding that the steps brought in.
fn paths_given_findings(steps: &[CommitChanges]) -> HashSet<&[u8]> {
    let mut paths = HashSet::new();
    for step in steps {
        paths.extend(step.new.iter().map(|finding| &*finding.path));
        for change in &step.parents {
            paths.extend(change.arrived.iter().map(|(_, path)| &**path));
            paths.extend(change.moves.iter().map(|moved| &*moved.to));
        }
    }
    paths
}

/// A stripped record is live until it is removed or its original is back.
fn with_stripped_state(
    mut stripped: Vec<Finding>,
    tip: &Snapshot,
    policy: &Policy,
) -> Result<Vec<Finding>> {
    if stripped.is_empty() {
        return Ok(stripped);
    }
    let remainder = |finding: &Finding| match &finding.subject {
        Subject::Evidence(remainder) | Subject::Stripped(remainder) => Some(**remainder),
        _ => None,
    };
    let listing = Listing::of(tip, policy, &|_| true)?;
    let originals = listing.scan(|path| policy.rules.for_file(path).with_remainders())?;
    let restored: HashSet<_> = originals.iter().filter_map(remainder).collect();
    let wanted: Remainders = stripped
        .iter()
        .filter_map(remainder)
        .filter(|remainder| !restored.contains(remainder))
        .collect();
    let mut at_tip = Vec::new();
    if !wanted.is_empty() {
        at_tip = listing.scan(|path| wanted.search_in(policy.rules.for_file(path)))?;
        sort_by_place(&mut at_tip);
    }
    // Of equal records, the last to come is the one that stands.
    stripped.reverse();
    let partners = pair(&stripped, &at_tip);
    let judge = Judge::new(policy, &listing.breaches);
    let states = stripped.into_iter().zip(partners).rev();
    Ok(states
        .map(|(finding, partner)| {
            judged(finding, partner.map(|position| &at_tip[position]), &judge)
        })
        .collect())
}

/// A live finding is waived or not where it stands now.
fn judged(mut finding: Finding, at_tip: Option<&Finding>, judge: &Judge) -> Finding {
    finding.is_live = at_tip.is_some();
    finding.waiver = judge.waiver(at_tip.unwrap_or(&finding));
    finding
}
