//! Reads and saves the files that steer a check: the configuration, rule files, the sources that
//! rules name, and the baseline.
//!
//! A sparse checkout can keep any of them off the disk. Such a file still applies, so it is read
//! from the index. It is never saved, as Git would not stage the result.

use std::fs::File;
use std::path::Path;

use bstr::{BString, ByteSlice};

use super::save::{self, FileRole};
use super::{Disk, FolderWalk, Untracked, is_absence};
use crate::error::{Error, Result};
use crate::git::Checkout;
use crate::settings::Files;
use crate::shell;

impl Files for Disk {
    fn read(&self, path: &[u8]) -> Result<Option<Vec<u8>>> {
        self.read_settings(&self.location_of(path))
    }

    fn list(&self, start: &[u8]) -> Result<Vec<BString>> {
        let folder = self.folder(start);
        let mut paths = if folder.location.is_dir() {
            let walk = FolderWalk { wanted: &|_, _| true, untracked: Untracked::UnlessIgnored };
            walk.run(self, &folder, &|path, _| Ok(path.into()))?
        } else {
            Vec::from_iter(folder.location.exists().then(|| start.into()))
        };
        if let Some(checkout) = self.sparse_checkout()? {
            paths.extend(checkout.list_omitted(start)?);
            paths.sort();
            paths.dedup();
        }
        Ok(paths)
    }
}

impl Disk {
    /// The content of a file of settings, or `None` if there is no such file.
    pub fn read_settings(&self, location: &Path) -> Result<Option<Vec<u8>>> {
        match std::fs::read(location) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if is_absence(&error) => match self.sparse_checkout()? {
                Some(checkout) => self.read_omitted(checkout, location),
                None => Ok(None),
            },
            Err(error) => Err(Error::io("read", location, error)),
        }
    }

    /// Creates or replaces a file of settings. It refuses to change one that is not checked out.
    pub fn save_settings(&self, location: &Path, bytes: &[u8]) -> Result<()> {
        match self.content_left_out(location)? {
            None => save::save(location, bytes, FileRole::Data, self.git_folder().as_deref()),
            Some(tracked) if tracked == bytes => Ok(()),
            Some(_) => Err(not_checked_out(&self.path_of(location))),
        }
    }

    /// Fails as [`Self::save_settings`] would on changing a file that is not checked out.
    pub fn require_changeable(&self, location: &Path) -> Result<()> {
        match self.content_left_out(location)? {
            Some(_) => Err(not_checked_out(&self.path_of(location))),
            None => Ok(()),
        }
    }

    fn content_left_out(&self, location: &Path) -> Result<Option<Vec<u8>>> {
        match self.checkout()? {
            Some(checkout) if !location.exists() => self.read_omitted(checkout, location),
            _ => Ok(None),
        }
    }

    /// Makes the commands that read, edit and save settings take turns, so that none loses the
    /// work of another. The turn lasts until the result is dropped.
    pub fn wait_for_turn(&self) -> Option<File> {
        save::lock(&self.root)
    }

    fn read_omitted(&self, checkout: &Checkout, location: &Path) -> Result<Option<Vec<u8>>> {
        self.path_inside(location).map_or(Ok(None), |path| checkout.read_omitted(&path))
    }

    /// The checkout, if it may be sparse. Looking for Git's file of patterns spares every other
    /// project from opening its repository and reading its index.
    fn sparse_checkout(&self) -> Result<Option<&Checkout>> {
        match self.git_folder() {
            Some(folder) if folder.join("info/sparse-checkout").exists() => self.checkout(),
            _ => Ok(None),
        }
    }
}

fn not_checked_out(path: &[u8]) -> Error {
    let path = path.to_str_lossy();
    let pathspec = shell::quote(&format!(":/{path}"));
    Error::usage(
        format!("`{path}` was not changed, as this sparse checkout leaves it out"),
        format!(
            "Get it with `git checkout --ignore-skip-worktree-bits -- {pathspec}` and try again. \
             Then stage it with `git add --sparse {pathspec}`."
        ),
    )
}
