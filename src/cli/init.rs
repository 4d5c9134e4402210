//! `init`: adoption in one command.

use super::Global;
use super::accept::{list, save_baseline};
use super::output::print;
use bstr::ByteSlice;

use crate::disk::Disk;
use crate::engine::{Judged, audit};
use crate::error::Result;
use crate::finding::AcceptedBy;
use crate::git::{Repo, Snapshot};
use crate::policy::{BASELINE_NAME, Baseline};
use crate::report::count;
use crate::settings::CONFIG_NAME;

const TEMPLATE: &str = r#"# The settings of driftgate. `driftgate explain KEY` describes any key.

# Files to leave unchecked.
# exclude = ["vendor/**"]

# Make a code an error or a warning, or turn it off. `driftgate rules` lists the codes.
# [severity]
# "dos/advisory" = "error"

# Let some files break one rule on purpose.
# [[allow]]
# path = "tests/rejects/*.json"
# code = "protocol-action-packet/emitted"
# reason = "Inputs of the rejection tests."

# Keep a field of your own out of new data.
# [[retired]]
# id = "user-id"
# field = "legacy_user_id"
# help = "Write account_id instead."
"#;

pub(super) fn run(global: &Global) -> Result<()> {
    let repo = Repo::open()?;
    let disk = Disk::around(repo.work_tree()?)?;
    let _turn = disk.wait_for_turn();
    let location = global.config.clone().unwrap_or_else(|| disk.root.join(CONFIG_NAME));
    if disk.read_settings(&location)?.is_none() {
        disk.save_settings(&location, TEMPLATE.as_bytes())?;
        let name = crate::escape::path(&disk.path_of(&location));
        print(|out| writeln!(out, "Wrote {name}."))?;
    }
    merge_baseline_by_union(&disk)?;
    let (policy, baseline) = (global.policy(&disk)?, Baseline::read(&disk)?);
    let objects = &repo.objects;
    let head = repo
        .head()?
        .map_or(Ok(Snapshot::empty(objects)), |head| Snapshot::of_commit(objects, head))?;
    let findings = audit(&head, &policy, &baseline, None)?.findings;

    let is_history = |finding: &&Judged| finding.code.accepted_by == AcceptedBy::Init;
    let (accepted, others): (Vec<_>, Vec<_>) = findings.iter().partition(is_history);
    save_baseline(&disk, &baseline.text_with(accepted.iter().map(|judged| judged.finding())))?;
    print(|out| {
        writeln!(
            out,
            "Accepted {} as history in {BASELINE_NAME}.",
            count(accepted.len(), "finding")
        )?;
        if !others.is_empty() {
            writeln!(
                out,
                "\n{} left, to fix or to `driftgate accept`:",
                count(others.len(), "finding")
            )?;
            list(out, &others)?;
            writeln!(out)?;
        }
        writeln!(
            out,
            "Next, commit your settings, {BASELINE_NAME} and .gitattributes.\n\
             Then run `driftgate install`, or add driftgate to your hook manager."
        )
    })
}

/// Makes Git keep the lines that each of two branches adds to the baseline, with no conflict.
fn merge_baseline_by_union(disk: &Disk) -> Result<()> {
    let location = disk.root.join(".gitattributes");
    let mut text = disk.read_settings(&location)?.unwrap_or_default();
    let is_for_baseline = |line: &[u8]| {
        let pattern = line.fields().next().unwrap_or_default();
        pattern.trim_start_with(|sign| sign == '/') == BASELINE_NAME.as_bytes()
            && line.contains_str("merge")
    };
    if text.lines().any(is_for_baseline) {
        return Ok(());
    }
    let line_end = if text.contains_str("\r\n") { "\r\n" } else { "\n" };
    let separator = if text.is_empty() || text.ends_with(b"\n") { "" } else { line_end };
    text.extend(format!("{separator}/{BASELINE_NAME} merge=union{line_end}").bytes());
    disk.save_settings(&location, &text)?;
    print(|out| {
        writeln!(
            out,
            "Added {BASELINE_NAME} to .gitattributes, so that it merges without conflicts."
        )
    })
}
