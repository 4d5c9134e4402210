//! Walks a folder in parallel, and sees the files that Git sees.
//!
//! The `ignore` crate's walk differs from Git in two ways: it skips a tracked file that is ignored,
//! and it expands `{a,b}` in a pattern.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::FileType;
use std::path::Path;

use bstr::{ByteSlice, ByteVec};
use rayon::prelude::*;

use super::ignore::Ignores;
use super::{Disk, Target, is_repository};
use crate::error::{Error, Result};
use crate::git::Checkout;
use crate::input::annex_link_at;

/// What becomes of files that Git does not track. A tracked file is always visited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Untracked {
    UnlessIgnored,
    Skipped,
}

#[derive(Clone, Copy)]
pub struct FolderWalk<'a> {
    /// Says whether a path is wanted. It is given the path as reports show it, and whether that is
    /// a folder.
    pub wanted: &'a (dyn Fn(&[u8], bool) -> bool + Sync),
    pub untracked: Untracked,
}

/// Is called for each file, with its path as reports show it and its location on disk.
type Visit<'a, R> = &'a (dyn Fn(&[u8], &Path) -> Result<R> + Sync);

impl FolderWalk<'_> {
    /// Visits the wanted files.
    pub fn run<R: Send>(self, disk: &Disk, folder: &Target, visit: Visit<R>) -> Result<Vec<R>> {
        self.start(disk, folder, visit, Unwanted::LeftOut)
    }

    /// Visits the other files too, so that they can be counted. It is no error if a folder that is
    /// not wanted cannot be listed.
    pub fn run_with_unwanted<R: Send>(
        self,
        disk: &Disk,
        folder: &Target,
        visit: Visit<R>,
    ) -> Result<Vec<R>> {
        self.start(disk, folder, visit, Unwanted::Visited)
    }

    fn start<R: Send>(
        self,
        disk: &Disk,
        folder: &Target,
        visit: Visit<R>,
        unwanted: Unwanted,
    ) -> Result<Vec<R>> {
        let checkout = if folder.is_inside { disk.checkout()? } else { None };
        let mut ignores =
            Ignores::new(checkout.is_some_and(|checkout| checkout.settings.ignores_case));
        for file in checkout.iter().flat_map(|checkout| &checkout.settings.exclude_files) {
            ignores.add(file, 0);
        }
        if folder.is_inside && !folder.path.is_empty() {
            for prefix in [0].into_iter().chain(folder.path.find_iter("/").map(|slash| slash + 1)) {
                ignores.add_folder(&disk.location_of(&folder.path[..prefix]), prefix);
            }
        }
        let slash: &[u8] = if matches!(folder.path.last(), None | Some(b'/')) { b"" } else { b"/" };
        let descent = Descent { walk: self, unwanted, checkout, visit, start: &folder.location };
        descent.folder(&folder.location, &[&folder.path, slash].concat(), &ignores, self.untracked)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unwanted {
    LeftOut,
    Visited,
}

struct Descent<'a, R> {
    walk: FolderWalk<'a>,
    unwanted: Unwanted,
    checkout: Option<&'a Checkout>,
    visit: Visit<'a, R>,
    start: &'a Path,
}

impl<R: Send> Descent<'_, R> {
    /// `prefix` is the folder's path with its slash.
    fn folder(
        &self,
        location: &Path,
        prefix: &[u8],
        ignores: &Ignores,
        mut untracked: Untracked,
    ) -> Result<Vec<R>> {
        let entries = list(location).map_err(|error| Error::io("list", location, error))?;
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        // A repository inside this one is not ours to check. With no repository around them, those
        // in a folder are walked like any other folder.
        if self.checkout.is_some()
            && location != self.start
            && has(".git")
            && is_repository(location)
        {
            untracked = Untracked::Skipped;
        }
        let mut ignores = Cow::Borrowed(ignores);
        if has(".gitignore") {
            ignores.to_mut().add_folder(location, prefix.len());
        }
        let found = entries.par_iter().map(|(name, kind)| {
            let mut path = [prefix, &Vec::from_os_str_lossy(name)].concat();
            let is_folder = kind.is_dir();
            let is_annexed = || kind.is_symlink() && annex_link_at(&location.join(name)).is_some();
            if !(is_folder || kind.is_file() || is_annexed()) {
                log::info!("skipped {}: not a regular file", path.as_bstr());
                return Ok(Vec::new());
            }
            let is_wanted = |path: &[u8]| (self.walk.wanted)(path, is_folder);
            if name == ".git" || self.unwanted == Unwanted::LeftOut && !is_wanted(&path) {
                return Ok(Vec::new());
            }
            let must_be_tracked =
                untracked == Untracked::Skipped || ignores.ignore(&path, is_folder);
            if must_be_tracked && !self.is_tracked(&path, is_folder)? {
                let why =
                    if untracked == Untracked::Skipped { "untracked" } else { "ignored by Git" };
                log::info!("skipped {}: {why}", path.as_bstr());
                return Ok(Vec::new());
            }
            if !is_folder {
                return Ok(vec![(self.visit)(&path, &location.join(name))?]);
            }
            let may_fail = !is_wanted(&path);
            path.push(b'/');
            let untracked = if must_be_tracked { Untracked::Skipped } else { untracked };
            let found = self.folder(&location.join(name), &path, &ignores, untracked);
            if may_fail { Ok(found.unwrap_or_default()) } else { found }
        });
        Ok(found.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn is_tracked(&self, path: &[u8], is_folder: bool) -> Result<bool> {
        match self.checkout {
            Some(checkout) if is_folder => checkout.tracks_files_in(path),
            Some(checkout) => checkout.tracks_file(path),
            None => Ok(false),
        }
    }
}

fn list(location: &Path) -> std::io::Result<Vec<(OsString, FileType)>> {
    let entries = location.read_dir()?;
    entries
        .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))))
        .collect()
}
