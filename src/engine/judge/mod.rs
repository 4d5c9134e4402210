//! The one place that gives a finding its severity and its waiver, or drops it.
//!
//! Pins and `[[allow]]` entries are decided here, for each finding alone. The baseline counts equal
//! findings across a whole snapshot, so `baseline` applies it in a second step. `assignment` gives
//! each of its lines to one finding, and `copies` words the findings that are left.

mod assignment;
pub(super) mod baseline;
mod copies;

use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use super::pins::Breach;
use crate::finding::{Finding, Severity, sort_by_place};
use crate::git::Introduction;
use crate::policy::Policy;

/// A finding with its verdict. Its fields are private, so only the judge can set them.
#[derive(Debug, Clone)]
pub struct Judged {
    finding: Finding,
    severity: Severity,
    waiver: Option<Waiver>,
    introduction: Option<Arc<Introduction>>,
    is_live: bool,
}

/// The setting that keeps a finding from being reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Waiver {
    /// A line of the baseline.
    Accepted,
    Frozen,
    Allowed,
}

impl Judged {
    pub fn severity(&self) -> Severity {
        self.severity
    }

    pub fn waiver(&self) -> Option<Waiver> {
        self.waiver
    }

    /// In an audit of history, the commit that brought the finding in.
    pub fn introduction(&self) -> Option<&Introduction> {
        self.introduction.as_deref()
    }

    /// False for a finding of history that the latest commit no longer has.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// Whether it fails a run by itself.
    pub fn fails(&self) -> bool {
        self.severity == Severity::Error && self.is_live && self.waiver.is_none()
    }

    pub fn by_place(one: &Self, other: &Self) -> Ordering {
        one.sort_key().cmp(&other.sort_key())
    }

    pub fn finding(&self) -> &Finding {
        &self.finding
    }

    pub fn into_finding(self) -> Finding {
        self.finding
    }
}

impl Deref for Judged {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.finding
    }
}

pub(super) struct Judge<'a> {
    policy: &'a Policy,
    breaches: HashMap<&'a [u8], &'a Breach>,
}

impl<'a> Judge<'a> {
    /// `breaches` must have every broken pin among the files to be judged.
    pub fn new(policy: &'a Policy, breaches: &'a [Breach]) -> Self {
        let by_path = breaches.iter().map(|breach| (breach.pin.path.as_slice(), breach));
        Self { policy, breaches: by_path.collect() }
    }

    /// Judges the findings and the broken pins, in the order of their places.
    pub fn judge(&self, mut findings: Vec<Finding>) -> Vec<Judged> {
        findings.retain(|finding| !self.follows_from_breach(finding));
        findings.extend(self.breaches.values().map(|breach| breach.finding.clone()));
        findings.retain(|finding| finding.code.severity != Severity::Off);
        sort_by_place(&mut findings);
        findings.into_iter().map(|finding| self.judge_one(finding)).collect()
    }

    pub fn judge_one(&self, finding: Finding) -> Judged {
        let pin = self.policy.pin_of(&finding.path);
        let is_frozen = pin.is_some_and(|pin| pin.covers(&finding))
            && !self.breaches.contains_key(&*finding.path);
        let judged = self.judge_without_pins(finding);
        if is_frozen { Judged { waiver: Some(Waiver::Frozen), ..judged } } else { judged }
    }

    fn judge_without_pins(&self, finding: Finding) -> Judged {
        let waiver = self.policy.allows.waive(&finding).then_some(Waiver::Allowed);
        let severity = finding.code.severity;
        Judged { finding, severity, waiver, introduction: None, is_live: true }
    }

    /// Judges a `policy/loosened`. Hiding a warning is no worse than that warning.
    pub fn judge_loosened(&self, loosened: Finding, hidden: Severity) -> Judged {
        let judged = self.judge_without_pins(loosened);
        Judged { severity: judged.severity.min(hidden), ..judged }
    }

    /// Judges a finding as a commit brought it in. If it is still there in the latest commit,
    /// `at_tip` is its verdict there, which holds for it.
    pub fn judge_in_history(
        &self,
        finding: Finding,
        introduction: Arc<Introduction>,
        at_tip: Option<&Judged>,
    ) -> Judged {
        let judged = self.judge_without_pins(finding);
        let waiver = at_tip.unwrap_or(&judged).waiver;
        Judged { waiver, introduction: Some(introduction), is_live: at_tip.is_some(), ..judged }
    }

    pub fn fails(&self, breach: &Breach) -> bool {
        self.judge_one(breach.finding.clone()).fails()
    }

    /// Editing a frozen file is one mistake. So the findings that its pin used to waive stay out
    /// of the report, unless the edit itself would pass.
    fn follows_from_breach(&self, finding: &Finding) -> bool {
        self.breaches.get(&*finding.path).is_some_and(|breach| {
            let is_same_cause = finding.unread().is_some() && breach.finding.unread().is_some();
            (is_same_cause || breach.pin.covers(finding)) && self.fails(breach)
        })
    }
}
