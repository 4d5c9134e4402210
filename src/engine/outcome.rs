//! What a run found. Every finding is shown, waived or dropped here and nowhere else.

use std::collections::{HashMap, HashSet};

use bstr::BString;

use crate::finding::{Finding, Severity};
use crate::location::Citation;
use crate::policy::{Policy, Seal};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Files,
    Change,
    Audit,
    History { commits: usize },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Waiver {
    Frozen,
    Allowed,
}

/// Something to know that is not a finding, and never changes the exit status.
#[derive(Debug)]
pub struct Note {
    pub message: String,
    pub citation: Option<Citation>,
}

#[derive(Debug)]
pub struct Outcome {
    pub mode: Mode,
    pub findings: Vec<Finding>,
    pub waived: Vec<(Waiver, Finding)>,
    /// How many files, or versions of files, were checked.
    pub files: usize,
    /// Findings in the changed files that a base already had.
    pub existing: usize,
    pub notes: Vec<Note>,
}

impl Outcome {
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            findings: Vec::new(),
            waived: Vec::new(),
            files: 0,
            existing: 0,
            notes: Vec::new(),
        }
    }

    pub(super) fn judge(
        mode: Mode,
        policy: &Policy,
        findings: Vec<Finding>,
        breaches: Vec<Breach>,
    ) -> Self {
        let mut outcome = Self::new(mode);
        let judge = Judge::new(policy, &breaches);
        // The edit is the one mistake. Its echoes stay out, unless the edit itself would pass.
        let explained: HashMap<_, _> = breaches
            .iter()
            .filter(|breach| {
                breach.finding.code.severity == Severity::Error
                    && judge.waiver(&breach.finding).is_none()
            })
            .map(|breach| (&breach.finding.path, &breach.seal))
            .collect();
        let is_echo = |finding: &Finding| {
            explained.get(&finding.path).is_some_and(|seal| seal.covers(finding.location.line))
        };
        let findings = findings.into_iter().filter(|finding| !is_echo(finding));
        for finding in findings.chain(breaches.iter().map(|breach| breach.finding.clone())) {
            let waiver = judge.waiver(&finding);
            outcome.add(finding, waiver);
        }
        outcome.sort();
        outcome
    }

    pub(super) fn add(&mut self, finding: Finding, waiver: Option<Waiver>) {
        match waiver {
            _ if finding.code.severity == Severity::Off => {}
            Some(waiver) => self.waived.push((waiver, finding)),
            None => self.findings.push(finding),
        }
    }

    pub(super) fn sort(&mut self) {
        self.findings.sort_by(|one, other| one.place().cmp(&other.place()));
    }

    /// Joins the outcomes of several pushed refs, which often share commits.
    pub fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.findings.sort_by(|one, other| {
            (one.place(), one.identity).cmp(&(other.place(), other.identity))
        });
        self.findings
            .dedup_by(|one, other| (one.place(), one.identity) == (other.place(), other.identity));
        self.waived.extend(other.waived);
        self.files += other.files;
        self.existing += other.existing;
        self.notes.extend(other.notes);
    }

    /// Findings that history has left behind do not count.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.is_live() && finding.code.severity == severity)
            .count()
    }
}

/// A pin that does not hold.
#[derive(Debug, Clone)]
pub(super) struct Breach {
    pub finding: Finding,
    pub seal: Seal,
}

pub(super) struct Judge<'a> {
    policy: &'a Policy,
    breached: HashSet<&'a BString>,
}

impl<'a> Judge<'a> {
    pub fn new(policy: &'a Policy, breaches: &'a [Breach]) -> Self {
        Self { policy, breached: breaches.iter().map(|breach| &breach.finding.path).collect() }
    }

    pub fn waiver(&self, finding: &Finding) -> Option<Waiver> {
        let pin =
            self.policy.pins.get(&finding.path).filter(|pin| !self.breached.contains(&pin.path));
        if finding.is_live() && pin.is_some_and(|pin| pin.seal.covers(finding.location.line)) {
            return Some(Waiver::Frozen);
        }
        self.policy.allows_for(finding).next().map(|_| Waiver::Allowed)
    }
}
