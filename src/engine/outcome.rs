//! What a run found.

use std::borrow::Cow;

use crate::finding::{Finding, Severity, sort_by_place};
use crate::location::Citation;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Files,
    Change(Landing),
    Audit,
    History { commits: usize },
}

/// How a change gets past the check that it is under.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Landing {
    Commit,
    Push,
    PullRequest,
}

impl Mode {
    /// An exemption counts only once it is in the base, so the help names the step that puts it
    /// there.
    pub fn reword(self, help: &str) -> Cow<'_, str> {
        const ANY_STEP: &str = "in a change of its own";
        match self {
            Self::Change(landing) if help.contains(ANY_STEP) => {
                let step = match landing {
                    Landing::Commit => "in a commit of its own",
                    Landing::Push => "in a push of its own",
                    Landing::PullRequest => "in a merged pull request of its own",
                };
                help.replace(ANY_STEP, step).into()
            }
            _ => help.into(),
        }
    }
}

/// Something to know that is not a finding, and never changes the exit status.
#[derive(Debug)]
pub struct Note {
    pub message: String,
    pub citation: Option<Citation>,
}

impl Note {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), citation: None }
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub mode: Mode,
    pub findings: Vec<Finding>,
    pub waived: Vec<Finding>,
    /// How many files, or versions of files, were checked.
    pub files: usize,
    /// Findings in the changed files that a base already had.
    pub existing: usize,
    pub notes: Vec<Note>,
}

impl Outcome {
    /// Takes judged findings, in the order in which to report them.
    pub fn new(mode: Mode, mut findings: Vec<Finding>, files: usize) -> Self {
        let waived = findings.extract_if(.., |finding| finding.waiver.is_some()).collect();
        Self { mode, findings, waived, files, existing: 0, notes: Vec::new() }
    }

    /// Joins the outcomes of several pushed refs, which often share commits.
    pub(super) fn join(mode: Mode, outcomes: Vec<Self>) -> Self {
        let mut all = Self::new(mode, Vec::new(), 0);
        for outcome in outcomes {
            all.findings.extend(outcome.findings);
            all.waived.extend(outcome.waived);
            all.files += outcome.files;
            all.existing += outcome.existing;
            all.notes.extend(outcome.notes);
        }
        sort_by_place(&mut all.findings);
        all.findings.dedup_by(|one, other| {
            let is_repeat = one.place() == other.place();
            // Each ref has its own configuration, and the stricter verdict stands.
            if is_repeat && one.severity > other.severity {
                std::mem::swap(one, other);
            }
            is_repeat
        });
        all
    }

    pub fn help<'a>(&self, finding: &'a Finding) -> Cow<'a, str> {
        self.mode.reword(finding.help())
    }

    /// Findings that history has left behind do not count.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.is_live && finding.severity == severity)
            .count()
    }
}
