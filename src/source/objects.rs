//! The object database, readable from many threads.

use std::cell::RefCell;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use bstr::ByteSlice;
use gix_hash::{Kind, ObjectId};
use gix_object::CommitRefIter;
use gix_odb::loose;
use gix_pack::Bundle;
use jiff::Timestamp;
use jiff::tz::Offset;
use rayon::prelude::*;
use thread_local::ThreadLocal;

use super::lfs::Pointer;
use super::packs::{self, Failure, Position, Reader};
use super::promisor::Promisor;
use super::{Bytes, Content, Stream};
use crate::error::{Error, Result};
use crate::finding::Introduction;

pub struct Objects {
    pub(super) hash: Kind,
    folders: Vec<PathBuf>,
    /// Only grows, so that a position in it stays valid.
    packs: RwLock<Vec<Bundle>>,
    readers: ThreadLocal<RefCell<Reader>>,
    promisor: Option<Promisor>,
    pub(super) lfs_store: PathBuf,
}

pub struct Commit {
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
}

enum Lookup {
    Found(Bytes),
    TooLarge,
    Missing,
}

impl Objects {
    /// `folders` are object folders, whose own alternates are followed.
    pub(super) fn open(
        hash: Kind,
        mut folders: Vec<PathBuf>,
        promisor: Option<Promisor>,
        lfs_store: PathBuf,
    ) -> Result<Self> {
        let here = std::env::current_dir().unwrap_or_default();
        for folder in folders.clone() {
            let alternates = gix_odb::alternate::resolve(folder.clone(), &here);
            folders.extend(
                alternates
                    .map_err(|error| Error::io("follow the alternates of", &folder, error))?,
            );
        }
        let objects = Self {
            hash,
            folders,
            packs: RwLock::default(),
            readers: ThreadLocal::new(),
            promisor,
            lfs_store,
        };
        objects.open_new_packs();
        Ok(objects)
    }

    /// A pack that does not open is passed over, as Git does. Its objects then count as missing.
    fn open_new_packs(&self) {
        let mut packs = self.packs.write().unwrap_or_else(PoisonError::into_inner);
        let known = packs.len();
        let entries = self.folders.iter().filter_map(|folder| folder.join("pack").read_dir().ok());
        for path in entries.flatten().flatten().map(|entry| entry.path()) {
            if path.extension().is_some_and(|extension| extension == "idx")
                && !packs[..known].iter().any(|bundle| bundle.index.path() == path)
            {
                packs.extend(Bundle::at(&path, self.hash));
            }
        }
        packs[known..].sort_by_key(|bundle| std::cmp::Reverse(bundle.index.num_objects()));
    }

    fn packs(&self) -> RwLockReadGuard<'_, Vec<Bundle>> {
        self.packs.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn loose_stores(&self, limit: usize) -> impl Iterator<Item = loose::Store> {
        self.folders.iter().map(move |folder| {
            let options = loose::Options { alloc_limit_bytes: Some(limit), ..Default::default() };
            loose::Store::at_opts(folder, self.hash, options)
        })
    }

