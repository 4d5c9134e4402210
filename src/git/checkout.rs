//! What Git knows of the files in a work tree.

use std::path::Path;
use std::sync::OnceLock;

use bstr::ByteSlice;
use gix_index::entry::Flags;

use super::refs::CheckoutSettings;
use super::tree::read_index;
use crate::error::Result;

pub struct Checkout {
    pub settings: CheckoutSettings,
    /// Read only when it matters, as a large index takes longer than a small check.
    index: OnceLock<Result<gix_index::File>>,
}

impl Checkout {
    /// Nothing if `root` is not the top of a work tree.
    pub fn open(root: &Path) -> Result<Option<Self>> {
        Ok(CheckoutSettings::read(root)?.map(|settings| Self { settings, index: OnceLock::new() }))
    }

    fn index(&self) -> Result<&gix_index::File> {
        let read = || read_index(&self.settings.index_path, self.settings.hash);
        self.index.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    pub fn tracks_file(&self, path: &[u8]) -> Result<bool> {
        Ok(self.index()?.entry_range(path.as_bstr()).is_some())
    }

    pub fn tracks_files_in(&self, folder: &[u8]) -> Result<bool> {
        Ok(self.index()?.prefixed_entries([folder, b"/"].concat().as_bstr()).is_some())
    }

    /// Whether a sparse checkout keeps a wanted file off the disk. A whole folder's path ends with
    /// a slash.
    pub fn omits_any(&self, wanted: impl Fn(&[u8]) -> bool) -> Result<bool> {
        let index = self.index()?;
        let mut omitted =
            index.entries().iter().filter(|entry| entry.flags.contains(Flags::SKIP_WORKTREE));
        Ok(omitted.any(|entry| wanted(entry.path(index))))
    }

    /// Whether a sparse checkout keeps this tracked file off the disk.
    pub fn omits(&self, path: &[u8]) -> Result<bool> {
        let index = self.index()?;
        // A sparse index lists a whole folder as one entry, whose path ends with a slash.
        let ends = path.find_iter("/").map(|slash| slash + 1).chain([path.len()]);
        let mut entries = ends.filter_map(|end| index.entry_by_path(path[..end].as_bstr()));
        Ok(entries.any(|entry| entry.flags.contains(Flags::SKIP_WORKTREE)))
    }
}
