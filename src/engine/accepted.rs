//! Which findings the baseline waives.
//!
//! A finding is waived while its snapshot holds no more equal records than the baseline lists.
//! Records that a pin or an `[[allow]]` waives are not counted.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::counts::take_one;
use crate::digest::Digest;
use crate::error::Result;
use crate::finding::{Finding, Waiver};
use crate::policy::Baseline;
use crate::policy::baseline::Line;

pub(super) fn is_listed(baseline: &Baseline, finding: &Finding) -> bool {
    finding.waiver.is_none()
        && finding.can_be_accepted()
        && !baseline.lines_of(finding.identity).is_empty()
}

/// `findings` are all of a snapshot's, judged.
pub(super) fn waive_all(baseline: &Baseline, findings: &mut [Finding]) {
    waive(baseline, findings, |_, here| here);
}

/// `findings` are those that a change brought in, so any excess is laid to them.
/// `survey` gives all of the snapshot's. It reads every file, and is asked only if that matters.
pub(super) fn waive_new(
    baseline: &Baseline,
    findings: &mut [Finding],
    survey: impl FnOnce() -> Result<Vec<Finding>>,
) -> Result<()> {
    if !findings.iter().any(|finding| is_listed(baseline, finding)) {
        return Ok(());
    }
    let mut held: HashMap<Digest, usize, RandomState> = HashMap::default();
    for finding in survey()?.iter().filter(|finding| is_listed(baseline, finding)) {
        *held.entry(finding.identity).or_default() += 1;
    }
    waive(baseline, findings, |digest, here| held.get(&digest).copied().unwrap_or(0).max(here));
    Ok(())
}

/// Whether each listed finding stands where a line says. No record elsewhere can displace those.
pub(super) fn are_at_listed_paths(baseline: &Baseline, findings: &[Finding]) -> bool {
    let groups = equal_groups(findings, |finding| is_listed(baseline, finding));
    groups.chunk_by(|one, other| one.0 == other.0).all(|group| {
        let lines = baseline.lines_of(group[0].0);
        Matching::of(lines, group.iter().map(|(_, position)| &findings[*position]))
            .has_line
            .iter()
            .all(|has| *has)
    })
}

/// `held` gets a digest with its count in `findings`, and gives its count in the snapshot.
fn waive(baseline: &Baseline, findings: &mut [Finding], held: impl Fn(Digest, usize) -> usize) {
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
pub fn lines_in_use<'a>(baseline: &'a Baseline, findings: &[Finding]) -> Vec<&'a Line> {
    let mut used = Vec::new();
    let groups = equal_groups(findings, |finding| !baseline.lines_of(finding.identity).is_empty());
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
fn equal_groups(findings: &[Finding], wanted: impl Fn(&Finding) -> bool) -> Vec<(Digest, usize)> {
    let wanted = findings.iter().enumerate().filter(|(_, finding)| wanted(finding));
    let mut groups: Vec<_> =
        wanted.map(|(position, finding)| (finding.identity, position)).collect();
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
    fn of<'f>(lines: &'a [Line], findings: impl Iterator<Item = &'f Finding>) -> Self {
        let mut spare = HashMap::default();
        lines.iter().for_each(|line| *spare.entry(&*line.path).or_default() += 1);
        let has_line =
            findings.map(|finding| take_one(&mut spare, Line::path_of(finding).as_str())).collect();
        Self { has_line, spare }
    }
}

#[cfg(test)]
mod tests {
    use super::{Baseline, Finding, lines_in_use, waive_all};
    use crate::policy::Policy;

    /// Each letter is a file that holds the same record.
    fn findings(paths: &str) -> Vec<Finding> {
        let code = Policy::built_in().unwrap().rules.unreadable;
        paths.bytes().map(|path| Finding::new(&code, [path].into(), "".into(), 1)).collect()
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
            waive_all(&Baseline::default().with(&self::findings(listed)), &mut findings);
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
            let baseline = Baseline::default().with(&findings(listed));
            let lines = lines_in_use(&baseline, &findings(held));
            assert_eq!(lines.iter().map(|line| &*line.path).collect::<String>(), used);
        }
    }
}
