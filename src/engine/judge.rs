//! The one place where a finding is shown, waived or dropped.

use std::collections::HashMap;

use super::pins::Breach;
use crate::finding::{Finding, Severity, Waiver, sort_by_place};
use crate::policy::Policy;

pub(super) struct Judge<'a> {
    policy: &'a Policy,
    breaches: HashMap<&'a [u8], &'a Breach>,
}

impl<'a> Judge<'a> {
    /// `breaches` must have every broken pin among the files to be judged.
    pub fn new(policy: &'a Policy, breaches: &'a [Breach]) -> Self {
        Self {
            policy,
            breaches: breaches.iter().map(|breach| (breach.pin.path.as_slice(), breach)).collect(),
        }
    }

    /// The findings with the breaches among them, each with its waiver, in the order of their
    /// places.
    pub fn judge(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain(|finding| !self.follows_from_breach(finding));
        findings.extend(self.breaches.values().map(|breach| breach.finding.clone()));
        self.waive(&mut findings);
        sort_by_place(&mut findings);
        findings
    }

    /// Drops the findings whose code is off, and gives the others their waivers.
    pub fn waive(&self, findings: &mut Vec<Finding>) {
        findings.retain(|finding| finding.severity != Severity::Off);
        findings.iter_mut().for_each(|finding| finding.waiver = self.waiver(finding));
    }

    pub fn waiver(&self, finding: &Finding) -> Option<Waiver> {
        let pin = self
            .policy
            .pin_of(&finding.path)
            .filter(|_| !self.breaches.contains_key(&*finding.path));
        if finding.is_live && pin.is_some_and(|pin| pin.covers(finding)) {
            return Some(Waiver::Frozen);
        }
        self.policy.allows.waive(finding).then_some(Waiver::Allowed)
    }

    pub fn fails(&self, breach: &Breach) -> bool {
        breach.finding.severity == Severity::Error && self.waiver(&breach.finding).is_none()
    }

    /// Editing a frozen file is one mistake. The findings that its pin used to waive stay
    /// out of the report, unless the edit itself would pass.
    fn follows_from_breach(&self, finding: &Finding) -> bool {
        self.breaches.get(&*finding.path).is_some_and(|breach| {
            let is_same_cause = finding.is_unread() && breach.finding.is_unread();
            (is_same_cause || breach.pin.covers(finding)) && self.fails(breach)
        })
    }
}
