//! The default format: the first findings in full, then the summary.

use std::collections::HashSet;
use std::io::{self, Write};

use super::Detail;
use super::draw::{Style, write_finding, write_note};
use super::summary::{self, Table};
use crate::engine::Outcome;

const MOST_SHOWN: usize = 20;

pub(super) fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    detail: Detail,
    style: Style,
) -> io::Result<()> {
    let mut given = HashSet::new();
    for finding in super::most_pressing(&outcome.findings, MOST_SHOWN) {
        let help = Some(outcome.help(finding.help()))
            .filter(|help| finding.is_live() && given.insert(help.clone()));
        write_finding(out, finding, help.as_deref(), style)?;
        writeln!(out)?;
    }
    if let Some(rest @ 1..) = outcome.findings.len().checked_sub(MOST_SHOWN) {
        writeln!(out, "… and {rest} more. `--format short` lists them all.\n")?;
    }
    if detail == Detail::FindingsOnly {
        return Ok(());
    }
    for note in &outcome.notes {
        write_note(out, note, style)?;
        writeln!(out)?;
    }
    for table in summary::tables(outcome) {
        write_table(out, &table)?;
    }
    let chart = summary::chart(outcome);
    if !chart.is_empty() {
        writeln!(out, "{}\n", chart.join("\n"))?;
    }
    writeln!(out, "{}", style.fit(&summary::line(outcome), 0))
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
