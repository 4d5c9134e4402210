//! Lists the files of a commit or of the index, and what changed between two of them.
//!
//! A [`Snapshot`] is either one. `folder` gives a tree object and a run of index entries the same
//! shape, so that `diff` can descend through any two folders together. `change` then keeps the
//! entries that are files. Listing a snapshot is comparing it with an empty one.

mod change;
mod diff;
mod folder;
mod snapshot;

use std::path::Path;

pub use self::change::Change;
pub use self::snapshot::Snapshot;
use crate::error::{Error, Result};

/// A missing index counts as empty. Its checksum is not verified, as Git does not do that either.
pub(super) fn read_index(path: &Path, hash: gix_hash::Kind) -> Result<gix_index::File> {
    let skips_checksum = true;
    gix_index::File::at_or_default(path, hash, skips_checksum, Default::default()).map_err(
        |error| {
            Error::repository(
                format!("cannot read the index `{}`: {error}", path.display()),
                "If `git status` fails too, remove that file and run `git reset` to rebuild it.",
            )
        },
    )
}
