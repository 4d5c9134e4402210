//! Works out which of history's findings still stand at the tip, and has them judged there.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::lineage::{Fate, trace};
use super::steps::{CommitChanges, holding};
use crate::engine::audit::{Listing, survey};
use crate::engine::compare::{Side, pair};
use crate::engine::judge::baseline::{Accepted, Reach};
use crate::engine::judge::{Judge, Judged};
use crate::error::Result;
use crate::finding::{Finding, Severity, sort_by_place};
use crate::git::{Introduction, ObjectId, Snapshot};
use crate::policy::{Baseline, Policy};
use crate::rules::retired::{Originals, StrippedSearch};

/// A finding, and the commit that brought it in.
type Dated = (Finding, Arc<Introduction>);

/// The findings that the steps brought in, oldest first. `steps` come parents first.
pub(super) fn date_and_judge(
    mut steps: Vec<CommitChanges>,
    tip_id: ObjectId,
    tip: &Snapshot,
    policy: &Policy,
    baseline: &Baseline,
) -> Result<Vec<Judged>> {
    let commits = steps.iter().filter_map(|step| Some(step.introduction.as_ref()?.commit.clone()));
    let positions: HashMap<_, _> = commits.zip(0..).collect();
    let mut stripped = Vec::new();
    for step in &mut steps {
        stripped.extend(dated(std::mem::take(&mut step.stripped), step.introduction.clone()));
    }
    let mut findings = judge_new(steps, tip_id, tip, policy, baseline)?;
    findings.extend(judge_stripped(stripped, tip, policy)?);
    findings.retain(|finding| finding.severity() != Severity::Off);
    findings.sort_by_cached_key(|finding| {
        let introduction = finding.introduction()?;
        Some((introduction.seconds, positions[&introduction.commit]))
    });
    Ok(findings)
}

fn dated(findings: Vec<Finding>, by: Option<Arc<Introduction>>) -> impl Iterator<Item = Dated> {
    findings.into_iter().zip(by.into_iter().cycle())
}

fn judge_new(
    steps: Vec<CommitChanges>,
    tip_id: ObjectId,
    tip: &Snapshot,
    policy: &Policy,
    baseline: &Baseline,
) -> Result<Vec<Judged>> {
    if steps.iter().all(|step| step.new.is_empty()) {
        return Ok(Vec::new());
    }
    let paths = paths_given_findings(&steps);
    let listing = Listing::of(tip, policy, &|path| paths.contains(path))?;
    let mut at_tip = listing.scan(|path| policy.rules.for_file(path))?;
    sort_by_place(&mut at_tip);
    let fates = trace(&steps, tip_id, &at_tip);

    let introduced = steps.into_iter().flat_map(|step| dated(step.new, step.introduction));
    let mut introduced: Vec<_> = introduced.zip(fates).collect();
    // A record that was cherry-picked to the same path on two branches is one finding.
    let kept = introduced.iter().filter(|(_, fate)| *fate != Fate::Merged);
    let kept: HashSet<_> = kept.map(|((finding, _), _)| holding(finding)).collect();
    introduced
        .retain(|((finding, _), fate)| *fate != Fate::Merged || !kept.contains(&holding(finding)));

    let judge = Judge::new(policy, &listing.breaches);
    let standing = |fate: &Fate| if let Fate::Live(at) = fate { Some(&at_tip[*at]) } else { None };
    let live = introduced.iter().filter_map(|(_, fate)| standing(fate));
    let mut live: Vec<_> = live.map(|finding| judge.judge_one(finding.clone())).collect();
    let accepted = Accepted { baseline, files: tip };
    accepted.waive_new(&mut live, Reach::History, |_| survey(tip, policy))?;
    let mut live = live.iter();
    let mut judged = Vec::from_iter(introduced.into_iter().map(|((finding, by), fate)| {
        judge.judge_in_history(finding, by, standing(&fate).and_then(|_| live.next()))
    }));
    accepted.waive_gone(&mut judged);
    Ok(judged)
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
fn judge_stripped(stripped: Vec<Dated>, tip: &Snapshot, policy: &Policy) -> Result<Vec<Judged>> {
    if stripped.is_empty() {
        return Ok(Vec::new());
    }
    let listing = Listing::of(tip, policy, &|_| true)?;
    let with_field = listing.scan(|path| policy.rules.for_file(path).in_base())?;
    let restored = with_field.iter().filter_map(|finding| finding.original());
    let restored: HashSet<_> = restored.map(|original| original.digest_if_stripped).collect();
    let not_restored = stripped.iter().filter(|(finding, _)| !restored.contains(&finding.digest()));
    let originals = &Originals::new(
        not_restored.filter_map(|(finding, _)| Some((&finding.path, finding.original()?))),
    );
    let mut at_tip = Vec::new();
    if !originals.is_empty() {
        at_tip =
            listing.scan(|path| StrippedSearch { file: policy.rules.for_file(path), originals })?;
        sort_by_place(&mut at_tip);
    }
    // Of equal records, the last to come is the one that stands.
    let latest_first = stripped.iter().rev().map(|(finding, _)| finding.clone()).collect();
    let partners = pair(&Side::new(latest_first, |_| false), &Side::new(at_tip.clone(), |_| false));
    let judge = Judge::new(policy, &listing.breaches);
    let judged =
        stripped.into_iter().zip(partners.into_iter().rev()).map(|((finding, by), partner)| {
            let standing = partner.map(|position| judge.judge_one(at_tip[position].clone()));
            judge.judge_in_history(finding, by, standing.as_ref())
        });
    Ok(judged.collect())
}
