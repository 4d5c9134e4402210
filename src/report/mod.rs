//! Turns the outcome of a run into a report.
//!
//! Each format has a file of its name, and [`write`] picks one. `summary` works out the closing
//! line, the tables and the chart, which several formats share. `draw` shows a finding or an error
//! with an excerpt of its file.
//!
//! A checked file may hold anything, so its text and its path pass through [`crate::escape`]. They
//! then cannot act as commands to a terminal or a CI runner.

mod draw;
mod github;
mod gitlab;
mod human;
mod json;
mod markdown;
mod sarif;
mod short;
mod summary;

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

pub use self::draw::{Style, wrap, write_error};
pub use self::sarif::encode_path;
pub use self::short::line as short_line;
pub use self::summary::count;
use crate::digest::{combine, digest_bytes};
use crate::engine::{Judged, Outcome};
use crate::escape;
use crate::finding::Severity;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding with its line of the file, and what to do
    Human,
    /// One line for each finding
    Short,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// A GitLab Code Quality report
    Gitlab,
    /// Markdown, for a job summary or a ticket
    Markdown,
}

/// Whether a report for people includes its notes and its summary.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Full,
    FindingsOnly,
}

pub fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    format: Format,
    detail: Detail,
    style: Style,
) -> io::Result<()> {
    match format {
        Format::Human => human::write(out, outcome, detail, style),
        Format::Short => short::write(out, outcome),
        Format::Json => json::write(out, outcome),
        Format::Sarif => sarif::write(out, outcome),
        Format::Github => github::write(out, outcome, detail),
        Format::Gitlab => gitlab::write(out, outcome),
        Format::Markdown => markdown::write(out, outcome, detail),
    }
}

/// Formats for programs do not show notes to a reader, so this writes them to standard error.
pub fn write_notes(out: &mut dyn Write, outcome: &Outcome, format: Format) -> io::Result<()> {
    if !matches!(format, Format::Human | Format::Markdown) {
        for note in &outcome.notes {
            writeln!(out, "note: {}", escape::terminal(&summary::note(note)))?;
        }
    }
    Ok(())
}

/// A list that is serialized as it is made, so that only one entry is held at a time.
struct Streamed<I>(Cell<Option<I>>);

impl<I> Streamed<I> {
    fn new(entries: I) -> Self {
        Self(Cell::new(Some(entries)))
    }
}

impl<I: Iterator<Item: Serialize>> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.take().into_iter().flatten())
    }
}

/// Pairs each finding with a fingerprint that is distinct within the report. No line number goes
/// into it, so it survives reformatting.
fn with_fingerprints(findings: &[Judged]) -> impl Iterator<Item = (&Judged, String)> {
    let mut seen: HashMap<_, u32> = HashMap::with_capacity(findings.len());
    findings.iter().map(move |finding| {
        // The identity of unread content depends on where it is stored.
        let identity = if finding.unread().is_some() { 0 } else { finding.digest() };
        let record = combine(identity, digest_bytes(&finding.path));
        let repeats =
            seen.entry(record.to_le_bytes()).and_modify(|repeats| *repeats += 1).or_default();
        (finding, format!("{:032x}", combine(record, (*repeats).into())))
    })
}

/// Picks at most `limit` findings, and puts those that fail the run first.
fn most_pressing(findings: &[Judged], limit: usize) -> Vec<&Judged> {
    let others = findings.iter().filter(|finding| !finding.fails());
    findings.iter().filter(|finding| finding.fails()).chain(others).take(limit).collect()
}

/// Picks a format's own word for an error, a warning, or a finding of history that is gone now.
fn level<T>(finding: &Judged, [error, warning, gone]: [T; 3]) -> T {
    match finding.severity() {
        _ if !finding.is_live() => gone,
        Severity::Error => error,
        _ => warning,
    }
}

/// The finding's message. In a report on history, it also names the commit that added it.
fn headline(finding: &Judged) -> std::borrow::Cow<'_, str> {
    let message = finding.full_message();
    let Some(introduction) = finding.introduction() else { return message };
    let state = if finding.is_live() { "still live" } else { "gone now" };
    let (commit, day) = (&introduction.commit[..12], summary::day(introduction));
    format!("{message} (added in {commit} by {} on {day}, {state})", introduction.author).into()
}
