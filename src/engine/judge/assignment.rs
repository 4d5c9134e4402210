//! Gives each line of the baseline to at most one finding.
//!
//! Equal findings compete for the lines with their digest. Rounds of matching settle that, the
//! closest match first, so the finding that is left without a line is the one least likely to
//! have been accepted.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::Judged;
use crate::digest::{Digest, digest_bytes};
use crate::finding::Identity;
use crate::policy::Baseline;
use crate::policy::baseline::{Line, Site};
use crate::settings::Files;

/// What a finding and a line must share in one round, besides their digest.
#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    /// The file, and for a counted finding its line of text and the two around it.
    FileAndNeighbours,
    FileAndText,
    File,
    /// A counted finding has moved to another file, with its line of text unchanged.
    Text,
    /// A record may be in any file. A counted finding may be only if the line's file is gone.
    Moved,
}

pub const OWN_FILE: &[Round] = &[Round::FileAndNeighbours, Round::FileAndText, Round::File];
pub const OTHER_FILES: &[Round] = &[Round::Text, Round::Moved];

pub struct Assignment<'a> {
    baseline: &'a Baseline,
    files: &'a dyn Files,
    findings: Vec<&'a Judged>,
    /// For each finding, the index of its line.
    line_of: Vec<Option<usize>>,
    taken_lines: HashSet<usize, foldhash::fast::RandomState>,
    /// A finding that has moved takes a line with one of these paths only if no other is left.
    pub reserved_paths: HashSet<String>,
    is_file_gone: RefCell<HashMap<&'a str, bool>>,
}

/// A finding or a line in one round: what must be equal, who goes first, and its index.
type Entry = ((Digest, u64), usize, usize);

impl<'a> Assignment<'a> {
    /// `files` is the snapshot that holds the findings.
    pub fn new(baseline: &'a Baseline, files: &'a dyn Files, findings: Vec<&'a Judged>) -> Self {
        let line_of = vec![None; findings.len()];
        let (taken_lines, reserved_paths, is_file_gone) = Default::default();
        Self { baseline, files, findings, line_of, taken_lines, reserved_paths, is_file_gone }
    }

    /// Matches a whole snapshot's findings. One that a pin or an `[[allow]]` waives keeps the
    /// line that names its file, so that this line pays for no copy.
    pub fn of_snapshot(
        baseline: &'a Baseline,
        files: &'a dyn Files,
        findings: &'a [Judged],
    ) -> Self {
        let mut assignment = Self::new(baseline, files, findings.iter().collect());
        assignment.run(OWN_FILE, |_| true);
        assignment.run(OTHER_FILES, |index| findings[index].waiver.is_none());
        assignment
    }

    /// For each finding, the index of its line.
    pub fn line_of(&self) -> &[Option<usize>] {
        &self.line_of
    }

    pub fn is_taken(&self, line: usize) -> bool {
        self.taken_lines.contains(&line)
    }

    /// Runs the rounds for the findings whose index is picked and that have no line yet.
    pub fn run(&mut self, rounds: &[Round], is_picked: impl Fn(usize) -> bool) {
        let mut waiting: Vec<_> = (0..self.findings.len())
            .filter(|index| is_picked(*index) && self.findings[*index].can_be_accepted())
            .collect();
        for round in rounds {
            // Two findings may be equal now that were not in version 1. The one that has a line under
            // its old digest takes that first, and so leaves the other line to the other finding.
            for by_version_1 in [true, false] {
                waiting.retain(|index| self.line_of[*index].is_none());
                self.run_round(*round, by_version_1, &waiting);
            }
        }
    }

    fn run_round(&mut self, round: Round, by_version_1: bool, waiting: &[usize]) {
        let entry = |index: &usize| {
            let finding = self.findings[*index];
            let digest = if by_version_1 { finding.version_1_digest()? } else { finding.digest() };
            let shared = round.shared(Site::of(finding), || Baseline::spell_path(&finding.path))?;
            // Of a moved record and its backup, the one with the shorter path is the record.
            Some(((digest, shared), finding.path.len(), *index))
        };
        let mut findings: Vec<Entry> = waiting.iter().filter_map(entry).collect();
        findings.sort_unstable();
        for equals in findings.chunk_by(|one, other| one.0.0 == other.0.0) {
            let ((digest, _), _, first) = equals[0];
            let is_counted = matches!(self.findings[first].identity(), Identity::Counted(_));
            let mut lines = self.free_lines(digest, round, is_counted).into_iter().peekable();
            for (key, _, finding) in equals {
                while lines.next_if(|line| line.0 < *key).is_some() {}
                if let Some((_, _, line)) = lines.next_if(|line| line.0 == *key) {
                    self.line_of[*finding] = Some(line);
                    self.taken_lines.insert(line);
                }
            }
        }
    }

    /// The lines with this digest that take part in the round, in order.
    fn free_lines(&self, digest: Digest, round: Round, is_counted: bool) -> Vec<Entry> {
        let entry = |index: usize| {
            let line = &self.baseline.lines()[index];
            let path = self.baseline.path_of(line);
            if self.is_taken(index) || round == Round::Moved && is_counted && !self.may_move(line) {
                return None;
            }
            let is_reserved = self.reserved_paths.contains(path);
            Some(((digest, round.shared(line.site, || path)?), is_reserved.into(), index))
        };
        let mut lines: Vec<Entry> = self.baseline.indexes_of(digest).filter_map(entry).collect();
        lines.sort_unstable();
        lines
    }

    /// Whether a counted finding in any file may take the line. Version 1 does not record the
    /// text at a finding, so its lines cannot tell a move from another finding.
    fn may_move(&self, line: &Line) -> bool {
        let path = self.baseline.path_of(line);
        let is_gone = || self.files.list(path.as_bytes()).is_ok_and(|files| files.is_empty());
        line.is_version_1 || *self.is_file_gone.borrow_mut().entry(path).or_insert_with(is_gone)
    }
}

impl Round {
    /// A hash of what must be equal, or nothing for a finding or line that sits the round out.
    fn shared<P: AsRef<str>>(self, site: Option<Site>, path: impl FnOnce() -> P) -> Option<u64> {
        let text = match self {
            Self::FileAndNeighbours => site?.with_neighbours,
            Self::FileAndText | Self::Text => site?.line,
            Self::File | Self::Moved => 0,
        };
        let file = match self {
            Self::Text | Self::Moved => 0,
            _ => digest_bytes(path().as_ref().as_bytes()) as u64,
        };
        Some(file ^ u64::from(text))
    }
}
