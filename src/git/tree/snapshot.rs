//! All the files of a commit or of the index.

use std::sync::Arc;

use bstr::{BString, ByteSlice};
use gix_hash::ObjectId;

use super::change::{self, Change};
use super::diff::{Blob, TreeDiff};
use super::folder::{Folder, FolderEntry};
use crate::error::{Error, Result};
use crate::git::store::Objects;
use crate::settings::Files;

pub struct Snapshot<'a> {
    pub objects: &'a Objects,
    root: Root,
}

enum Root {
    Empty,
    Tree(ObjectId),
    Index(Box<gix_index::File>),
}

impl<'a> Snapshot<'a> {
    pub fn empty(objects: &'a Objects) -> Self {
        Self { objects, root: Root::Empty }
    }

    pub fn of_tree(objects: &'a Objects, tree: ObjectId) -> Self {
        Self { objects, root: Root::Tree(tree) }
    }

    pub fn of_commit(objects: &'a Objects, commit: ObjectId) -> Result<Self> {
        Ok(Self::of_tree(objects, objects.commit(commit)?.tree))
    }

    pub(in crate::git) fn of_index(objects: &'a Objects, index: gix_index::File) -> Self {
        Self { objects, root: Root::Index(Box::new(index)) }
    }

    /// Absent for the index.
    pub fn tree(&self) -> Option<ObjectId> {
        if let Root::Tree(id) = self.root { Some(id) } else { None }
    }

    fn root(&self) -> Folder<'_> {
        match &self.root {
            Root::Empty => Folder::Empty,
            Root::Tree(id) => Folder::Tree(*id),
            Root::Index(index) => Folder::root_of(index),
        }
    }

    pub fn changes_since(
        &self,
        base: &Self,
        wanted: impl Fn(&[u8]) -> bool + Sync,
    ) -> Result<Vec<Change>> {
        let diff = TreeDiff { objects: self.objects, wanted: &wanted };
        change::of_files(self.objects, diff.folders(base.root(), self.root(), Vec::new(), 0)?)
    }

    /// The wanted files with their blobs.
    pub fn files(&self, wanted: impl Fn(&[u8]) -> bool + Sync) -> Result<Vec<(BString, ObjectId)>> {
        let additions = self.changes_since(&Self::empty(self.objects), wanted)?;
        Ok(additions.into_iter().filter_map(|change| Some((change.path, change.new?))).collect())
    }

    fn node(&self, path: &[u8]) -> Result<Option<FolderEntry<'_>>> {
        let mut node = FolderEntry::Folder(self.root());
        for wanted in path.split_str("/").filter(|name| !name.is_empty()) {
            let FolderEntry::Folder(folder) = node else { return Ok(None) };
            let bytes = folder.load(self.objects, b"")?;
            match folder.children(&bytes)?.into_iter().find(|(name, _)| *name == wanted) {
                Some((_, child)) => node = child,
                None => return Ok(None),
            }
        }
        Ok(Some(node))
    }
}

impl Files for Snapshot<'_> {
    fn read(&self, path: &[u8]) -> Result<Option<Vec<u8>>> {
        let name = format!("`{}`", path.as_bstr());
        match self.node(path)? {
            None => Ok(None),
            Some(FolderEntry::File(id)) => {
                Ok(Some(Arc::unwrap_or_clone(self.objects.read(id, &name)?.bytes)))
            }
            Some(_) => Err(Error::config(
                format!("{name} is not a regular file in Git"),
                "Commit the file itself, not a link to it, or pass `--config FILE`.",
            )),
        }
    }

    fn list(&self, start: &[u8]) -> Result<Vec<BString>> {
        Ok(match self.node(start)? {
            None => Vec::new(),
            Some(FolderEntry::File(_) | FolderEntry::Link(_) | FolderEntry::Submodule) => {
                vec![start.into()]
            }
            Some(FolderEntry::Folder(folder)) => {
                let path = if start.is_empty() { Vec::new() } else { [start, b"/"].concat() };
                let diff = TreeDiff { objects: self.objects, wanted: &|_| true };
                let entries = diff.folders(Folder::Empty, folder, path, 0)?.into_iter();
                let files = entries.filter(|entry| matches!(entry.new, Some(Blob::File(_))));
                files.map(|file| file.path).collect()
            }
        })
    }
}
