//! Shows the new findings that only the same change's configuration hides.

use std::collections::HashMap;

use super::outcome::Outcome;
use crate::document::{combine, digest_bytes};
use crate::finding::{Finding, Severity};
use crate::policy::{Origin, Policy};

/// `strict` is what the change would have shown under the `earlier` policy.
pub(super) fn add_loosened(
    outcome: &mut Outcome,
    strict: Vec<Finding>,
    earlier: &Policy,
    policy: &Policy,
) {
    let shown: HashMap<_, _> =
        outcome.findings.iter().map(|finding| (finding.place(), finding.code.severity)).collect();
    let is_hidden = |finding: &Finding| match shown.get(&finding.place()) {
        // A downgraded error is in plain sight, and only matters where loosening must fail.
        Some(severity) => {
            *severity < finding.code.severity && earlier.loosened.severity == Severity::Error
        }
        None => true,
    };
    let hidden: Vec<_> = strict.into_iter().filter(is_hidden).collect();
    for finding in hidden {
        let citation = hiding_setting(policy, &finding).map(|origin| origin.cite("hides it"));
        let hider = citation.as_ref().map_or_else(
            || "by what it removes from the rules or from `include`".to_owned(),
            |citation| format!("at {}:{}", citation.path, citation.location.line),
        );
        let message = format!(
            "this change hides its own new {} ({}) {hider}",
            finding.code.name, finding.message
        );
        let identity = combine(finding.identity, digest_bytes(earlier.loosened.name.as_bytes()));
        let loosened = Finding {
            path: finding.path,
            location: finding.location,
            pointer: finding.pointer,
            citation: citation.map(Box::new),
            ..Finding::new(&earlier.loosened, message, identity)
        };
        outcome.add(loosened, None);
    }
    outcome.sort();
}

fn hiding_setting<'a>(policy: &'a Policy, finding: &Finding) -> Option<&'a Origin> {
    let is_lowered = policy
        .codes
        .iter()
        .any(|code| code.name == finding.code.name && code.severity < finding.code.severity);
    let pin =
        || policy.pins.get(&finding.path).filter(|pin| pin.seal.covers(finding.location.line));
    let token = || {
        let excerpt = finding.location.excerpt.as_ref()?;
        let text =
            excerpt.text[excerpt.marked.clone()].trim_matches(['"', '\'', '`', '\\']).as_bytes();
        policy.vocabulary_of(text)?.member(text)
    };
    policy
        .exclusion_origin(&finding.path)
        .or_else(|| policy.severity_origin(&finding.code).filter(|_| is_lowered))
        .or_else(|| policy.allows_for(finding).next().map(|position| policy.allow_origin(position)))
        .or_else(|| pin().map(|pin| &pin.origin))
        .or_else(|| token().map(|token| &token.origin))
}
