//! The figures that sum a report up: one line, and for audits the tables and the chart.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use crate::engine::{Judged, Mode, Note, Outcome, Waiver};
use crate::escape;
use crate::finding::Severity;
use crate::git::Introduction;

const MOST_FOLDERS: usize = 15;
const MOST_MONTHS: usize = 24;
const LONGEST_BAR: usize = 40;

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(super) fn day(introduction: &Introduction) -> &str {
    introduction.date.split('T').next().unwrap_or_default()
}

pub(super) fn note(note: &Note) -> String {
    match &note.citation {
        Some(citation) => {
            format!("{} ({}:{})", note.message, citation.path, citation.location.line)
        }
        None => note.message.clone(),
    }
}

/// Such as "Checked 3 changed files: 1 new error, 2 waived."
pub(super) fn line(outcome: &Outcome) -> String {
    let (checked, kind) = match outcome.mode {
        Mode::Files | Mode::Audit => (count(outcome.files, "file"), ""),
        // A change that only deletes files has changed some, and yet leaves none to check.
        Mode::Change(_) if outcome.files == 0 => (count(0, "added or edited file"), "new "),
        Mode::Change(_) => (count(outcome.files, "changed file"), "new "),
        Mode::History { commits } => (
            format!("{} in {}", count(outcome.files, "file version"), count(commits, "commit")),
            "live ",
        ),
    };
    let found = [Severity::Error, Severity::Warning]
        .map(|severity| (outcome.count(severity), severity.as_str()));
    let found = found.iter().filter(|(number, _)| *number > 0);
    let mut parts: Vec<_> =
        found.map(|(number, noun)| count(*number, &format!("{kind}{noun}"))).collect();
    if parts.is_empty() {
        parts.push(format!("no {kind}findings"));
    }
    match outcome.mode {
        Mode::Change(_) if outcome.existing > 0 => {
            parts.push(format!("{} left as history", count(outcome.existing, "existing finding")))
        }
        Mode::History { .. } => {
            parts.push(format!(
                "{} gone",
                all_findings(outcome).filter(|finding| !finding.is_live()).count()
            ));
        }
        Mode::Change(_) | Mode::Files | Mode::Audit => {}
    }
    if let waived @ 1.. = outcome.count_waived() {
        parts.push(format!("{waived} waived"));
    }
    let skipped = match outcome.skipped {
        0 => String::new(),
        number => format!(" and skipped {number}"),
    };
    format!("Checked {checked}{skipped}: {}.", parts.join(", "))
}

pub(super) struct Table {
    /// The heading of the first column.
    pub subject: &'static str,
    pub columns: &'static [&'static str],
    /// Each name, already escaped for a terminal, with its counts.
    pub rows: Vec<(String, [usize; 5])>,
}

fn all_findings(outcome: &Outcome) -> impl Iterator<Item = &Judged> {
    outcome.findings.iter().chain(&outcome.waived)
}

/// Counts the findings by code and by folder. Only an audit that found something has tables.
pub(super) fn tables(outcome: &Outcome) -> Vec<Table> {
    const COLUMNS: [&str; 5] = ["Live", "Accepted", "Frozen", "Allowed", "Gone"];
    let columns = match outcome.mode {
        _ if all_findings(outcome).next().is_none() => return Vec::new(),
        Mode::Files | Mode::Change(_) => return Vec::new(),
        Mode::Audit => &COLUMNS[..4],
        Mode::History { .. } => &COLUMNS,
    };
    let by_code = tally(outcome, |finding| finding.code.name.as_bytes());
    let mut by_folder = tally(outcome, |finding| {
        finding.path.rsplit_once_str("/").map_or(b".", |(folder, _)| folder)
    });
    if by_folder.len() > MOST_FOLDERS + 1 {
        let rest = by_folder.split_off(MOST_FOLDERS);
        let sums =
            std::array::from_fn(|column| rest.iter().map(|(_, counts)| counts[column]).sum());
        by_folder.push((format!("({} more)", rest.len()), sums));
    }
    vec![
        Table { subject: "Code", columns, rows: by_code },
        Table { subject: "Folder", columns, rows: by_folder },
    ]
}

/// One row for each group, with a count for each column. The most live findings come first.
fn tally<'a>(
    outcome: &'a Outcome,
    group_of: impl Fn(&'a Judged) -> &'a [u8],
) -> Vec<(String, [usize; 5])> {
    let mut groups: BTreeMap<&[u8], [usize; 5]> = BTreeMap::new();
    for finding in all_findings(outcome) {
        let column = match finding.waiver() {
            _ if !finding.is_live() => 4,
            None => 0,
            Some(Waiver::Accepted) => 1,
            Some(Waiver::Frozen) => 2,
            Some(Waiver::Allowed) => 3,
        };
        groups.entry(group_of(finding)).or_default()[column] += 1;
    }
    let mut rows: Vec<_> =
        groups.into_iter().map(|(name, counts)| (escape::path(name), counts)).collect();
    rows.sort_by_key(|(_, counts)| std::cmp::Reverse(*counts));
    rows
}

/// New findings by month, waived ones too, and the date of the latest. Empty without history.
pub(super) fn chart(outcome: &Outcome) -> Vec<String> {
    let introductions = || all_findings(outcome).filter_map(|finding| finding.introduction());
    let Some(latest) = introductions().max_by_key(|introduction| introduction.seconds) else {
        return Vec::new();
    };
    let mut by_month: BTreeMap<usize, usize> = BTreeMap::new();
    for introduction in introductions() {
        let mut parts = introduction.date.split('-').map(|part| part.parse::<usize>().unwrap_or(1));
        let (year, month) = (parts.next().unwrap_or(1), parts.next().unwrap_or(1));
        *by_month.entry(year * 12 + month - 1).or_default() += 1;
    }
    let (first, last) = by_month
        .keys()
        .fold((usize::MAX, 0), |(first, last), month| (first.min(*month), *month.max(&last)));
    let start = first.max((last + 1).saturating_sub(MOST_MONTHS));
    let earlier = (start > first)
        .then(|| ("earlier".to_owned(), by_month.range(..start).map(|(_, number)| number).sum()));
    let months = (start..=last).map(|month| {
        (
            format!("{:04}-{:02}", month / 12, month % 12 + 1),
            by_month.get(&month).copied().unwrap_or(0),
        )
    });
    let rows: Vec<(String, usize)> = earlier.into_iter().chain(months).collect();
    let most = rows.iter().map(|(_, number)| *number).fold(LONGEST_BAR, usize::max);

    let mut lines = vec!["New findings by month".to_owned()];
    lines.extend(rows.iter().map(|(month, number)| {
        let bar = "█".repeat((number * LONGEST_BAR).div_ceil(most));
        format!("{month} {number:>6} {bar}").trim_end().to_owned()
    }));
    lines.push(format!("The latest came on {}, in {}.", day(latest), &latest.commit[..12]));
    lines
}
