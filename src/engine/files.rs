//! `check PATH…`: every finding in files on disk.

use std::path::{Path, PathBuf};

use bstr::BString;
use rayon::prelude::*;

use super::frozen::verify;
use super::outcome::{Mode, Outcome};
use super::scan::{scan_file, scan_input};
use crate::checks::{Checker, Goal};
use crate::error::Result;
use crate::finding::Finding;
use crate::policy::Policy;
use crate::source::{Disk, Named};

const STANDARD_INPUT: &str = "<stdin>";

type Scanned = (BString, Vec<Finding>);

/// The path `-` is standard input.
pub fn check_paths(disk: &Disk, policy: &Policy, paths: &[PathBuf]) -> Result<Outcome> {
    let is_input = |path: &&PathBuf| path.as_os_str() == "-";
    let named = paths.iter().filter(|path| !is_input(path)).map(|path| disk.name(path));
    let (folders, files): (Vec<_>, Vec<_>) =
        named.collect::<Result<Vec<_>>>()?.into_iter().partition(|named| named.is_folder);

    let behind_pointer = |pointer| disk.behind_pointer(pointer);
    let scan = |path: &[u8], location: &Path| -> Result<Scanned> {
        let checker = Checker::new(policy, Goal::Offences, path);
        Ok((path.into(), scan_file(checker, location, &behind_pointer)?))
    };
    let mut scanned: Vec<Scanned> = files
        .par_iter()
        .filter(|file| !policy.is_own_file(&file.path))
        .map(|file| scan(&file.path, &file.location))
        .collect::<Result<_>>()?;
    for folder in &folders {
        scanned.extend(walk_scope(disk, policy, folder, scan)?);
    }
    if paths.iter().any(|path| is_input(&path)) {
        let checker = Checker::new(policy, Goal::Offences, STANDARD_INPUT.as_bytes());
        scanned.push((STANDARD_INPUT.into(), scan_input(checker, &behind_pointer)?));
    }
    if paths.len() > 1 {
        scanned.sort_by(|one, other| one.0.cmp(&other.0));
        scanned.dedup_by(|one, other| one.0 == other.0);
    }

    let mut pins: Vec<_> = files.iter().filter_map(|file| policy.pins.get(&file.path)).collect();
    pins.extend(
        policy.pins.values().filter(|pin| folders.iter().any(|folder| folder.holds(&pin.path))),
    );
    pins.sort_by_key(|pin| &pin.path);
    pins.dedup_by_key(|pin| &pin.path);
    let breaches = pins.into_par_iter().filter_map(|pin| {
        disk.content(&pin.path).and_then(|content| verify(policy, pin, content)).transpose()
    });

    let files = scanned.len();
    let findings = scanned.into_iter().flat_map(|(_, findings)| findings).collect();
    Ok(Outcome {
        files,
        ..Outcome::judge(Mode::Files, policy, findings, breaches.collect::<Result<_>>()?)
    })
}

/// Visits the folder's files that are in scope. Naming an excluded folder lifts the exclusion.
pub fn walk_scope<R: Send>(
    disk: &Disk,
    policy: &Policy,
    folder: &Named,
    visit: impl Fn(&[u8], &Path) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let is_lifted = !folder.path.is_empty() && policy.excludes_folder(&folder.path);
    let wanted = |path: &[u8], is_folder| match (is_folder, is_lifted) {
        (true, _) => is_lifted || !policy.excludes_folder(path),
        (false, true) => policy.is_artifact(path),
        (false, false) => policy.is_in_scope(path),
    };
    disk.walk(folder, wanted, visit)
}
