//! `accept --prune`: which lines of the baseline can be dropped with no loss.

use std::collections::{BTreeSet, HashMap};

use bstr::ByteSlice;

use super::judge::Judged;
use super::scan::FileScan;
use super::unused_lines::unused_lines;
use super::workspace::Workspace;
use crate::disk::Untracked;
use crate::error::Result;
use crate::input::{Content, FileKind};
use crate::policy::Baseline;
use crate::rules::SyntaxCheck;

pub enum Pruning {
    /// A file cannot be read, and any accepted record may have moved into it.
    Blocked(Judged),
    Possible {
        /// The indexes of the lines to drop.
        lines: Vec<usize>,
        /// The files whose lines match nothing, and stay because the file is damaged.
        damaged_files: BTreeSet<String>,
    },
}

impl Workspace {
    pub fn plan_pruning(&self) -> Result<Pruning> {
        let Self { policy, baseline, .. } = self;
        let (paths, mut findings) = self.survey(Untracked::UnlessIgnored)?;
        let checked = || paths.iter().map(|path| path.as_slice());
        let mut lines = unused_lines(self.accepted(), policy, &findings, checked())?;
        self.accepted().waive_all(&mut findings);
        let is_unreadable = |finding: &Judged| finding.code.name == policy.rules.unreadable.name;
        if let Some(finding) =
            findings.into_iter().find(|it| is_unreadable(it) && it.waiver().is_none())
        {
            return Ok(Pruning::Blocked(finding));
        }

        let path_of = |index: &usize| baseline.path_of(&baseline.lines()[*index]);
        let files: HashMap<_, _> =
            checked().map(|path| (Baseline::spell_path(path), path)).collect();
        let mut damaged_files = BTreeSet::new();
        for spelled in BTreeSet::from_iter(lines.iter().map(path_of)) {
            if let Some(path) = files.get(spelled)
                && self.is_damaged(path)?
            {
                damaged_files.insert(spelled.to_owned());
            }
        }
        lines.retain(|index| !damaged_files.contains(path_of(index)));
        Ok(Pruning::Possible { lines, damaged_files })
    }

    /// The markers of a merge conflict count too, as they can change a record that still parses.
    fn is_damaged(&self, path: &[u8]) -> Result<bool> {
        let Some(content) = self.disk.content(path)? else { return Ok(false) };
        let bytes = content.into_bytes()?;
        let has_marker =
            |marker: &str| bytes.lines().any(|line| line.starts_with(marker.as_bytes()));
        if has_marker("<<<<<<< ") && has_marker(">>>>>>> ") {
            return Ok(true);
        }
        let check =
            SyntaxCheck { kind: FileKind::of(path), unreadable: &self.policy.rules.unreadable };
        let scan = FileScan::named(&self.policy, &check, path);
        Ok(!scan
            .content(Content::of_bytes(bytes), &|| self.disk.large_files())?
            .findings
            .is_empty())
    }
}
