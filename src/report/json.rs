//! Version 1 of the JSON report. It has structs of its own, so that it changes only on purpose.

use std::borrow::Cow;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;

use super::{Streamed, summary};
use crate::engine::Outcome;
use crate::escape;
use crate::finding::Severity;

#[derive(Serialize)]
struct Report<Findings> {
    version: u32,
    findings: Findings,
    summary: Summary,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Finding<'a> {
    code: &'a str,
    severity: &'a str,
    path: Cow<'a, str>,
    line: usize,
    column: u32,
    pointer: &'a str,
    message: Cow<'a, str>,
    help: Cow<'a, str>,
    fingerprint: String,
    #[serde(flatten)]
    introduction: Option<Introduction<'a>>,
}

#[derive(Serialize)]
struct Introduction<'a> {
    commit: &'a str,
    author: &'a str,
    date: &'a str,
    live: bool,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    skipped: usize,
    errors: usize,
    warnings: usize,
    existing: usize,
    waived: usize,
}

pub(super) fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let findings =
        super::with_fingerprints(&outcome.findings).map(|(finding, fingerprint)| Finding {
            code: &finding.code.name,
            severity: finding.severity().as_str(),
            path: finding.path.to_str_lossy(),
            line: finding.location.line,
            column: finding.location.column,
            pointer: &finding.pointer,
            message: finding.full_message(),
            help: outcome.help(finding.help()),
            fingerprint,
            introduction: finding.introduction().map(|introduction| Introduction {
                commit: &introduction.commit,
                author: &introduction.author,
                date: &introduction.date,
                live: finding.is_live(),
            }),
        });
    let summary = Summary {
        files: outcome.files,
        skipped: outcome.skipped,
        errors: outcome.count(Severity::Error),
        warnings: outcome.count(Severity::Warning),
        existing: outcome.existing,
        waived: outcome.count_waived(),
    };
    let notes = outcome.notes.iter().map(summary::note).collect();
    escape::write_json(
        out,
        &Report { version: 1, findings: Streamed::new(findings), summary, notes },
    )
}
