//! `policy/loosened`: the new findings that a change hides with its own settings or baseline.
//!
//! The change is checked a second time, under the policy of its base. What that reports, and the
//! change's own policy does not, is hidden.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Base, Gate};
use crate::digest::{Digest, combine, digest_bytes};
use crate::engine::audit::survey;
use crate::engine::compare::new_against_all;
use crate::engine::judge::baseline::{Accepted, Reach};
use crate::engine::judge::{Judge, Judged, Waiver};
use crate::engine::pins::Breach;
use crate::error::{ErrorKind, Result};
use crate::finding::{Code, Finding, Severity, Violation};
use crate::policy::{BASELINE_NAME, Baseline, Policy};
use crate::rules::vocabulary::Vocabulary;
use crate::settings::Origin;

const MERGE_THE_EXEMPTION: &str = "The base branch has gained this exemption since the change forked \
    from it. Merge the base branch into this one, or rebase onto it.";

impl Gate<'_> {
    /// `shown` is the verdict under the head's policy.
    pub(super) fn loosened(&self, shown: &[Judged], breaches: &[Breach]) -> Result<Vec<Judged>> {
        // If any base has the head's policy, it is not this change that brings that policy.
        let earlier: Option<Vec<_>> = self.bases.iter().map(|base| base.policy.as_ref()).collect();
        let Some(earlier) = earlier else { return Ok(Vec::new()) };
        let hidden = self.bases.iter().map(|base| self.hidden(base, shown, breaches));
        let hidden = new_against_all(hidden.collect::<Result<_>>()?, |_| false);
        if hidden.is_empty() {
            return Ok(Vec::new());
        }

        let hidden_from_tip = self.hidden_from_base_tip(shown, breaches)?;
        let accepted = shown.iter().filter(|finding| finding.waiver() == Some(Waiver::Accepted));
        let accepted: HashSet<_> = accepted.map(|finding| spot(finding)).collect();
        // Only the base's configuration has a say on these findings.
        let (code, judge) = (&earlier[0].rules.loosened, Judge::new(earlier[0], &[]));
        let as_loosened = |finding: Finding| {
            let mut violation = self.describe(code, &finding, accepted.contains(&spot(&finding)));
            if hidden_from_tip.as_ref().is_some_and(|spots| !spots.contains(&spot(&finding))) {
                violation = violation.with_remedy(MERGE_THE_EXEMPTION);
            }
            let severity = finding.code.severity;
            judge.judge_loosened(
                Finding::new(violation, finding.path.clone(), finding.location.clone()),
                severity,
            )
        };
        let loosened = hidden.into_iter().map(as_loosened);
        Ok(loosened.filter(|finding| finding.severity() != Severity::Off).collect())
    }

    /// What would still be hidden once the change had merged the base branch. This gives nothing
    /// if that branch is unknown, or has nothing to merge.
    fn hidden_from_base_tip(
        &self,
        shown: &[Judged],
        breaches: &[Breach],
    ) -> Result<Option<HashSet<Spot>>> {
        let Some(tip) = self.base_tip else { return Ok(None) };
        let mut graph = self.repo.graph()?;
        for base in self.bases.iter().filter_map(|base| base.commit) {
            if graph.merge_bases(tip, base)? == [tip] {
                return Ok(None);
            }
        }
        let mut tip = Base::new(self.head, Some(tip))?;
        tip.read_policy(self.policy, self.overrides)?;
        Ok(Some(self.hidden(&tip, shown, breaches)?.iter().map(spot).collect()))
    }

    /// What the change would have shown under a base's policy, and does not under its own.
    fn hidden(&self, base: &Base, shown: &[Judged], breaches: &[Breach]) -> Result<Vec<Finding>> {
        let earlier = self.policy_of(base);
        let mut strict = self.verdict(earlier, &breaches_under(earlier, breaches))?.findings;
        // Naming a stray configuration under `rules` is the remedy for it, and hides nothing.
        strict.retain(|finding| !Arc::ptr_eq(&finding.code, &earlier.rules.ignored));
        strict.retain(|finding| !Vocabulary::is_on_declaration(&self.policy.rules, finding));
        if !strict.is_empty() {
            // A change that repairs the baseline must be able to land, so an invalid one is no
            // error here. It accepts nothing.
            let baseline = match Baseline::read(&base.snapshot) {
                Err(error) if error.kind() == ErrorKind::Config => Baseline::default(),
                read => read?,
            };
            Accepted { baseline: &baseline, files: self.head }.waive_new(
                &mut strict,
                Reach::OneChange,
                |_| survey(self.head, earlier),
            )?;
        }
        strict.retain(|finding| finding.waiver().is_none());
        // An error that became a warning is still reported, so it counts as hidden only where
        // loosening has to fail the run.
        let lowering_hides = earlier.rules.loosened.severity == Severity::Error;
        Ok(not_shown(strict, shown, lowering_hides))
    }

    /// Says which setting hides the finding.
    fn describe(&self, code: &Arc<Code>, hidden: &Finding, is_accepted: bool) -> Violation {
        let declaration = hidden.details().and_then(|details| details.citation.as_deref().cloned());
        let other_setting = || Some(hiding_setting(self.policy, hidden)?.cite("hides it"));
        let citation = declaration.or_else(other_setting).filter(|_| !is_accepted);
        let setting = match &citation {
            Some(citation) => format!("at {}:{}", citation.path, citation.location.line),
            None if is_accepted => format!("in {BASELINE_NAME}"),
            None => "by what it changes in the rules or in `include`".to_owned(),
        };
        let message = format!(
            "this change hides its own new {} ({}) {setting}",
            hidden.code.name,
            hidden.full_message()
        );
        let mut violation = Violation::new(code, hidden.span.clone(), b"", 0, message);
        violation.set_digest(combine(hidden.digest(), digest_bytes(code.name.as_bytes())));
        violation.pointer = hidden.pointer.clone();
        violation.details_mut().citation = citation.map(Box::new);
        violation
    }
}

