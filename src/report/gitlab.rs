//! A GitLab Code Quality report.

use std::borrow::Cow;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;

use crate::engine::Outcome;
use crate::escape;

#[derive(Serialize)]
struct Issue<'a> {
    description: String,
    check_name: &'a str,
    fingerprint: String,
    severity: &'a str,
    location: Location<'a>,
}

#[derive(Serialize)]
struct Location<'a> {
    path: Cow<'a, str>,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
}

pub(super) fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let issues = super::with_fingerprints(&outcome.findings).map(|(finding, fingerprint)| Issue {
        description: format!(
            "{}. {}",
            escape::terminal(&super::headline(finding)),
            outcome.help(finding.help())
        ),
        check_name: &finding.code.name,
        fingerprint,
        severity: super::level(finding, ["major", "minor", "info"]),
        location: Location {
            path: finding.path.to_str_lossy(),
            lines: Lines { begin: finding.location.line },
        },
    });
    escape::write_json(out, &super::Streamed::new(issues))
}