    fn look_up(&self, id: ObjectId, limit: usize) -> Result<Lookup, Failure> {
        let packs = self.packs();
        if let Some(position) = packs::find(&packs, &id) {
            let bytes = self.readers.get_or_default().borrow_mut().read(&packs, position, limit)?;
            return Ok(bytes.map_or(Lookup::TooLarge, Lookup::Found));
        }
        for store in self.loose_stores(limit) {
            let mut bytes = Vec::new();
            match store.try_find(&id, &mut bytes) {
                Ok(None) => {}
                Ok(Some(_)) => return Ok(Lookup::Found(Arc::new(bytes))),
                Err(_) if store.try_header(&id)?.is_some_and(|(size, _)| size > limit as u64) => {
                    return Ok(Lookup::TooLarge);
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(Lookup::Missing)
    }

    /// Returns nothing for an object over `limit`. `what` names it in errors.
    fn read_within(&self, id: ObjectId, limit: usize, what: &dyn Display) -> Result<Option<Bytes>> {
        let broken = |problem: &dyn Display| {
            Error::new(
                format!("cannot read {what} (object {id}): {problem}"),
                "`git fsck` shows the damage. `git fetch --refetch`, or a new clone, mends it.",
            )
        };
        let mut lookup = self.look_up(id, limit);
        if matches!(lookup, Ok(Lookup::Missing)) {
            // `git gc` may have packed it since we looked.
            self.open_new_packs();
            self.fetch_missing([id])?;
            lookup = self.look_up(id, limit);
        }
        match lookup.map_err(|error| broken(&error))? {
            Lookup::Found(bytes) => Ok(Some(bytes)),
            Lookup::TooLarge => Ok(None),
            // Git knows the empty tree without storing it.
            Lookup::Missing if id.is_empty_tree() => Ok(Some(Bytes::default())),
            Lookup::Missing => Err(broken(&"it is missing from the repository")),
        }
    }

    pub(super) fn read(&self, id: ObjectId, what: &dyn Display) -> Result<Bytes> {
        Ok(self.read_within(id, usize::MAX, what)?.unwrap_or_default())
    }

    pub fn content(&self, id: ObjectId, path: &[u8], limit: usize) -> Result<Content> {
        Ok(match self.read_within(id, limit, &format_args!("`{}`", path.as_bstr()))? {
            None => Content::TooLarge(id),
            Some(bytes) => match Pointer::parse(&bytes) {
                Some(pointer) => pointer.resolve(Some(&self.lfs_store)),
                None => Content::Bytes(bytes),
            },
        })
    }

    /// Only a large object that is stored whole, and not as a delta, has one.
    pub fn stream(&self, id: ObjectId) -> Option<Stream> {
        const LARGE: u64 = 4 << 20;
        let packs = self.packs();
        if let Some(Position { pack, offset }) = packs::find(&packs, &id) {
            let pack = &packs[pack].pack;
            let entry = pack
                .entry(offset)
                .ok()
                .filter(|entry| entry.header.is_base() && entry.decompressed_size > LARGE)?;
            return Stream::packed(pack.path(), entry.data_offset, entry.decompressed_size).ok();
        }
        self.loose_stores(usize::MAX).find_map(|store| {
            let (size, _) = store.try_header(&id).ok()?.filter(|(size, _)| *size > LARGE)?;
            Stream::loose(&store.object_path(&id), size).ok()
        })
    }

    /// Its parents are those it was made with, also where a shallow clone lacks them.
    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        self.with_commit(id, |mut fields| {
            Ok(Commit { parents: fields.parent_ids().collect(), tree: fields.tree_id()? })
        })
    }

    pub fn introduction(&self, id: ObjectId) -> Result<Introduction> {
        self.with_commit(id, |fields| {
            let author = fields.author()?;
            // Git accepts dates that no calendar has, and shows them as the epoch.
            let time = author.time().unwrap_or_default();
            let moment = Timestamp::from_second(time.seconds).unwrap_or_default();
            let offset = Offset::from_seconds(time.offset).unwrap_or(Offset::UTC);
            Ok(Introduction {
                commit: id.to_string(),
                author: author.name.trim_ascii().to_str_lossy().into_owned(),
                date: moment.display_with_offset(offset).to_string(),
                seconds: moment.as_second(),
                live: true,
            })
        })
    }

    fn with_commit<T>(
        &self,
        id: ObjectId,
        read: impl FnOnce(CommitRefIter) -> Result<T, Failure>,
    ) -> Result<T> {
        let bytes = self.read(id, &"a commit")?;
        read(CommitRefIter::from_bytes(&bytes, self.hash)).map_err(|error| malformed(id, error))
    }

    /// In a partial clone, fetches those of the objects that are absent, in one batch.
    pub fn fetch_missing(&self, ids: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let Some(promisor) = &self.promisor else { return Ok(()) };
        let is_here = |id: &ObjectId| {
            id.is_empty_tree()
                || packs::find(&self.packs(), id).is_some()
                || self.loose_stores(0).any(|store| store.contains(id))
        };
        let missing: Vec<_> = ids.into_iter().filter(|id| !is_here(id)).collect();
        if !missing.is_empty() {
            promisor.fetch(missing)?;
            self.open_new_packs();
        }
        Ok(())
    }

    /// Does `work` on each item in parallel, in the order in which their objects are quickest to read.
    pub fn in_pack_order<T: Sync, R: Send>(
        &self,
        items: &[T],
        id_of: impl Fn(&T) -> Option<ObjectId> + Sync,
        work: impl Fn(&T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if let [only] = items {
            return Ok(vec![work(only)?]);
        }
        let positions: Vec<_> =
            items.par_iter().map(|item| packs::find(&self.packs(), &id_of(item)?)).collect();
        let order = packs::reading_order(&self.packs(), &positions);
        order.into_par_iter().map(|index| work(&items[index])).collect()
    }
}

pub(super) fn malformed(id: ObjectId, error: impl Display) -> Error {
    Error::new(format!("the object {id} is malformed: {error}"), "`git fsck` shows the damage.")
}
