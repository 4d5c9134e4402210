//! What Git knows of the files in a work tree: which are tracked, and which are omitted.
//!
//! A file is *omitted* if it is tracked and a sparse checkout keeps it off the disk. The index
//! marks its entry. A sparse index goes further, and has one entry for a whole omitted folder,
//! with the id of the folder's tree and a path that ends with a slash.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bstr::{BString, ByteSlice};
use gix_index::Entry;
use gix_index::entry::{Flags, Mode};

use super::refs::{CheckoutSettings, objects_of_work_tree};
use super::store::Objects;
use super::tree::{Snapshot, read_index};
use crate::error::{Error, Result};
use crate::settings::Files;

pub struct Checkout {
    pub settings: CheckoutSettings,
    root: PathBuf,
    /// Read on first use, as a large index takes longer to read than a few files take to check.
    index: OnceLock<Result<gix_index::File>>,
    /// Opened on first use. Only an omitted file is read from here.
    objects: OnceLock<Result<Objects>>,
}

impl Checkout {
    /// Returns `None` if `root` is not the top of a work tree.
    pub fn open(root: &Path) -> Result<Option<Self>> {
        Ok(CheckoutSettings::read(root)?.map(|settings| Self {
            settings,
            root: root.to_owned(),
            index: OnceLock::new(),
            objects: OnceLock::new(),
        }))
    }

    fn index(&self) -> Result<&gix_index::File> {
        let read = || read_index(&self.settings.index_path, self.settings.hash);
        self.index.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    fn objects(&self) -> Result<&Objects> {
        self.objects.get_or_init(|| objects_of_work_tree(&self.root)).as_ref().map_err(Clone::clone)
    }

    pub fn tracks_file(&self, path: &[u8]) -> Result<bool> {
        Ok(self.index()?.entry_range(path.as_bstr()).is_some())
    }

    pub fn tracks_files_in(&self, folder: &[u8]) -> Result<bool> {
        Ok(self.index()?.prefixed_entries([folder, b"/"].concat().as_bstr()).is_some())
    }

    /// Whether any omitted path is `wanted`. The path of a whole folder ends with a slash.
    pub fn omits_any(&self, wanted: impl Fn(&[u8]) -> bool) -> Result<bool> {
        Ok(self.omitted_entries()?.any(|(path, _)| wanted(path)))
    }

    /// Whether this file, or a whole folder above it, is omitted.
    pub fn omits(&self, path: &[u8]) -> Result<bool> {
        Ok(self.omitted_entry_of(path)?.is_some())
    }

    /// The staged content of an omitted file, or `None` for any other path.
    pub fn read_omitted(&self, path: &[u8]) -> Result<Option<Vec<u8>>> {
        let Some((entry, below_entry)) = self.omitted_entry_of(path)? else { return Ok(None) };
        let name = format!("`{}`", path.as_bstr());
        match entry.mode {
            Mode::DIR => Snapshot::of_tree(self.objects()?, entry.id).read(below_entry),
            Mode::FILE | Mode::FILE_EXECUTABLE => {
                Ok(Some(self.objects()?.read(entry.id, &name)?.bytes.to_vec()))
            }
            _ => Err(Error::config(
                format!("{name} is a link that this sparse checkout leaves out"),
                "Commit the file itself, not a link to it, or pass `--config FILE`.",
            )),
        }
    }

    /// The omitted file at `start`, or all omitted files below it. The root is the empty path.
    pub fn list_omitted(&self, start: &[u8]) -> Result<Vec<BString>> {
        if let Some((entry, below_entry)) = self.omitted_entry_of(start)? {
            return self.files_of(entry, below_entry);
        }
        let prefix = if start.is_empty() { Vec::new() } else { [start, b"/"].concat() };
        let mut files = Vec::new();
        for (_, entry) in self.omitted_entries()?.filter(|(path, _)| path.starts_with(&prefix)) {
            files.extend(self.files_of(entry, b"")?);
        }
        Ok(files)
    }

    /// The files that an entry stands for. For a folder, only those at or below `start` in it.
    fn files_of(&self, entry: &Entry, start: &[u8]) -> Result<Vec<BString>> {
        let path = entry.path(self.index()?);
        if !entry.mode.is_sparse() {
            return Ok(vec![path.to_owned()]);
        }
        let inside = Snapshot::of_tree(self.objects()?, entry.id).list(start)?;
        Ok(inside.iter().map(|file| [path.as_bytes(), file].concat().into()).collect())
    }

    fn omitted_entries(&self) -> Result<impl Iterator<Item = (&[u8], &Entry)>> {
        let index = self.index()?;
        let omitted = index.entries().iter().filter(|entry| is_omitted(entry));
        Ok(omitted.map(move |entry| (entry.path(index).as_bytes(), entry)))
    }

    /// The omitted entry of this file or of a folder above it, with the rest of the path.
    fn omitted_entry_of<'p>(&self, path: &'p [u8]) -> Result<Option<(&Entry, &'p [u8])>> {
        let index = self.index()?;
        let mut ends = path.find_iter("/").map(|slash| slash + 1).chain([path.len()]);
        Ok(ends.find_map(|end| {
            let entry = index.entry_by_path(path[..end].as_bstr())?;
            is_omitted(entry).then_some((entry, &path[end..]))
        }))
    }
}

fn is_omitted(entry: &Entry) -> bool {
    entry.flags.contains(Flags::SKIP_WORKTREE)
}
