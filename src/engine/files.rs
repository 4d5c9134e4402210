//! Reads files on disk, and content that stands for one.

use std::path::Path;

use bstr::BString;
use rayon::prelude::*;

use super::judge::{Judge, Judged};
use super::pins::{Breach, verify};
use super::scan::{FileScan, Store};
use crate::disk::{Disk, FolderWalk, Target, Untracked};
use crate::error::Result;
use crate::finding::Finding;
use crate::input::{Bytes, Content};
use crate::policy::{Pin, Policy};

/// A file's path and its findings.
pub(super) type CheckedFile = (BString, Vec<Finding>);

/// The findings of `bytes`, were they the file at `path`. Those that the policy waives are left
/// out.
pub fn check_buffer(policy: &Policy, path: &[u8], bytes: Bytes) -> Result<Vec<Judged>> {
    let (findings, breach) = scan_unsaved(policy, path, Content::of_bytes(bytes), &|| None)?;
    let mut findings = Judge::new(policy, breach.as_slice()).judge(findings);
    findings.retain(|finding| finding.waiver().is_none());
    Ok(findings)
}

/// Content that can be read only once, with the breach of its pin if it has one.
pub(super) fn scan_unsaved(
    policy: &Policy,
    path: &[u8],
    content: Content,
    store: Store,
) -> Result<(Vec<Finding>, Option<Breach>)> {
    if policy.scope.is_settings(path) {
        return Ok((Vec::new(), None));
    }
    let Some(pin) = policy.pin_of(path) else {
        return Ok((scan(policy, path, content, store)?, None));
    };
    let bytes = Bytes::new(content.into_bytes()?);
    let breach = verify(policy, pin, Some(Content::of_bytes(bytes.clone())), store)?;
    Ok((scan(policy, path, Content::of_bytes(bytes), store)?, breach))
}

fn scan(policy: &Policy, path: &[u8], content: Content, store: Store) -> Result<Vec<Finding>> {
    FileScan { scanner: &policy.rules.for_file(path), path }.content(content, store)
}

/// Each file once, however many targets hold it.
pub(super) fn scan_targets(
    disk: &Disk,
    policy: &Policy,
    targets: &[Target],
    untracked: Untracked,
) -> Result<Vec<CheckedFile>> {
    let scan_file = |path: &[u8], location: &Path| -> Result<CheckedFile> {
        Ok((path.into(), scan(policy, path, Content::of_file(location)?, &|| disk.large_files())?))
    };
    let files = targets
        .par_iter()
        .filter(|target| !target.is_folder && !policy.scope.is_settings(&target.path));
    let mut scanned: Vec<CheckedFile> =
        files.map(|file| scan_file(&file.path, &file.location)).collect::<Result<_>>()?;
    for folder in targets.iter().filter(|target| target.is_folder) {
        scanned.extend(walk_scope(disk, policy, folder, untracked, &scan_file)?);
    }
    if targets.len() > 1 {
        scanned.sort_by(|one, other| one.0.cmp(&other.0));
        scanned.dedup_by(|one, other| one.0 == other.0);
    }
    Ok(scanned)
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

/// Visits the folder's files that are in scope. Naming an excluded folder lifts the exclusion.
pub fn walk_scope<R: Send>(
    disk: &Disk,
    policy: &Policy,
    folder: &Target,
    untracked: Untracked,
    visit: &(dyn Fn(&[u8], &Path) -> Result<R> + Sync),
) -> Result<Vec<R>> {
    let scope = &policy.scope;
    let is_lifted = !folder.path.is_empty() && scope.excludes_folder(&folder.path);
    let wanted = |path: &[u8], is_folder| match (is_folder, is_lifted) {
        (true, _) => is_lifted || !scope.excludes_folder(path),
        (false, true) => scope.is_artifact(path),
        (false, false) => scope.contains(path),
    };
    FolderWalk { wanted: &wanted, untracked }.run(disk, folder, visit)
}
