//! What a run found.

use std::borrow::Cow;

use super::judge::Judged;
use crate::finding::{Help, Landing, Severity};
use crate::location::Citation;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Files,
    Change(Landing),
    Audit,
    History { commits: usize },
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
    pub findings: Vec<Judged>,
    pub waived: Vec<Judged>,
    /// How many files, or versions of files, were checked.
    pub files: usize,
    /// How many more were skipped.
    pub skipped: usize,
    /// Findings in the changed files that a base already had.
    pub existing: usize,
    pub notes: Vec<Note>,
}

impl Outcome {
    /// Takes judged findings, in the order in which to report them.
    pub fn new(mode: Mode, mut findings: Vec<Judged>, files: usize) -> Self {
        let waived = findings.extract_if(.., |finding| finding.waiver().is_some()).collect();
        Self { mode, findings, waived, files, skipped: 0, existing: 0, notes: Vec::new() }
    }

    /// Joins the outcomes of several pushed refs, which often share commits.
    pub(super) fn join(mode: Mode, outcomes: Vec<Self>) -> Self {
        let mut all = Self::new(mode, Vec::new(), 0);
        for outcome in outcomes {
            all.findings.extend(outcome.findings);
            all.waived.extend(outcome.waived);
            all.files += outcome.files;
            all.skipped += outcome.skipped;
            all.existing += outcome.existing;
            all.notes.extend(outcome.notes);
        }
        all.findings.sort_by(Judged::by_place);
        all.findings.dedup_by(|one, other| {
            let is_repeat = one.sort_key() == other.sort_key();
            // Each ref has its own configuration, and the stricter verdict stands.
            if is_repeat && one.severity() > other.severity() {
                std::mem::swap(one, other);
            }
            is_repeat
        });
        all
    }

    /// The help in words that fit the kind of change that was checked.
    pub fn help<'a>(&self, help: &'a Help) -> Cow<'a, str> {
        help.words(if let Mode::Change(landing) = self.mode { Some(landing) } else { None })
    }

    /// A waived finding that history has left behind counts as gone, and not here.
    pub fn count_waived(&self) -> usize {
        self.waived.iter().filter(|finding| finding.is_live()).count()
    }

    /// Counts the findings of one severity, but not those of history that are gone.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.is_live() && finding.severity() == severity)
            .count()
    }
}
