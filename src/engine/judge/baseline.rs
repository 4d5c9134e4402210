//! Waives the findings that the baseline lists. `assignment` decides which finding gets a line.

use std::collections::{HashMap, HashSet};

use super::assignment::{Assignment, OTHER_FILES, OWN_FILE};
use super::copies::call_copy;
use super::{Judged, Waiver};
use crate::digest::Digest;
use crate::error::Result;
use crate::finding::Identity;
use crate::policy::Baseline;
use crate::settings::Files;

/// A baseline, with the snapshot whose findings it is applied to.
#[derive(Clone, Copy)]
pub struct Accepted<'a> {
    pub baseline: &'a Baseline,
    pub files: &'a dyn Files,
}

/// How far a finding that a change brought in may be from the file that its line names.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The change raised the count, so a counted finding did not move here from another file.
    OneChange,
    /// Later commits may have moved it.
    History,
}

impl Accepted<'_> {
    /// Whether some line has the finding's digest.
    pub fn lists(self, finding: &Judged) -> bool {
        let has_lines = |digest| !self.baseline.indexes_of(digest).is_empty();
        finding.can_be_accepted() && finding.digests().any(has_lines)
    }

    /// `findings` are all of the snapshot's.
    pub fn waive_all(self, findings: &mut [Judged]) {
        if self.baseline.lines().is_empty() {
            return;
        }
        let line_of =
            Assignment::of_snapshot(self.baseline, self.files, findings).line_of().to_vec();
        waive(findings, &line_of, &[]);
    }

    /// `findings` are those that a change brought in, so the snapshot's other findings get their
    /// lines first. `survey` gives all of the snapshot's findings that have one of some digests.
    /// It may read every file, so it is called only if a line could waive something.
    pub fn waive_new(
        self,
        findings: &mut [Judged],
        reach: Reach,
        survey: impl FnOnce(&HashSet<Digest>) -> Result<Vec<Judged>>,
    ) -> Result<()> {
        let listed = || findings.iter().filter(|new| new.waiver.is_none() && self.lists(new));
        let digests: HashSet<_> = listed().flat_map(|finding| finding.digests()).collect();
        if digests.is_empty() {
            return Ok(());
        }
        let places: HashSet<_> = findings.iter().map(|finding| finding.sort_key()).collect();
        let mut old = survey(&digests)?;
        old.retain(|finding| !places.contains(&finding.sort_key()));

        let all: Vec<_> = findings.iter().chain(&old).collect();
        let is_old = |index: usize| index >= findings.len();
        let is_waived = |index: usize| all[index].waiver.is_some();
        let mut assignment = Assignment::new(self.baseline, self.files, all.clone());
        assignment.reserved_paths = listed().map(|new| Baseline::spell_path(&new.path)).collect();
        assignment.run(OWN_FILE, is_old);
        assignment.run(OTHER_FILES, |index| is_old(index) && !is_waived(index));
        assignment.run(OWN_FILE, |index| !is_old(index));
        // A pinned or allowed record that has moved still holds its line against a copy.
        assignment.run(OTHER_FILES, |index| is_old(index) && reach == Reach::OneChange);
        assignment.run(OTHER_FILES, |index| {
            let may_have_moved =
                reach == Reach::History || matches!(all[index].identity(), Identity::Record(_));
            !is_old(index) && !is_waived(index) && may_have_moved
        });
        let line_of = assignment.line_of().to_vec();
        waive(findings, &line_of, &old);
        Ok(())
    }

    /// Waives the findings of history that are gone and were accepted. One that was only a copy
    /// of a record that still stands was not accepted, unless a line names its file.
    pub fn waive_gone(self, findings: &mut [Judged]) {
        let live = findings.iter().filter(|finding| finding.is_live);
        let still_held: HashSet<_> = live.map(|finding| finding.digest()).collect();
        let lines = self.baseline.lines().iter();
        let named: HashSet<_> =
            lines.map(|line| (line.digest, self.baseline.path_of(line))).collect();
        for gone in findings.iter_mut().filter(|gone| !gone.is_live && gone.waiver.is_none()) {
            let path = Baseline::spell_path(&gone.path);
            let is_named = gone.digests().any(|digest| named.contains(&(digest, &path)));
            if self.lists(gone) && (is_named || !still_held.contains(&gone.digest())) {
                gone.waiver = Some(Waiver::Accepted);
            }
        }
    }

    /// Whether each listed finding has a line that names its file. If so, no other file can
    /// change their verdict.
    pub fn are_at_listed_paths(self, findings: &[Judged]) -> bool {
        if self.baseline.lines().is_empty() {
            return true;
        }
        let mut assignment = Assignment::new(self.baseline, self.files, findings.iter().collect());
        assignment.run(OWN_FILE, |_| true);
        let mut with_lines = findings.iter().zip(assignment.line_of());
        with_lines.all(|(finding, line)| {
            line.is_some() || finding.waiver.is_some() || !self.lists(finding)
        })
    }

    /// The indexes of the lines that no finding has. `findings` are all of the snapshot's.
    pub fn unmatched_lines(self, findings: &[Judged]) -> Vec<usize> {
        let mut assignment = Assignment::of_snapshot(self.baseline, self.files, findings);
        assignment.run(OTHER_FILES, |_| true);
        (0..self.baseline.lines().len()).filter(|line| !assignment.is_taken(*line)).collect()
    }
}

