//! Which findings the baseline waives.
//!
//! A finding is waived while its snapshot holds no more equal records than the baseline lists.
//! Records that a pin or an `[[allow]]` waives are not counted.

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;

use super::{Judged, Waiver};
use crate::digest::Digest;
use crate::engine::counts::take_one;
use crate::error::Result;
use crate::policy::Baseline;
use crate::policy::baseline::Line;

pub fn is_listed(baseline: &Baseline, finding: &Judged) -> bool {
    finding.waiver.is_none()
        && finding.can_be_accepted()
        && !baseline.lines_of(finding.digest()).is_empty()
}

/// `findings` are all of a snapshot's, judged.
pub fn waive_all(baseline: &Baseline, findings: &mut [Judged]) {
    waive(baseline, findings, |_, here| here);
}

/// `findings` are those that a change brought in, so any excess is laid to them.
/// `survey` gives all of the snapshot's. It reads every file, and is asked only if that matters.
pub fn waive_new(
    baseline: &Baseline,
    findings: &mut [Judged],
    survey: impl FnOnce() -> Result<Vec<Judged>>,
) -> Result<()> {
    if !findings.iter().any(|finding| is_listed(baseline, finding)) {
        return Ok(());
    }
    let mut held: HashMap<Digest, usize, RandomState> = HashMap::default();
    for finding in survey()?.iter().filter(|finding| is_listed(baseline, finding)) {
        *held.entry(finding.digest()).or_default() += 1;
    }
    waive(baseline, findings, |digest, here| held.get(&digest).copied().unwrap_or(0).max(here));
    Ok(())
}

/// Whether each listed finding stands where a line says. No record elsewhere can displace those.
pub fn are_at_listed_paths(baseline: &Baseline, findings: &[Judged]) -> bool {
    let groups = equal_groups(findings, |finding| is_listed(baseline, finding));
    groups.chunk_by(|one, other| one.0 == other.0).all(|group| {
        let lines = baseline.lines_of(group[0].0);
        Matching::of(lines, group.iter().map(|(_, position)| &findings[*position]))
            .has_line
            .iter()
            .all(|has| *has)
    })
}

/// Waives the findings of history that are gone and were accepted ones. One that was only a copy
/// of a record that still stands was not.
pub fn waive_gone(baseline: &Baseline, findings: &mut [Judged]) {
    let live = findings.iter().filter(|finding| finding.is_live);
    let still_held: HashSet<_> = live.map(|finding| finding.digest()).collect();
    for gone in
        findings.iter_mut().filter(|finding| !finding.is_live && is_listed(baseline, finding))
    {
        if !still_held.contains(&gone.digest())
            || are_at_listed_paths(baseline, std::slice::from_ref(gone))
        {
            gone.waiver = Some(Waiver::Accepted);
        }
    }
}

/// `held` gets a digest with its count in `findings`, and gives its count in the snapshot.
fn waive(baseline: &Baseline, findings: &mut [Judged], held: impl Fn(Digest, usize) -> usize) {
    let groups = equal_groups(findings, |finding| is_listed(baseline, finding));
    for group in groups.chunk_by(|one, other| one.0 == other.0) {
        let (digest, _) = group[0];
        let lines = baseline.lines_of(digest);
        let excess = held(digest, group.len()).saturating_sub(lines.len());
        let mut positions: Vec<_> = group.iter().map(|(_, position)| *position).collect();
        if excess > 0 {
            // The last are reported: those at paths that no line names, and of them the latest.
            let Matching { has_line, .. } =
                Matching::of(lines, positions.iter().map(|at| &findings[*at]));
            let mut ranked: Vec<_> = has_line.into_iter().map(|has| !has).zip(positions).collect();
            ranked.sort_unstable();
            positions = ranked.into_iter().map(|(_, position)| position).collect();
        }
        for position in positions.into_iter().rev().skip(excess) {
            findings[position].waiver = Some(Waiver::Accepted);
        }
    }
}

