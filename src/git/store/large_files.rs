//! The local store of Git LFS.

use std::path::PathBuf;

use crate::input::{LfsPointer, to_hex};

pub struct LargeFiles {
    pub(in crate::git) lfs_objects: PathBuf,
}

impl LargeFiles {
    /// A file of the wrong size is a broken download, and counts as absent.
    pub fn locate(&self, pointer: &LfsPointer) -> Option<PathBuf> {
        let hash = to_hex(&pointer.sha256);
        let file = self.lfs_objects.join(&hash[..2]).join(&hash[2..4]).join(&hash);
        file.metadata().is_ok_and(|metadata| metadata.len() == pointer.size).then_some(file)
    }
}
