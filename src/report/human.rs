//! The default format: the first findings in full, then the figures that sum them all up.
//!
//! A report on history answers who still writes a field and since when, so its figures come first.

use std::collections::HashSet;
use std::io::{self, Write};

use super::Detail;
use super::draw::{Style, write_finding, write_note};
use super::summary::{self, Table};
use crate::engine::{Mode, Outcome};

const MOST_SHOWN: usize = 20;
/// More than this would push the figures far off the screen.
const MOST_SHOWN_BELOW_FIGURES: usize = 5;

pub(super) fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    detail: Detail,
    style: Style,
) -> io::Result<()> {
    if detail == Detail::FindingsOnly {
        return write_findings(out, outcome, MOST_SHOWN, style);
    }
    if matches!(outcome.mode, Mode::History { .. }) {
        write_figures(out, outcome)?;
        write_findings(out, outcome, MOST_SHOWN_BELOW_FIGURES, style)?;
        write_notes(out, outcome, style)?;
    } else {
        write_findings(out, outcome, MOST_SHOWN, style)?;
        write_notes(out, outcome, style)?;
        write_figures(out, outcome)?;
    }
    writeln!(out, "{}", style.fit(&summary::line(outcome), 0))
}

fn write_findings(
    out: &mut dyn Write,
    outcome: &Outcome,
    limit: usize,
    style: Style,
) -> io::Result<()> {
    // Each help is shown once, and only for a finding that can still be fixed.
    let mut shown_help = HashSet::new();
    for finding in super::most_pressing(&outcome.findings, limit) {
        let help = Some(outcome.help(finding.help()))
            .filter(|help| finding.is_live() && shown_help.insert(help.clone()));
        write_finding(out, finding, help.as_deref(), style)?;
        writeln!(out)?;
    }
    if let Some(rest @ 1..) = outcome.findings.len().checked_sub(limit) {
        writeln!(out, "… and {rest} more. `--format short` lists them all.\n")?;
    }
    Ok(())
}

fn write_notes(out: &mut dyn Write, outcome: &Outcome, style: Style) -> io::Result<()> {
    for note in &outcome.notes {
        write_note(out, note, style)?;
        writeln!(out)?;
    }
    Ok(())
}

/// The tables of an audit, and the chart of its history.
fn write_figures(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    for table in summary::tables(outcome) {
        write_table(out, &table)?;
    }
    let chart = summary::chart(outcome);
    if !chart.is_empty() {
        writeln!(out, "{}\n", chart.join("\n"))?;
    }
    Ok(())
}

fn write_table(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    let names = table.rows.iter().map(|(name, _)| name.chars().count());
    let width = names.fold(table.subject.len(), usize::max).min(80);
    write!(out, "{:width$}", table.subject)?;
    table.columns.iter().try_for_each(|column| write!(out, " {column:>8}"))?;
    for (name, counts) in &table.rows {
        write!(out, "\n{name:width$}")?;
        counts[..table.columns.len()].iter().try_for_each(|number| write!(out, " {number:>8}"))?;
    }
    writeln!(out, "\n")
}
