//! One view of a folder, whether a tree object or a run of index entries holds it.

use bstr::ByteSlice;
use gix_hash::ObjectId;
use gix_index::entry::{Flags, Mode, Stage};
use gix_index::extension::Tree as CachedTree;
use gix_object::TreeRefIter;

use crate::error::{Error, Result};
use crate::git::store::{Objects, malformed};
use crate::input::Bytes;

#[derive(Clone, Copy)]
pub(super) enum Folder<'a> {
    Empty,
    Tree(ObjectId),
    Staged(Staged<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Staged<'a> {
    index: &'a gix_index::State,
    entries: &'a [gix_index::Entry],
    /// The length of the folder's path, with its slash.
    prefix: usize,
    cached: Option<&'a CachedTree>,
}

#[derive(Clone, Copy)]
pub(super) enum FolderEntry<'a> {
    File(ObjectId),
    Folder(Folder<'a>),
    /// A symbolic link, whose blob holds its target.
    Link(ObjectId),
    Submodule,
}

pub(super) type Child<'name, 'a> = (&'name [u8], FolderEntry<'a>);

impl<'a> Folder<'a> {
    pub fn root_of(index: &'a gix_index::State) -> Self {
        Self::Staged(Staged { index, entries: index.entries(), prefix: 0, cached: index.tree() })
    }

    pub fn is_staged(&self) -> bool {
        matches!(self, Self::Staged(_))
    }

    /// The id of the folder's tree, if it is known. The index knows it for each folder in which
    /// nothing was staged.
    pub fn id(&self) -> Option<ObjectId> {
        match self {
            Self::Empty => None,
            Self::Tree(id) => Some(*id),
            Self::Staged(staged) => staged
                .cached
                .filter(|tree| tree.num_entries == Some(staged.entries.len() as u32))
                .map(|tree| tree.id),
        }
    }

    /// Reads the tree object, for [`Folder::children`]. A folder of the index needs no bytes.
    pub fn load(&self, objects: &Objects, path: &[u8]) -> Result<Bytes> {
        match self {
            Self::Tree(id) => {
                Ok(objects.read(*id, &format_args!("the folder `/{}`", path.as_bstr()))?.bytes)
            }
            _ => Ok(Bytes::default()),
        }
    }

    /// The folder's entries, in Git's order. For a tree, they are those in `bytes`, which may be
    /// only a part of it.
    pub fn children<'name>(&self, bytes: &'name [u8]) -> Result<Vec<Child<'name, 'a>>>
    where
        'a: 'name,
    {
        match self {
            Self::Empty => Ok(Vec::new()),
            Self::Staged(staged) => staged.children(),
            Self::Tree(id) => TreeRefIter::from_bytes(bytes, id.kind())
                .map(|entry| {
                    let entry = entry.map_err(|error| malformed(*id, error))?;
                    let node = match entry.oid.to_owned() {
                        id if entry.mode.is_tree() => FolderEntry::Folder(Self::Tree(id)),
                        id if entry.mode.is_blob() => FolderEntry::File(id),
                        id if entry.mode.is_link() => FolderEntry::Link(id),
                        _ => FolderEntry::Submodule,
                    };
                    Ok((entry.filename.as_bytes(), node))
                })
                .collect(),
        }
    }
}

impl<'a> Staged<'a> {
    fn children(mut self) -> Result<Vec<Child<'a, 'a>>> {
        let mut children = Vec::new();
        while let Some(entry) = self.entries.first() {
            let path = entry.path(self.index).as_bytes();
            if entry.stage() != Stage::Unconflicted {
                let cause = format!("`{}` has an unresolved conflict", path.as_bstr());
                return Err(Error::repository(
                    cause,
                    "Resolve it and `git add` the file, or abort the merge.",
                ));
            }
            let name = path[self.prefix..].split(|byte| *byte == b'/').next().unwrap_or_default();
            let with_slash = self.prefix + name.len() + 1;
            let mut taken = 1;
            if entry.mode.is_sparse() && path.len() == with_slash {
                children.push((name, FolderEntry::Folder(Folder::Tree(entry.id))));
            } else if let Some(folder) = path.get(..with_slash) {
                let subfolder = self.subfolder(name, folder);
                taken = subfolder.entries.len();
                children.push((name, FolderEntry::Folder(Folder::Staged(subfolder))));
            } else if !entry.flags.contains(Flags::INTENT_TO_ADD) {
                let node = match entry.mode {
                    Mode::FILE | Mode::FILE_EXECUTABLE => FolderEntry::File(entry.id),
                    Mode::SYMLINK => FolderEntry::Link(entry.id),
                    _ => FolderEntry::Submodule,
                };
                children.push((name, node));
            }
            self.entries = &self.entries[taken..];
        }
        Ok(children)
    }

    /// The subfolder at `path`, which holds the first entry. The path ends with a slash.
    fn subfolder(self, name: &[u8], path: &[u8]) -> Self {
        let length = self.entries.partition_point(|entry| entry.path(self.index).starts_with(path));
        let cached = self.cached.and_then(|tree| {
            let position = tree.children.binary_search_by(|child| child.name[..].cmp(name)).ok()?;
            tree.children.get(position)
        });
        Self { entries: &self.entries[..length], prefix: path.len(), cached, ..self }
    }
}
