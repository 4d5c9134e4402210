//! The files of a commit or of the index, and the differences between two such snapshots.

mod change;
mod diff;
mod folder;
mod snapshot;

use std::path::Path;

pub use self::change::Change;
pub use self::snapshot::Snapshot;
use crate::error::{Error, Result};

/// An absent index is an empty one. Like Git, this does not verify the checksum on every read.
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
