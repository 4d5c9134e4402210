//! `audit`: every finding in a snapshot.

use std::collections::{HashMap, HashSet};

use bstr::BString;

use super::judge::baseline::Accepted;
use super::judge::{Judge, Judged};
use super::outcome::{Mode, Note, Outcome};
use super::pins::{Breach, verify_blobs};
use super::scan::{FileScan, Scanned};
use super::unused_lines::{as_findings, unused_lines};
use crate::error::Result;
use crate::finding::{Finding, Severity};
use crate::git::{ObjectId, Objects, Snapshot};
use crate::policy::config::Allow;
use crate::policy::{BASELINE_NAME, Baseline, Policy};
use crate::rules::FileCheck;

/// Tells which paths are wanted.
pub type Part<'a> = &'a (dyn Fn(&[u8]) -> bool + Sync);

/// With a `part`, this gives the findings that a whole audit would give for those paths.
pub fn audit(
    snapshot: &Snapshot,
    policy: &Policy,
    baseline: &Baseline,
    part: Option<Part>,
) -> Result<Outcome> {
    let wanted = part.unwrap_or(&|_| true);
    let listing = Listing::of(snapshot, policy, wanted)?;
    let scanned = listing.scan_each(|path| policy.rules.for_file(path))?;
    let files = scanned.iter().filter(|file| !file.is_skipped).count();
    let skipped = listing.skipped + scanned.len() - files;
    let mut findings = listing.judge(all_findings(scanned));
    let accepted = Accepted { baseline, files: snapshot };
    let mut notes = Vec::new();
    if part.is_some() && !accepted.are_at_listed_paths(&findings) {
        findings = survey(snapshot, policy)?;
    }
    // A waiver is known to be unused only if every file was read and every code is reported.
    if part.is_none() && !policy.has_code_filter {
        notes = unused_allows(policy, &findings);
        notes.extend(policy.rules.unused_settings.iter().map(|unused| Note {
            message: unused.why.clone(),
            citation: Some(unused.origin.cite("no effect")),
        }));
        notes.extend(rules_with_no_file(policy, &listing));
        let checked = listing.files.iter().map(|(path, _)| path.as_slice());
        let unused = unused_lines(accepted, policy, &findings, checked)?;
        if policy.rules.unused.severity == Severity::Off {
            notes.extend(note_on_unused_lines(unused.len()));
        } else if !unused.is_empty() {
            findings.extend(as_findings(baseline, policy, &unused));
            findings.sort_by(Judged::by_place);
        }
    }
    accepted.waive_all(&mut findings);
    findings.retain(|finding| wanted(&finding.path));
    Ok(Outcome { notes, skipped, ..Outcome::new(Mode::Audit, findings, files) })
}

/// Every finding of the snapshot, with all waivers but the baseline's.
pub(super) fn survey(snapshot: &Snapshot, policy: &Policy) -> Result<Vec<Judged>> {
    Listing::of(snapshot, policy, &|_| true)?.judged()
}

/// The wanted files of a snapshot that are in scope, and the wanted pins that do not hold.
pub(super) struct Listing<'a> {
    objects: &'a Objects,
    policy: &'a Policy,
    files: Vec<(BString, ObjectId)>,
    /// How many of the wanted files are skipped for their paths.
    skipped: usize,
    pub breaches: Vec<Breach>,
}

impl<'a> Listing<'a> {
    pub fn of(snapshot: &Snapshot<'a>, policy: &'a Policy, wanted: Part) -> Result<Self> {
        Self::of_files(snapshot.objects, policy, snapshot.files(wanted)?, wanted)
    }

