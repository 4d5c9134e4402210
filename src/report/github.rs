//! Workflow commands, which GitHub Actions turns into annotations.

use std::io::{self, Write};

use bstr::ByteSlice;

use super::{Detail, summary};
use crate::engine::Outcome;
use crate::escape;

pub(super) fn write(out: &mut dyn Write, outcome: &Outcome, detail: Detail) -> io::Result<()> {
    for finding in &outcome.findings {
        writeln!(
            out,
            "::{} file={},line={},col={},title={}::{}%0A{}",
            super::level(finding, ["error", "warning", "notice"]),
            data(&finding.path.to_str_lossy()).replace(':', "%3A").replace(',', "%2C"),
            finding.location.line,
            finding.location.column,
            finding.code.name,
            data(&escape::terminal(&super::headline(finding))),
            data(&outcome.help(finding.help())),
        )?;
    }
    if detail == Detail::FindingsOnly {
        return Ok(());
    }
    // GitHub shows only ten annotations of each level, so the log gives the total.
    writeln!(out, "{}", summary::line(outcome))
}

fn data(text: &str) -> String {
    escape::terminal(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
        .into_owned()
}
