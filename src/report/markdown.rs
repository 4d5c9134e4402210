//! A report in Markdown, for the summary of a CI job or for a ticket.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{Detail, summary};
use crate::engine::Outcome;
use crate::escape::{self, markdown};

pub(super) fn write(out: &mut dyn Write, outcome: &Outcome, detail: Detail) -> io::Result<()> {
    if detail == Detail::Full {
        write_summary(out, outcome)?;
    }
    // The findings come last, so that a host's size limit cuts them and not the summary.
    if outcome.findings.is_empty() { Ok(()) } else { write_findings(out, outcome) }
}

fn write_summary(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    writeln!(out, "## driftgate\n\n{}", summary::line(outcome))?;
    for note in &outcome.notes {
        writeln!(out, "\nNote: {}", markdown(&summary::note(note)))?;
    }
    for table in summary::tables(outcome) {
        writeln!(out, "\n| {} | {} |", table.subject, table.columns.join(" | "))?;
        writeln!(out, "|---|{}", "--:|".repeat(table.columns.len()))?;
        for (name, counts) in &table.rows {
            let counts: Vec<_> =
                counts[..table.columns.len()].iter().map(usize::to_string).collect();
            writeln!(out, "| {} | {} |", markdown(name), counts.join(" | "))?;
        }
    }
    let chart = summary::chart(outcome);
    if !chart.is_empty() {
        writeln!(out, "\n```text\n{}\n```", chart.join("\n"))?;
    }
    Ok(())
}

fn write_findings(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    writeln!(out, "\n### What to do\n")?;
    let codes: BTreeMap<_, _> =
        outcome.findings.iter().map(|finding| (&finding.code.name, &finding.code.help)).collect();
    for (code, help) in codes {
        writeln!(out, "- `{code}`: {}", prose(&outcome.help(help)))?;
    }
    writeln!(out, "\n### Findings\n\n| Place | Severity | Code | Message |\n|---|---|---|---|")?;
    for finding in &outcome.findings {
        let place = format!(
            "{}:{}:{}",
            escape::path(&finding.path),
            finding.location.line,
            finding.location.column
        );
        let (severity, code) = (finding.severity().as_str(), &finding.code.name);
        writeln!(
            out,
            "| {} | {severity} | `{code}` | {} |",
            markdown(&place),
            markdown(&super::headline(finding))
        )?;
    }
    Ok(())
}

/// Escapes a rule's help, so that only what is in backticks is formatted.
fn prose(help: &str) -> String {
    let mut text = String::new();
    for (index, part) in help.split('`').enumerate() {
        if index % 2 == 1 && !part.is_empty() {
            text += &markdown(part);
            continue;
        }
        for character in escape::terminal(part).chars() {
            text.extend(r"\*_[]<>&!~$".contains(character).then_some('\\'));
            text.push(character);
        }
    }
    text
}
