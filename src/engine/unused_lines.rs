//! Lines of the baseline that match nothing, and are safe to drop.

use std::collections::HashSet;
use std::sync::Arc;

use super::judge::baseline::Accepted;
use super::judge::{Judge, Judged};
use crate::error::Result;
use crate::finding::{Code, Finding, Severity, Violation};
use crate::location::Locator;
use crate::policy::{BASELINE_NAME, Baseline, Policy};

/// The indexes of the lines whose finding is known to be gone. `findings` are all of the
/// snapshot's, and `checked` the paths of the files that were read.
///
/// A line stays if its code is off, or if its file is there but was not read.
pub(super) fn unused_lines<'a>(
    accepted: Accepted,
    policy: &Policy,
    findings: &[Judged],
    checked: impl Iterator<Item = &'a [u8]>,
) -> Result<Vec<usize>> {
    let Accepted { baseline, files } = accepted;
    let mut unmatched = accepted.unmatched_lines(findings);
    if unmatched.is_empty() {
        return Ok(unmatched);
    }
    let checked: HashSet<_> = checked.collect();
    let unchecked = files.list(b"")?.into_iter().filter(|path| !checked.contains(path.as_slice()));
    let mut not_read: HashSet<_> = unchecked.map(|path| Baseline::spell_path(&path)).collect();
    let unreadable =
        findings.iter().filter(|finding| finding.code.name == policy.rules.unreadable.name);
    not_read.extend(unreadable.map(|finding| Baseline::spell_path(&finding.path)));
    let codes_off = policy.rules.codes.iter().filter(|code| code.severity == Severity::Off);
    let mut codes_off: HashSet<_> = codes_off.map(|code| code.name.as_str()).collect();
    // The line for an example does not say whose rule it breaks.
    let is_turned_off =
        |code: &Arc<Code>| code.severity == Severity::Off && policy.severity_origin(code).is_some();
    if policy.rules.codes.iter().any(is_turned_off) {
        codes_off.insert(&policy.rules.example.name);
    }
    unmatched.retain(|index| {
        let line = &baseline.lines()[*index];
        !not_read.contains(baseline.path_of(line)) && !codes_off.contains(baseline.code_of(line))
    });
    Ok(unmatched)
}

/// A `policy/unused` finding on each of these lines.
pub(super) fn as_findings(baseline: &Baseline, policy: &Policy, unused: &[usize]) -> Vec<Judged> {
    let mut lines: Vec<_> = unused.iter().map(|index| &baseline.lines()[*index]).collect();
    lines.sort_by_key(|line| line.span().start);
    let mut locator = Locator::new(baseline.file.text.as_bytes());
    let findings = lines.into_iter().map(|line| {
        let (code, path) = (baseline.code_of(line), baseline.path_of(line));
        let message = format!("the {code} that was accepted in {path} is gone");
        let violation =
            Violation::new(&policy.rules.unused, line.span(), b"", line.digest, message);
        Finding::new(violation, BASELINE_NAME.as_bytes().into(), locator.locate(line.span()))
    });
    Judge::new(policy, &[]).judge(findings.collect())
}
