//! Shows the new findings that only the same change's configuration hides.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Base, Gate};
use crate::digest::{combine, digest_bytes};
use crate::engine::audit::survey;
use crate::engine::compare::new_against_all;
use crate::engine::judge::baseline::{Accepted, Reach};
use crate::engine::judge::{Judge, Judged, Waiver};
use crate::engine::pins::Breach;
use crate::error::{ErrorKind, Result};
use crate::finding::{Finding, Identity, Severity, Violation};
use crate::policy::{BASELINE_NAME, Baseline, Policy};
use crate::rules::vocabulary::Vocabulary;
use crate::settings::Origin;

impl Gate<'_> {
    /// `shown` is the verdict under the head's policy.
    pub(super) fn loosened(&self, shown: &[Judged], breaches: &[Breach]) -> Result<Vec<Judged>> {
        // If any base has the head's policy, it is not this change that brings it.
        let earlier: Option<Vec<_>> = self.bases.iter().map(|base| base.policy.as_ref()).collect();
        let Some(earlier) = earlier else { return Ok(Vec::new()) };
        let hidden = self.bases.iter().map(|base| self.hidden(base, shown, breaches));
        let hidden = new_against_all(hidden.collect::<Result<_>>()?, |_| false);
        let accepted = shown.iter().filter(|finding| finding.waiver() == Some(Waiver::Accepted));
        let accepted: HashSet<_> = accepted.map(|finding| spot(finding)).collect();
        let mut loosened: Vec<_> = hidden
            .into_iter()
            .map(|finding| {
                let is_accepted = accepted.contains(&spot(&finding));
                self.as_loosened(earlier[0], finding, is_accepted)
            })
            .collect();
        loosened.retain(|finding| finding.severity() != Severity::Off);
        Ok(loosened)
    }

    /// What the change would have shown under a base's policy, and does not under its own.
    fn hidden(&self, base: &Base, shown: &[Judged], breaches: &[Breach]) -> Result<Vec<Finding>> {
        let earlier = self.policy_of(base);
        let mut strict = self.verdict(earlier, &breaches_under(earlier, breaches))?.findings;
        // Naming such a file under `rules` is the remedy, and hides nothing.
        strict.retain(|finding| !Arc::ptr_eq(&finding.code, &earlier.rules.ignored));
        strict.retain(|finding| !Vocabulary::is_on_declaration(&self.policy.rules, finding));
        if !strict.is_empty() {
            // A change that mends a baseline must be able to land, so an invalid one accepts
            // nothing.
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
        let shown = shown.iter().filter(|finding| finding.waiver().is_none());
        let shown: HashMap<_, _> =
            shown.map(|finding| (spot(finding), finding.severity())).collect();
        let is_hidden = |finding: &Judged| match shown.get(&spot(finding)) {
            // A lowered error is in plain sight, and only matters where loosening must fail.
            Some(severity) => {
                *severity < finding.severity() && earlier.rules.loosened.severity == Severity::Error
            }
            None => true,
        };
        strict.retain(|finding| finding.waiver().is_none() && is_hidden(finding));
        Ok(strict.into_iter().map(Judged::into_finding).collect())
    }

    /// Only the base's configuration has a say on this finding.
    fn as_loosened(&self, earlier: &Policy, hidden: Finding, is_accepted: bool) -> Judged {
        let declaration = hidden.details().and_then(|details| details.citation.as_deref().cloned());
        let other_setting = || Some(hiding_setting(self.policy, &hidden)?.cite("hides it"));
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
        let code = &earlier.rules.loosened;
        let mut violation = Violation::new(code, hidden.span.clone(), b"", 0, message);
        violation.identity =
            Identity::Record(combine(hidden.digest(), digest_bytes(code.name.as_bytes())));
        violation.pointer = hidden.pointer.clone();
        violation.details_mut().citation = citation.map(Box::new);
        let severity = hidden.code.severity;
        Judge::new(earlier, &[]).judge_loosened(Finding { violation, ..hidden }, severity)
    }
}

/// The same under two policies. The identity is not, as a rule's settings say what its record is.
fn spot(finding: &Finding) -> (&[u8], usize, u32, &str) {
    let (path, line, column, code, _) = finding.sort_key();
    (path, line, column, code)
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