/// The findings of `strict` that the report of `shown` lacks.
fn not_shown(mut strict: Vec<Judged>, shown: &[Judged], lowering_hides: bool) -> Vec<Finding> {
    let shows = |shown: &Judged, finding: &Judged| {
        !lowering_hides || shown.severity() >= finding.severity()
    };
    let mut by_spot: HashMap<Spot, Vec<&Judged>> = HashMap::new();
    for finding in shown.iter().filter(|finding| finding.waiver().is_none()) {
        by_spot.entry(spot(finding)).or_default().push(finding);
    }
    let take = |candidates: Option<&mut Vec<&Judged>>, finding: &Judged| {
        candidates.is_some_and(|list| list.pop_if(|shown| shows(shown, finding)).is_some())
    };
    strict.retain(|finding| !take(by_spot.get_mut(&spot(finding)), finding));

    // Of several equal findings, two baselines may each blame another one.
    let mut by_digest: HashMap<Digest, Vec<&Judged>> = HashMap::new();
    for finding in by_spot.into_values().flatten() {
        by_digest.entry(finding.digest()).or_default().push(finding);
    }
    strict.retain(|finding| !take(by_digest.get_mut(&finding.digest()), finding));
    strict.into_iter().map(Judged::into_finding).collect()
}

/// Pairs findings across two policies. Their identities cannot, because a rule's id and settings
/// are part of those.
#[derive(PartialEq, Eq, Hash)]
struct Spot {
    path: Arc<[u8]>,
    line_and_column: (usize, u32),
    /// The code without its rule's id, as a renamed rule still reports the same thing.
    check: String,
}

fn spot(finding: &Finding) -> Spot {
    Spot {
        path: Arc::clone(&finding.path),
        line_and_column: (finding.location.line, finding.location.column),
        check: finding.code.name[finding.code.rule().len()..].to_owned(),
    }
}

/// The breaches of a base's pins, with the severity that the base gives them.
fn breaches_under(earlier: &Policy, breaches: &[Breach]) -> Vec<Breach> {
    let mut breaches: Vec<_> = breaches
        .iter()
        .filter(|breach| earlier.pins.contains_key(&breach.pin.path))
        .cloned()
        .collect();
    for Breach { finding, .. } in &mut breaches {
        let code = if finding.unread().is_some() {
            &earlier.rules.unreadable
        } else {
            &earlier.rules.frozen_changed
        };
        finding.violation.code = Arc::clone(code);
    }
    breaches
}

fn hiding_setting<'a>(policy: &'a Policy, finding: &Finding) -> Option<&'a Origin> {
    let is_lowered = policy
        .rules
        .codes
        .iter()
        .any(|code| code.name == finding.code.name && code.severity < finding.code.severity);
    let exclusion = policy.scope.exclusion_origin(&finding.path);
    let severity = || policy.severity_origin(&finding.code).filter(|_| is_lowered);
    let allow =
        || policy.allows.waiving(finding).next().map(|position| policy.allows.origin(position));
    let pin =
        || policy.pin_of(&finding.path).filter(|pin| pin.covers(finding)).map(|pin| &pin.origin);
    let rule = || policy.rules.with_id(finding.code.rule())?.info().lenient_setting(&finding.path);
    exclusion.or_else(severity).or_else(allow).or_else(pin).or_else(rule)
}
