//! Which of history's findings still stand at the tip.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};

use super::audit::survey;
use super::outcome::{Judge, Outcome};
use super::pairing::pair;
use crate::checks::{Goal, Removed};
use crate::error::Result;
use crate::finding::Finding;
use crate::policy::Policy;
use crate::source::Snapshot;

/// Adds `introduced`, which comes oldest first, to the outcome. A record can only
/// stand in a file that history put one in, so only `carriers` are read at the tip.
pub(super) fn settle<'a>(
    outcome: &mut Outcome,
    mut introduced: Vec<Finding>,
    tip: &Snapshot,
    policy: &Policy,
    carriers: &HashSet<BString>,
    touched: impl FnOnce() -> HashSet<&'a BString>,
) -> Result<()> {
    if introduced.is_empty() {
        return Ok(());
    }
    let at_tip = survey(tip, policy, Goal::Offences, &|path| carriers.contains(path.as_bstr()))?;
    let mut standing = at_tip.findings;
    let mut breaches = at_tip.breaches;

    // A stripped record stands until it is removed or its original is restored.
    let present: HashSet<_> = standing.iter().map(|finding| finding.identity).collect();
    let mut removed = Removed::default();
    for finding in introduced
        .iter()
        .filter(|finding| finding.original.is_some_and(|original| !present.contains(&original)))
    {
        if let Some((rule, remainder)) = policy.retired_of(&finding.code).zip(finding.remainder) {
            removed.insert(remainder, rule);
        }
    }
    if !removed.is_empty() {
        let touched = touched();
        let twins = survey(tip, policy, Goal::Twins(&removed), &|path| {
            touched.contains(&BString::from(path))
        })?;
        standing.extend(twins.findings);
        breaches.extend(twins.breaches);
    }
    standing.sort_by(|one, other| one.place().cmp(&other.place()));

    // Of equal records that came and went, it is the last that stands.
    introduced.reverse();
    standing.reverse();
    let partners = pair(&introduced, &standing);
    let judge = Judge::new(policy, &breaches);
    for (mut finding, partner) in introduced.into_iter().zip(partners).rev() {
        if let Some(introduction) = &mut finding.introduction {
            introduction.live = partner.is_some();
        }
        let waiver = judge.waiver(partner.map_or(&finding, |position| &standing[position]));
        outcome.add(finding, waiver);
    }
    outcome.findings.sort_by_key(|finding| {
        finding.introduction.as_ref().map(|introduction| introduction.seconds)
    });
    Ok(())
}
