//! Which of history's findings still stand at the tip.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};

use super::audit::{Survey, survey};
use super::lineage::Fate;
use super::outcome::{Judge, Outcome};
use super::pairing::{pair, subtract};
use crate::checks::{Goal, Removed};
use crate::error::Result;
use crate::finding::Finding;
use crate::policy::Policy;
use crate::source::Snapshot;

/// The two ends of a stretch of history, and the files that need reading there.
pub(super) struct Ends<'a> {
    pub tip: Snapshot<'a>,
    /// The commits just before a range.
    pub bases: Vec<Snapshot<'a>>,
    /// The files that history put a finding in.
    pub carriers: HashSet<BString>,
    /// The files that it changed at all.
    pub touched: HashSet<&'a [u8]>,
}

/// Adds `introduced`, which comes oldest first, to the outcome.
pub(super) fn settle(
    outcome: &mut Outcome,
    introduced: Vec<(Finding, Fate)>,
    ends: &Ends,
    policy: &Policy,
) -> Result<()> {
    if introduced.is_empty() {
        return Ok(());
    }
    let Survey { findings: mut unclaimed, breaches, .. } = standing(&introduced, ends, policy)?;
    let mut partners: Vec<Option<Finding>> = vec![None; introduced.len()];
    let mut bases = ends.bases.iter();
    for fate in [Fate::Kept, Fate::Repeated, Fate::Removed] {
        // Of equal records, the last to come is the last in its file.
        let claimants: Vec<_> =
            (0..introduced.len()).rev().filter(|index| introduced[*index].1 == fate).collect();
        if claimants.is_empty() || unclaimed.is_empty() {
            continue;
        }
        // A record from before the range is not for these to claim. Each base is taken off once.
        if fate != Fate::Kept {
            for base in bases.by_ref() {
                let earlier =
                    survey(base, policy, Goal::Offences, &|path| ends.touched.contains(path))?;
                unclaimed = subtract(unclaimed, earlier.findings).new;
            }
        }
        unclaimed.sort_by(|one, other| other.place().cmp(&one.place()));
        let positions =
            pair(&Vec::from_iter(claimants.iter().map(|index| &introduced[*index].0)), &unclaimed);
        let mut offered: Vec<_> = unclaimed.into_iter().map(Some).collect();
        for (index, position) in claimants.into_iter().zip(positions) {
            partners[index] = position.and_then(|position| offered[position].take());
        }
        unclaimed = offered.into_iter().flatten().collect();
    }

    let judge = Judge::new(policy, &breaches);
    for ((mut finding, fate), partner) in introduced.into_iter().zip(partners) {
        if let Some(introduction) = &mut finding.introduction {
            introduction.live = partner.is_some();
        }
        if partner.is_some() || fate != Fate::Repeated {
            let waiver = judge.waiver(partner.as_ref().unwrap_or(&finding));
            outcome.add(finding, waiver);
        }
    }
    outcome.findings.sort_by_key(|finding| {
        finding.introduction.as_ref().map(|introduction| introduction.seconds)
    });
    Ok(())
}

/// The findings at the tip. A stripped record counts until it is removed or its original is restored.
fn standing(introduced: &[(Finding, Fate)], ends: &Ends, policy: &Policy) -> Result<Survey> {
    let mut at_tip =
        survey(&ends.tip, policy, Goal::Offences, &|path| ends.carriers.contains(path.as_bstr()))?;
    let present: HashSet<_> = at_tip.findings.iter().map(|finding| finding.identity).collect();
    let mut removed = Removed::default();
    for (finding, _) in introduced {
        if finding.original.is_some_and(|original| !present.contains(&original))
            && let Some((rule, remainder)) = policy.retired_of(&finding.code).zip(finding.remainder)
        {
            removed.insert(remainder, rule);
        }
    }
    if !removed.is_empty() {
        let twins =
            survey(&ends.tip, policy, Goal::Twins(&removed), &|path| ends.touched.contains(path))?;
        at_tip.findings.extend(twins.findings);
        at_tip.breaches.extend(twins.breaches);
    }
    Ok(at_tip)
}
