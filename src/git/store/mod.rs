//! Reads Git's objects by id, from many threads at once. Every read verifies a checksum.
//!
//! Git stores an object either `loose`, as one compressed file, or in a `pack`. A pack keeps most
//! objects as a `delta`: instructions that rebuild it from another object, its base.
//!
//! [`Objects`] looks in both places, in each of the folders that `alternates` lists. It returns a
//! small object in memory (`inflater`) and a large one as a stream (`stored`). To read many objects
//! quickly, `order` puts each one right after its base, which the thread still has in its `cache`.
//!
//! Some content is not in the store at all. `promisor` fetches what a partial clone left out, and
//! `large_files` finds what Git LFS and git-annex keep.

mod alternates;
mod cache;
mod delta;
mod inflater;
mod large_files;
mod loose;
mod order;
mod pack;
mod pack_index;
mod promisor;
#[cfg(any(test, feature = "fuzzing"))]
pub mod properties;
mod stored;

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use bstr::ByteSlice;
use gix_hash::{Kind, ObjectId};
use gix_pack::Bundle;
use rayon::prelude::*;
use thread_local::ThreadLocal;

pub use self::large_files::LargeFiles;
use self::pack::{Decoder, Listed};
pub(super) use self::promisor::Promisor;
use self::stored::{Object, Stored};
use crate::error::{Error, Result};
use crate::input::Content;

pub struct Objects {
    pub(super) hash: Kind,
    folders: Vec<PathBuf>,
    /// Packs are only ever added, so that an index into this list stays valid.
    packs: RwLock<Vec<Arc<Bundle>>>,
    decoders: ThreadLocal<RefCell<Decoder>>,
    promisor: Option<Promisor>,
    pub large_files: LargeFiles,
}

impl Objects {
    pub(super) fn open(
        hash: Kind,
        folder: &Path,
        promisor: Option<Promisor>,
        large_files: LargeFiles,
    ) -> Self {
        let objects = Self {
            hash,
            folders: alternates::object_folders(folder),
            packs: RwLock::default(),
            decoders: ThreadLocal::new(),
            promisor,
            large_files,
        };
        objects.open_new_packs();
        objects
    }

    /// Opens the packs that are not open yet. One that cannot be opened is skipped, as in Git.
    /// Its objects then count as missing.
    fn open_new_packs(&self) {
        let mut packs = self.packs.write().unwrap_or_else(PoisonError::into_inner);
        let known: HashSet<_> = packs.iter().map(|bundle| bundle.index.path()).collect();
        let listings = self.folders.iter().filter_map(|folder| folder.join("pack").read_dir().ok());
        let paths = listings.flatten().flatten().map(|entry| entry.path());
        let is_new_index = |path: &PathBuf| {
            path.extension() == Some("idx".as_ref()) && !known.contains(path.as_path())
        };
        let mut new: Vec<_> =
            paths.filter(is_new_index).flat_map(|path| Bundle::at(&path, self.hash)).collect();
        // The largest pack is the likeliest to have an object.
        new.sort_by_key(|bundle| std::cmp::Reverse(bundle.index.num_objects()));
        packs.extend(new.into_iter().map(Arc::new));
    }

    fn packs(&self) -> RwLockReadGuard<'_, Vec<Arc<Bundle>>> {
        self.packs.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the object can be read without fetching it.
    pub fn contains(&self, id: ObjectId) -> bool {
        id.is_empty_tree()
            || pack::find(&self.packs(), &id).is_some()
            || self.folders.iter().any(|folder| loose::path(folder, &id).exists())
    }

    fn look_up(&self, id: ObjectId) -> io::Result<Option<Stored>> {
        let packs = self.packs();
        let mut decoder = self.decoders.get_or_default().borrow_mut();
        if let Some(listed) = decoder.recent.find(&packs, id) {
            return decoder.open(&packs, listed).map(Some);
        }
        self.folders.iter().find_map(|folder| loose::open(folder, &id).transpose()).transpose()
    }

