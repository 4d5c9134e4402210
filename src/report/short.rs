//! `path:line:column: severity code message`, and nothing else.

use std::io::{self, Write};

use crate::engine::{Judged, Outcome};
use crate::escape;

pub(super) fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    outcome.findings.iter().try_for_each(|finding| writeln!(out, "{}", line(finding)))
}

pub fn line(finding: &Judged) -> String {
    let (code, location) = (&finding.code, &finding.location);
    format!(
        "{}:{}:{}: {} {} {}",
        escape::path(&finding.path),
        location.line,
        location.column,
        finding.severity().as_str(),
        code.name,
        escape::terminal(&super::headline(finding))
    )
}
