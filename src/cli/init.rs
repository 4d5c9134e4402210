//! `init`: adoption in one command.

use bstr::ByteSlice;

use super::Global;
use super::accept::{list, save_baseline};
use super::output::print;
use crate::disk::Disk;
use crate::engine::{Judged, audit};
use crate::error::Result;
use crate::finding::AcceptedBy;
use crate::git::{Repo, Snapshot, is_merged_by_union};
use crate::policy::{BASELINE_NAME, Baseline};
use crate::report::count;
use crate::settings::CONFIG_NAME;

const ATTRIBUTES_NAME: &str = ".gitattributes";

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
    let attributes = attributes_to_save(&disk)?;
    let location = global.config.clone().unwrap_or_else(|| disk.root.join(CONFIG_NAME));
    let is_config_new = disk.read_settings(&location)?.is_none();
    if is_config_new {
        disk.save_settings(&location, TEMPLATE.as_bytes())?;
    }
    // The audit needs the configuration on disk. A refusal must not leave a new one behind.
    let findings = accept_history(&repo, &disk, global).inspect_err(|_| {
        if is_config_new {
            _ = std::fs::remove_file(&location);
        }
    })?;
    if let Some(text) = &attributes {
        disk.save_settings(&disk.root.join(ATTRIBUTES_NAME), text)?;
    }

    let (accepted, others): (Vec<_>, Vec<_>) = findings.iter().partition(is_history);
    let config_name = crate::escape::path(&disk.path_of(&location));
    print(|out| {
        if is_config_new {
            writeln!(out, "Wrote {config_name}.")?;
        }
        if attributes.is_some() {
            writeln!(
                out,
                "Added {BASELINE_NAME} to {ATTRIBUTES_NAME}, so that it merges without conflicts."
            )?;
        }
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
            "Next, commit {config_name}, {BASELINE_NAME} and {ATTRIBUTES_NAME}.\n\
             Then run `driftgate install`, or add driftgate to your hook manager."
        )
    })
}

fn is_history(finding: &&Judged) -> bool {
    finding.code.accepted_by == AcceptedBy::Init
}

/// Gives all findings in `HEAD`, and adds those that are history to the baseline.
fn accept_history(repo: &Repo, disk: &Disk, global: &Global) -> Result<Vec<Judged>> {
    let (policy, baseline) = (global.policy(disk)?, Baseline::read(disk)?);
    let objects = &repo.objects;
    let head = repo
        .head()?
        .map_or(Ok(Snapshot::empty(objects)), |head| Snapshot::of_commit(objects, head))?;
    let findings = audit(&head, &policy, &baseline, None)?.findings;
    let accepted = findings.iter().filter(is_history).map(|judged| judged.finding());
    save_baseline(disk, &baseline.text_with(accepted))?;
    Ok(findings)
}

/// The text of `.gitattributes` with a line that makes Git keep what each of two branches adds to
/// the baseline. Gives nothing if no line is needed.
fn attributes_to_save(disk: &Disk) -> Result<Option<Vec<u8>>> {
    let location = disk.root.join(ATTRIBUTES_NAME);
    let mut text = disk.read_settings(&location)?.unwrap_or_default();
    if settles_merging(&text, disk)? {
        return Ok(None);
    }
    disk.require_changeable(&location)?;
    let line_end = if text.contains_str("\r\n") { "\r\n" } else { "\n" };
    let separator = if text.is_empty() || text.ends_with(b"\n") { "" } else { line_end };
    text.extend(format!("{separator}/{BASELINE_NAME} merge=union{line_end}").bytes());
    Ok(Some(text))
}

/// Whether the attributes say how to merge the baseline, and no later line undoes a union.
fn settles_merging(attributes: &[u8], disk: &Disk) -> Result<bool> {
    let is_for_baseline = |line: &[u8]| {
        let pattern = line.fields().next().unwrap_or_default();
        pattern.trim_start_with(|sign| sign == '/') == BASELINE_NAME.as_bytes()
            && line.contains_str("merge")
    };
    let mut from_end = attributes.lines().rev().enumerate();
    let Some((lines_after, line)) = from_end.find(|(_, line)| is_for_baseline(line)) else {
        return Ok(false);
    };
    let is_users_choice = !line.contains_str("merge=union");
    Ok(is_users_choice || lines_after == 0 || is_merged_by_union(&disk.root, BASELINE_NAME)?)
}
