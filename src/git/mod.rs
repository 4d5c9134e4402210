//! Git repositories: refs, ancestry, trees, the index and the object store.
//!
//! git2 finds the repository and reads its refs and settings. It reads no object:
//! libgit2 is slower at that, knows fewer forms of index, and can crash on a damaged pack.

mod ancestry;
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
pub use self::checkout::Checkout;
pub use self::commit::Introduction;
pub use self::frontier::Frontier;
pub use self::refs::{HooksFolder, Repo};
pub use self::remote::{Receiver, is_branch_or_tag};
pub use self::revision::CommitRange;
#[cfg(any(test, feature = "fuzzing"))]
#[cfg_attr(
    test,
    expect(unused_imports, reason = "only the fuzz target calls it from outside")
)]
pub use self::store::properties::packs_and_deltas_are_read_safely;
pub use self::store::{LargeFiles, Objects};
pub use self::tree::{Change, Snapshot};