    /// Finds an object, and fetches it if need be. `what` describes it in an error.
    fn open_object(&self, id: ObjectId, what: &dyn Display) -> Result<Stored> {
        if let Some(stored) = self.look_up(id).map_err(|error| unreadable(id, what, error))? {
            return Ok(stored);
        }
        // Git knows the empty tree without storing it.
        if id.is_empty_tree() {
            return Ok(Stored::Small(Object {
                kind: gix_object::Kind::Tree,
                bytes: Arc::default(),
            }));
        }
        // `git gc` may have packed it since the packs were listed.
        self.open_new_packs();
        self.fetch_missing([id])?;
        let stored = self.look_up(id).map_err(|error| unreadable(id, what, error))?;
        stored.ok_or_else(|| unreadable(id, what, "it is missing from the repository"))
    }

    pub(super) fn read(&self, id: ObjectId, what: &dyn Display) -> Result<Object> {
        self.open_object(id, what)?.into_object().map_err(|error| unreadable(id, what, error))
    }

    /// The content of a blob. A large one is streamed. `path` names it in an error.
    pub fn content(&self, id: ObjectId, path: &[u8]) -> Result<Content> {
        match self.open_object(id, &format_args!("`{}`", path.as_bstr()))? {
            Stored::Small(object) => Ok(Content::of_bytes(object.bytes)),
            Stored::Large { size, stream, .. } => {
                let what = format!("`{}`", path.as_bstr());
                Content::of_stream(stream, Some(size), move |error| unreadable(id, &what, error))
            }
        }
    }

    /// In a partial clone, fetches those of the objects that are absent, in one batch.
    pub fn fetch_missing(&self, ids: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let Some(promisor) = &self.promisor else { return Ok(()) };
        let missing: Vec<_> = ids.into_iter().filter(|id| !self.contains(*id)).collect();
        if !missing.is_empty() {
            promisor.fetch(missing)?;
            self.open_new_packs();
        }
        Ok(())
    }

    /// Does `work` on each item in parallel, in the order in which their objects are quickest to
    /// read.
    pub fn in_pack_order<'a, T: Sync, R: Send>(
        &self,
        items: &'a [T],
        id_of: impl Fn(&T) -> Option<ObjectId> + Sync,
        work: impl Fn(&'a T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if items.len() <= 1 {
            return items.iter().map(work).collect();
        }
        // Another thread may add packs meanwhile, which it could not do while this held the lock.
        let packs = self.packs().clone();
        let find = |item: &T| id_of(item).and_then(|id| Some((id, pack::find(&packs, &id)?)));
        let found: Vec<Option<(ObjectId, Listed)>> =
            items.par_iter().with_min_len(256).map(find).collect();
        let with_base = |found: &Option<(ObjectId, Listed)>| {
            found.map(|(_, listed)| (listed.position, pack::base_of(&packs, listed.position)))
        };
        let positions: Vec<_> = found.par_iter().with_min_len(256).map(with_base).collect();
        let order = order::reading_order(&positions, |position| pack::base_of(&packs, position));
        let read = |index: usize| {
            if let Some((id, listed)) = found[index] {
                self.decoders.get_or_default().borrow_mut().recent.remember(id, listed);
            }
            work(&items[index])
        };
        order.into_par_iter().map(read).collect()
    }
}

fn unreadable(id: ObjectId, what: &dyn Display, problem: impl Display) -> Error {
    Error::repository(
        format!("cannot read {what} (object {id}): {problem}"),
        "`git fsck` shows the damage. `git fetch --refetch`, or a new clone, repairs it.",
    )
}

pub(super) fn malformed(id: ObjectId, error: impl Display) -> Error {
    Error::repository(
        format!("the object {id} is malformed: {error}"),
        "`git fsck` shows the damage.",
    )
}