    /// `files` are all the wanted files of a snapshot.
    pub fn of_files(
        objects: &'a Objects,
        policy: &'a Policy,
        mut files: Vec<(BString, ObjectId)>,
        wanted: Part,
    ) -> Result<Self> {
        // A pin protects its file whether that is in scope or not.
        let is_pinned = |path: &[u8]| policy.pin_of(path).is_some();
        let mut skipped = 0;
        files.retain(|(path, _)| {
            let is_in_scope = policy.scope.contains(path);
            skipped += usize::from(!is_in_scope && !policy.scope.is_settings(path));
            is_in_scope || is_pinned(path)
        });
        objects.fetch_missing(files.iter().map(|(_, id)| *id))?;

        let pinned: HashMap<_, _> = files
            .iter()
            .filter(|(path, _)| is_pinned(path))
            .map(|(path, id)| (path, *id))
            .collect();
        let pins = policy.pins.values().filter(|pin| wanted(&pin.path));
        let pins: Vec<_> = pins.map(|pin| (pin, pinned.get(&pin.path).copied())).collect();
        let breaches = verify_blobs(policy, objects, &pins)?;

        files.retain(|(path, _)| !is_pinned(path) || policy.scope.contains(path));
        Ok(Self { objects, policy, files, skipped, breaches })
    }

    pub fn judged(&self) -> Result<Vec<Judged>> {
        Ok(self.judge(self.scan(|path| self.policy.rules.for_file(path))?))
    }

    fn judge(&self, findings: Vec<Finding>) -> Vec<Judged> {
        Judge::new(self.policy, &self.breaches).judge(findings)
    }

    pub fn scan<'s, S: FileCheck>(
        &'s self,
        scanner_for: impl Fn(&'s [u8]) -> S + Sync,
    ) -> Result<Vec<Finding>> {
        self.scan_each(scanner_for).map(all_findings)
    }

    fn scan_each<'s, S: FileCheck>(
        &'s self,
        scanner_for: impl Fn(&'s [u8]) -> S + Sync,
    ) -> Result<Vec<Scanned>> {
        let scan = |(path, id): &'s (BString, ObjectId)| {
            FileScan::new(self.policy, &scanner_for(path), path).blob(self.objects, *id)
        };
        self.objects.in_pack_order(&self.files, |(_, id)| Some(*id), scan)
    }
}

fn all_findings(scanned: Vec<Scanned>) -> Vec<Finding> {
    scanned.into_iter().flat_map(|file| file.findings).collect()
}

/// A misspelled folder in a rule's `paths` would turn the rule off unseen.
fn rules_with_no_file(policy: &Policy, listing: &Listing) -> Vec<Note> {
    let mut files = Vec::from_iter(listing.files.iter().map(|(path, _)| path.as_slice()));
    files.sort();
    let mut notes = Vec::new();
    for info in policy.rules.rules.iter().map(|rule| rule.info()) {
        let Some(paths) = &info.paths else { continue };
        for (pattern, origin) in paths.unmatched(&files) {
            let message = format!(
                "`{pattern}` in the `paths` of `{}` matches no file that is checked",
                info.id
            );
            notes.push(Note { message, citation: Some(origin.cite("matches nothing")) });
        }
    }
    notes
}

fn note_on_unused_lines(count: usize) -> Option<Note> {
    let lines = match count {
        0 => return None,
        1 => format!("1 line of {BASELINE_NAME} matches"),
        unused => format!("{unused} lines of {BASELINE_NAME} match"),
    };
    Some(Note::new(format!("{lines} nothing. Run `driftgate accept --prune`")))
}

fn unused_allows(policy: &Policy, findings: &[Judged]) -> Vec<Note> {
    let used: HashSet<_> =
        findings.iter().flat_map(|finding| policy.allows.waiving(finding)).collect();
    let unused =
        policy.allows.entries.iter().enumerate().filter(|(position, _)| !used.contains(position));
    let note = |(position, allow): (usize, &Allow)| {
        let (code, path) = (allow.code.get_ref(), allow.path.get_ref());
        Note {
            message: format!(
                "unused `[[allow]]`: `{code}` matches nothing in `{path}`, so it can be removed"
            ),
            citation: Some(policy.allows.origin(position).cite("unused")),
        }
    };
    unused.map(note).collect()
}
