//! Walks a folder on disk in parallel, and passes over what Git would ignore.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use crate::document::decode;
use crate::error::{Error, Result};

pub(super) struct Walk<'a, R> {
    /// Gets a path as reports show it, and whether it is a folder.
    pub wanted: &'a (dyn Fn(&[u8], bool) -> bool + Sync),
    /// Gets that path of a regular file, and its location.
    pub visit: &'a (dyn Fn(&[u8], &Path) -> Result<R> + Sync),
    /// Outside a repository, the repositories in a folder are what the user asked about.
    pub skips_repositories: bool,
}

/// The ignore files that apply in a folder, the nearest first.
struct Ignores<'a> {
    nearest: &'a Gitignore,
    outer: Option<&'a Ignores<'a>>,
}

impl Ignores<'_> {
    fn ignore(&self, location: &Path, is_folder: bool) -> bool {
        let verdict = self.nearest.matched(location, is_folder);
        verdict.is_ignore()
            || verdict.is_none()
                && self.outer.is_some_and(|outer| outer.ignore(location, is_folder))
    }
}

impl<R: Send> Walk<'_, R> {
    /// `outer` has each ignore file from above the folder with the folder it applies to, the weakest first.
    pub fn run(&self, location: &Path, path: &[u8], outer: &[(PathBuf, &Path)]) -> Result<Vec<R>> {
        self.under(outer, None, location, path)
    }

    fn under(
        &self,
        files: &[(PathBuf, &Path)],
        outer: Option<&Ignores>,
        location: &Path,
        path: &[u8],
    ) -> Result<Vec<R>> {
        match files.split_first() {
            Some(((file, folder), rest)) => self.under(
                rest,
                Some(&Ignores { nearest: &read_ignore_file(file, folder), outer }),
                location,
                path,
            ),
            None => self.folder(location, path, outer, true),
        }
    }

    fn folder(
        &self,
        location: &Path,
        path: &[u8],
        outer: Option<&Ignores>,
        is_named: bool,
    ) -> Result<Vec<R>> {
        let failed = |error| Error::io("list", location, error);
        let entries = location.read_dir().and_then(|entries| {
            entries
                .map(|entry| entry.map(|entry| (entry.file_name(), entry)))
                .collect::<std::io::Result<Vec<_>>>()
        });
        let entries = entries.map_err(failed)?;
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if self.skips_repositories && !is_named && has(".git") && is_repository(location) {
            return Ok(Vec::new());
        }
        let own =
            has(".gitignore").then(|| read_ignore_file(&location.join(".gitignore"), location));
        let own = own.as_ref().map(|nearest| Ignores { nearest, outer });
        let ignores = own.as_ref().or(outer);
        let slash: &[u8] = if matches!(path.last(), None | Some(b'/')) { b"" } else { b"/" };

        let step = |(name, entry): &(std::ffi::OsString, DirEntry)| -> Result<Vec<R>> {
            let kind = entry.file_type().map_err(failed)?;
            let path = [path, slash, &Vec::from_os_str_lossy(name)].concat();
            if !(self.wanted)(&path, kind.is_dir())
                || !kind.is_dir() && !kind.is_file()
                || name == ".git"
            {
                return Ok(Vec::new());
            }
            let location = entry.path();
            if ignores.is_some_and(|ignores| ignores.ignore(&location, kind.is_dir())) {
                Ok(Vec::new())
            } else if kind.is_dir() {
                self.folder(&location, &path, ignores, false)
            } else {
                Ok(vec![(self.visit)(&path, &location)?])
            }
        };
        let found = entries.par_iter().map(step).collect::<Result<Vec<_>>>()?;
        Ok(found.into_iter().flatten().collect())
    }
}

pub(super) fn is_repository(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("HEAD").exists()
}

/// What cannot be read ignores nothing, which errs towards checking more.
fn read_ignore_file(file: &Path, folder: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in decode(&std::fs::read(file).unwrap_or_default()).lines() {
        // The crate expands `{a,b}`, which Git takes literally.
        let _ =
            builder.add_line(None, &line.to_str_lossy().replace('{', r"\{").replace('}', r"\}"));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
