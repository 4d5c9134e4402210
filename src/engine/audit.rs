//! `audit`: every finding in a snapshot.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;

use super::frozen::verify_blobs;
use super::outcome::{Breach, Mode, Note, Outcome};
use super::scan::scan_blob;
use crate::checks::{Checker, Goal};
use crate::error::Result;
use crate::finding::Finding;
use crate::policy::Policy;
use crate::source::Snapshot;

pub fn audit(snapshot: &Snapshot, policy: &Policy) -> Result<Outcome> {
    let Survey { findings, breaches, files } = survey(snapshot, policy, Goal::Offences, &|_| true)?;
    let all = findings.iter().chain(breaches.iter().map(|breach| &breach.finding));
    let notes = unused_allows(policy, all);
    Ok(Outcome { files, notes, ..Outcome::judge(Mode::Audit, policy, findings, breaches) })
}

pub(super) struct Survey {
    pub findings: Vec<Finding>,
    pub breaches: Vec<Breach>,
    files: usize,
}

/// Checks the wanted files that are in scope, and the wanted pins whether in scope or not.
pub(super) fn survey(
    snapshot: &Snapshot,
    policy: &Policy,
    goal: Goal,
    wanted: &(dyn Fn(&[u8]) -> bool + Sync),
) -> Result<Survey> {
    let objects = snapshot.objects;
    let is_pinned = |path: &[u8]| policy.pins.contains_key(path.as_bstr());
    let mut files =
        snapshot.files(|path| (policy.is_in_scope(path) || is_pinned(path)) && wanted(path))?;
    objects.fetch_missing(files.iter().filter_map(|file| file.new))?;

    let pinned: HashMap<_, _> = files
        .iter()
        .filter(|file| is_pinned(&file.path))
        .map(|file| (&file.path, file.new))
        .collect();
    let pins = policy.pins.values().filter(|pin| wanted(&pin.path));
    let pins: Vec<_> = pins.map(|pin| (pin, pinned.get(&pin.path).copied().flatten())).collect();
    let breaches = verify_blobs(policy, objects, &pins)?;

    files.retain(|file| !is_pinned(&file.path) || policy.is_in_scope(&file.path));
    let findings = objects.in_pack_order(
        &files,
        |file| file.new,
        |file| {
            file.new.map_or(Ok(Vec::new()), |id| {
                scan_blob(Checker::new(policy, goal, &file.path), objects, id)
            })
        },
    )?;
    Ok(Survey { findings: findings.into_iter().flatten().collect(), breaches, files: files.len() })
}

fn unused_allows<'a>(policy: &Policy, findings: impl Iterator<Item = &'a Finding>) -> Vec<Note> {
    let used: HashSet<_> = findings.flat_map(|finding| policy.allows_for(finding)).collect();
    let unused = policy.allows.iter().enumerate().filter(|(position, _)| !used.contains(position));
    unused
        .map(|(position, allow)| Note {
            message: format!(
                "unused `[[allow]]`: `{}` matches nothing in `{}`, so it can be removed",
                allow.code.get_ref(),
                allow.path.get_ref()
            ),
            citation: Some(policy.allow_origin(position).cite("unused")),
        })
        .collect()
}
