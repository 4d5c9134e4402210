//! Checks files on disk, and the content of standard input or of an editor's buffer.

use std::path::Path;

use bstr::BString;
use rayon::prelude::*;

use super::judge::{Judge, Judged};
use super::pins::{Breach, verify};
use super::scan::{FileScan, Scanned, Store};
use crate::disk::{Disk, FolderWalk, Target, Untracked};
use crate::error::Result;
use crate::input::{Bytes, Content};
use crate::policy::{Pin, Policy};

/// A file's path, and what became of it.
pub(super) type CheckedFile = (BString, Scanned);

/// The findings that the file at `path` would have if it held `bytes`. Those that the policy waives
/// are left out.
pub fn check_buffer(policy: &Policy, path: &[u8], bytes: Bytes) -> Result<Vec<Judged>> {
    let (scanned, breach) = scan_unsaved(policy, path, Content::of_bytes(bytes), &|| None)?;
    let mut findings = Judge::new(policy, breach.as_slice()).judge(scanned.findings);
    findings.retain(|finding| finding.waiver().is_none());
    Ok(findings)
}

/// Scans content that can be read only once, and holds it to the pin of its path if there is one.
pub(super) fn scan_unsaved(
    policy: &Policy,
    path: &[u8],
    content: Content,
    store: Store,
) -> Result<(Scanned, Option<Breach>)> {
    if policy.scope.is_settings(path) {
        return Ok((Scanned::default(), None));
    }
    let Some(pin) = policy.pin_of(path) else {
        return Ok((scan_named(policy, path, content, store)?, None));
    };
    let bytes = Bytes::new(content.into_bytes()?);
    let breach = verify(policy, pin, Some(Content::of_bytes(bytes.clone())), store)?;
    Ok((scan_named(policy, path, Content::of_bytes(bytes), store)?, breach))
}

fn scan_named(policy: &Policy, path: &[u8], content: Content, store: Store) -> Result<Scanned> {
    FileScan::named(policy, &policy.rules.for_file(path), path).content(content, store)
}

/// Lists each file once, however many targets hold it. Skipped files are listed too.
pub(super) fn scan_targets(
    disk: &Disk,
    policy: &Policy,
    targets: &[Target],
    untracked: Untracked,
) -> Result<Vec<CheckedFile>> {
    let scan_file = |Target { path, location, .. }: &Target| {
        let content = Content::of_file(location)?;
        Ok((path.clone(), scan_named(policy, path, content, &|| disk.large_files())?))
    };
    let files = targets
        .par_iter()
        .filter(|target| !target.is_folder && !policy.scope.is_settings(&target.path));
    let mut scanned: Vec<CheckedFile> = files.map(scan_file).collect::<Result<_>>()?;
    for folder in targets.iter().filter(|target| target.is_folder) {
        scanned.extend(scan_folder(disk, policy, folder, untracked)?.into_iter().flatten());
    }
    if targets.len() > 1 {
        // One target may skip a file that another asks for, and then the scan is what is kept.
        scanned
            .sort_by(|one, other| (&one.0, one.1.is_skipped).cmp(&(&other.0, other.1.is_skipped)));
        scanned.dedup_by(|one, other| one.0 == other.0);
    }
    Ok(scanned)
}

/// Gives nothing for a file of settings, which is neither checked nor counted.
fn scan_folder(
    disk: &Disk,
    policy: &Policy,
    folder: &Target,
    untracked: Untracked,
) -> Result<Vec<Option<CheckedFile>>> {
    let wanted = wanted_in(policy, folder);
    let visit = |path: &[u8], location: &Path| {
        let scanned = if wanted(path, false) {
            FileScan::new(policy, &policy.rules.for_file(path), path)
                .content(Content::of_file(location)?, &|| disk.large_files())?
        } else if policy.scope.is_settings(path) {
            return Ok(None);
        } else {
            Scanned { findings: Vec::new(), is_skipped: true }
        };
        Ok(Some((path.into(), scanned)))
    };
    FolderWalk { wanted: &wanted, untracked }.run_with_unwanted(disk, folder, &visit)
}

pub(super) fn verify_pins(disk: &Disk, policy: &Policy, targets: &[Target]) -> Result<Vec<Breach>> {
    let mut pins: Vec<&Pin> = Vec::new();
    for target in targets {
        let from_here = policy.pins.range(target.path.clone()..).map(|(_, pin)| pin);
        pins.extend(
            from_here
                .take_while(|pin| pin.path.starts_with(&target.path))
                .filter(|pin| target.holds(&pin.path)),
        );
    }
    let verify_file = |pin: &Pin| {
        let content = disk.content(&pin.path)?;
        if content.is_none()
            && disk.checkout()?.map(|checkout| checkout.omits(&pin.path)).transpose()? == Some(true)
        {
            return Ok(None);
        }
        verify(policy, pin, content, &|| disk.large_files())
    };
    pins.into_par_iter().filter_map(|pin| verify_file(pin).transpose()).collect()
}

/// Visits the folder's files that are in scope.
pub fn walk_scope<R: Send>(
    disk: &Disk,
    policy: &Policy,
    folder: &Target,
    untracked: Untracked,
    visit: &(dyn Fn(&[u8], &Path) -> Result<R> + Sync),
) -> Result<Vec<R>> {
    FolderWalk { wanted: &wanted_in(policy, folder), untracked }.run(disk, folder, visit)
}

/// Tells a walk which files and folders are in scope. Naming an excluded folder lifts the
/// exclusion.
fn wanted_in<'a>(policy: &'a Policy, folder: &Target) -> impl Fn(&[u8], bool) -> bool + use<'a> {
    let scope = &policy.scope;
    let is_lifted = !folder.path.is_empty() && scope.excludes_folder(&folder.path);
    move |path, is_folder| match (is_folder, is_lifted) {
        (true, _) => is_lifted || !scope.excludes_folder(path),
        (false, true) => scope.contains_unless_excluded(path),
        (false, false) => scope.contains(path),
    }
}