/// The lines that match a finding. `findings` are all of a snapshot's, waived or not.
pub fn lines_in_use<'a>(baseline: &'a Baseline, findings: &[Judged]) -> Vec<&'a Line> {
    let mut used = Vec::new();
    let groups = equal_groups(findings, |finding| !baseline.lines_of(finding.digest()).is_empty());
    for group in groups.chunk_by(|one, other| one.0 == other.0) {
        let mut lines: Vec<_> = baseline.lines_of(group[0].0).iter().collect();
        if lines.len() > group.len() {
            let equal = group.iter().map(|(_, position)| &findings[*position]);
            let Matching { mut spare, .. } = Matching::of(baseline.lines_of(group[0].0), equal);
            // Lines whose path no longer has the record go first.
            lines.sort_by_cached_key(|line| take_one(&mut spare, &*line.path));
            lines.truncate(group.len());
        }
        used.extend(lines);
    }
    used
}

/// The digest and position of each wanted finding, with equal digests together.
fn equal_groups(findings: &[Judged], wanted: impl Fn(&Judged) -> bool) -> Vec<(Digest, usize)> {
    let wanted = findings.iter().enumerate().filter(|(_, finding)| wanted(finding));
    let mut groups: Vec<_> =
        wanted.map(|(position, finding)| (finding.digest(), position)).collect();
    groups.sort_unstable();
    groups
}

/// Pairs equal findings with the lines that name their paths.
struct Matching<'a> {
    has_line: Vec<bool>,
    /// How many lines of each path are left.
    spare: HashMap<&'a str, usize, RandomState>,
}

impl<'a> Matching<'a> {
    fn of<'f>(lines: &'a [Line], findings: impl Iterator<Item = &'f Judged>) -> Self {
        let mut spare = HashMap::default();
        lines.iter().for_each(|line| *spare.entry(&*line.path).or_default() += 1);
        let has_line =
            findings.map(|finding| take_one(&mut spare, Line::path_of(finding).as_str())).collect();
        Self { has_line, spare }
    }
}

#[cfg(test)]
mod tests {
    use super::{Baseline, Judged, lines_in_use, waive_all};
    use crate::engine::judge::Judge;
    use crate::finding::{Finding, Violation};
    use crate::policy::Policy;

    /// Each letter is a file that holds the same record.
    fn findings(paths: &str) -> Vec<Judged> {
        let policy = Policy::built_in().unwrap();
        let violation = Violation::new(&policy.rules.unreadable, 0..0, b"", 1, "");
        let finding = |path| Finding::on_whole_file(violation.clone(), &[path]);
        paths.bytes().map(|path| Judge::new(&policy, &[]).judge_one(finding(path))).collect()
    }

    #[test]
    fn the_excess_is_reported_at_unlisted_paths_first() {
        for (listed, held, reported) in [
            ("a", "b", ""),
            ("b", "ab", "a"),
            ("a", "bc", "c"),
            ("ab", "aab", "a"),
            ("cc", "abc", "b"),
        ] {
            let mut findings = findings(held);
            waive_all(
                &Baseline::default().with(self::findings(listed).iter().map(Judged::finding)),
                &mut findings,
            );
            findings.retain(|finding| finding.waiver.is_none());
            let paths: String =
                findings.iter().map(|finding| char::from(finding.path[0])).collect();
            assert_eq!(paths, reported, "{listed} for {held}");
        }
    }

    #[test]
    fn a_line_is_in_use_while_a_record_is_left_for_it() {
        for (listed, held, used) in
            [("ab", "b", "b"), ("a", "b", "a"), ("aab", "a", "a"), ("a", "", "")]
        {
            let baseline = Baseline::default().with(findings(listed).iter().map(Judged::finding));
            let lines = lines_in_use(&baseline, &findings(held));
            assert_eq!(lines.iter().map(|line| &*line.path).collect::<String>(), used);
        }
    }
}
