//! Reads Git repositories: their refs, their history, their trees and their index.
//!
//! [`Repo`] is the way in. `refs` opens it and reads its refs and settings, and `store` reads its
//! objects by id. The rest is built on those two:
//!
//! - `commit` parses commits and tags, `ancestry` and `frontier` answer which commit descends from
//!   which, and `revision` turns what users type, such as `main~2`, into commits.
//! - `tree` shows a commit or the index as a [`Snapshot`] of files, and compares two of them.
//! - `remote` finds out what the receiving side of a push has.
//! - `checkout` tells a check of files on disk what Git knows of them, and `staging` asks what
//!   `git add` would make of them. `attributes` asks how Git would merge one.
//!
//! Starting `git` is slow, so `command` is kept for what needs the user's credentials or filters,
//! and for rare questions. git2 reads no object: libgit2 is slower at that than our own code, knows
//! fewer forms of index, and can crash on a damaged pack.

mod ancestry;
mod attributes;
mod checkout;
mod command;
mod commit;
mod frontier;
mod refs;
mod remote;
mod revision;
mod staging;
mod store;
mod tree;

pub use gix_hash::ObjectId;

pub use self::ancestry::{CommitSet, Graph};
pub use self::attributes::is_merged_by_union;
pub use self::checkout::Checkout;
pub use self::commit::Introduction;
pub use self::frontier::Frontier;
pub use self::refs::{HooksFolder, Repo};
pub use self::remote::{Receiver, is_branch_or_tag};
pub use self::revision::CommitRange;
#[cfg(any(test, feature = "fuzzing"))]
pub use self::store::properties::packs_and_deltas_are_read_safely;
pub use self::store::{LargeFiles, Objects};
pub use self::tree::{Change, Snapshot};
