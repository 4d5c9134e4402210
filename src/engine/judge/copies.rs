//! The words for a finding whose record equals an accepted one.
//!
//! Such a record is usually a backup, so the rule's own help would point at the wrong remedy.

use crate::escape;
use crate::finding::{AcceptedBy, Finding, Help, Identity};

/// The accepted record stands on this line of the file at `path`.
pub(super) fn call_copy(copy: &mut Finding, path: &[u8], line: usize) {
    // Findings of other codes are equal for smaller reasons, such as one token that two tables repeat.
    if copy.code.accepted_by != AcceptedBy::Init || matches!(copy.identity(), Identity::Counted(_))
    {
        return;
    }
    let (original, here) = (escape::path(path), escape::path(&copy.path));
    let remedy = if original == here {
        "Delete the copy.".to_owned()
    } else {
        format!(
            "Keep only one of `{original}` and `{here}` in Git. If one is a backup, take it out \
             with `git rm --cached`, and list it in .gitignore."
        )
    };
    let again =
        format!("If a program wrote the record again, see `driftgate explain {}`.", copy.code.name);
    let violation = &mut copy.violation;
    violation.message =
        format!("{} (a copy of the accepted record at {original}:{line})", violation.message)
            .into();
    violation.own_help = Some(Help::new(format!("{remedy} {again}")).into());
}