/// `line_of` has an entry for each of the `findings`, and then one for each of the `others`.
fn waive(findings: &mut [Judged], line_of: &[Option<usize>], others: &[Judged]) {
    let with_lines = || findings.iter().chain(others).zip(line_of);
    let is_left =
        |(finding, line): &(&Judged, &Option<usize>)| line.is_none() && finding.waiver.is_none();
    let left: HashSet<_> =
        with_lines().filter(is_left).map(|(finding, _)| finding.digest()).collect();
    let mut originals = HashMap::new();
    for (original, _) in
        with_lines().filter(|(finding, line)| line.is_some() && left.contains(&finding.digest()))
    {
        originals
            .entry(original.digest())
            .or_insert((original.path.clone(), original.location.line));
    }
    for (finding, line) in
        findings.iter_mut().zip(line_of).filter(|(finding, _)| finding.waiver.is_none())
    {
        if line.is_some() {
            finding.waiver = Some(Waiver::Accepted);
        } else if let Some((path, line)) = originals.get(&finding.digest()) {
            call_copy(&mut finding.finding, path, *line);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Accepted, Baseline, Judged};
    use crate::engine::judge::Judge;
    use crate::finding::{Finding, Violation};
    use crate::policy::Policy;
    use crate::settings::NoFiles;

    /// Each letter is a file that holds the same record.
    fn findings(paths: &str) -> Vec<Judged> {
        let policy = Policy::built_in().unwrap();
        let violation = Violation::new(&policy.rules.unreadable, 0..0, b"", 1, "");
        let finding = |path| Finding::on_whole_file(violation.clone(), &[path]);
        paths.bytes().map(|path| Judge::new(&policy, &[]).judge_one(finding(path))).collect()
    }

    fn baseline(paths: &str) -> Baseline {
        let text = Baseline::default().text_with(findings(paths).iter().map(Judged::finding));
        Baseline::parse(text.as_bytes()).unwrap()
    }

    #[test]
    fn a_copy_is_reported_at_a_path_that_no_line_names() {
        for (listed, held, reported) in [
            ("a", "b", ""),
            ("b", "ab", "a"),
            ("a", "bc", "c"),
            ("ab", "aab", "a"),
            ("cc", "abc", "b"),
        ] {
            let mut findings = findings(held);
            Accepted { baseline: &baseline(listed), files: &NoFiles }.waive_all(&mut findings);
            findings.retain(|finding| finding.waiver.is_none());
            let paths: String =
                findings.iter().map(|finding| char::from(finding.path[0])).collect();
            assert_eq!(paths, reported, "{listed} for {held}");
        }
    }

    #[test]
    fn a_line_is_unmatched_once_no_record_is_left_for_it() {
        for (listed, held, unmatched) in
            [("ab", "b", "a"), ("a", "b", ""), ("aab", "a", "ab"), ("a", "", "a")]
        {
            let baseline = &baseline(listed);
            let lines = Accepted { baseline, files: &NoFiles }.unmatched_lines(&findings(held));
            let paths = lines.iter().map(|line| baseline.path_of(&baseline.lines()[*line]));
            assert_eq!(paths.collect::<String>(), unmatched);
        }
    }
}
