//! Files from the disk, the index, a tree, a pair of trees, and history.
//!
//! git2 finds the repository and answers questions about refs and ancestry.
//! Objects and the index are read with the `gix` crates: they know every index
//! form, and let threads read packs without sharing a lock.

mod diff;
mod disk;
mod folder;
mod lfs;
mod log_file;
mod objects;
mod packs;
mod promisor;
mod recent;
mod repo;
mod revisions;
mod snapshot;
mod stream;
mod walk;

use std::path::PathBuf;
use std::sync::Arc;

pub use gix_hash::ObjectId;

pub use self::diff::Change;
pub use self::disk::{Disk, Named};
pub use self::lfs::Pointer;
pub use self::log_file::LogFile;
pub use self::objects::{Commit, Objects};
pub use self::repo::Repo;
pub use self::revisions::Stretch;
pub use self::snapshot::Snapshot;
pub use self::stream::Stream;

pub type Bytes = Arc<Vec<u8>>;

/// What stands behind a path.
pub enum Content {
    Bytes(Bytes),
    /// A file of the Git LFS store.
    Stored(PathBuf),
    /// A Git LFS pointer whose object is not in the local store.
    Absent(Pointer),
    TooLarge(ObjectId),
}
