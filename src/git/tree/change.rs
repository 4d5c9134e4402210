//! A file that changed.
//!
//! A symbolic link is no file, unless it is a locked file of git-annex. Its blob is then a pointer
//! like that of an unlocked file, so no later step needs to tell the two apart.

use bstr::{BString, ByteSlice};
use gix_hash::ObjectId;

use super::diff::{Blob, EntryChange};
use crate::error::Result;
use crate::git::store::Objects;
use crate::input::is_annex_link;

/// A file's blob before and after. At least one of them is there.
#[derive(Debug, Clone)]
pub struct Change {
    pub path: BString,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
}

impl Change {
    pub fn blobs(&self) -> impl Iterator<Item = ObjectId> + use<> {
        self.old.into_iter().chain(self.new)
    }
}

/// Keeps the changes to files, and drops those to other links.
pub(super) fn of_files(objects: &Objects, entries: Vec<EntryChange>) -> Result<Vec<Change>> {
    let blobs = entries.iter().flat_map(|entry| [entry.old, entry.new]);
    let link_id = |blob| if let Some(Blob::Link(id)) = blob { Some(id) } else { None };
    objects.fetch_missing(blobs.filter_map(link_id))?;

    let mut changes = Vec::with_capacity(entries.len());
    for EntryChange { path, old, new } in entries {
        let (old, new) = (file_id(objects, &path, old)?, file_id(objects, &path, new)?);
        if old != new {
            changes.push(Change { path, old, new });
        }
    }
    Ok(changes)
}

fn file_id(objects: &Objects, path: &[u8], blob: Option<Blob>) -> Result<Option<ObjectId>> {
    Ok(match blob {
        None => None,
        Some(Blob::File(id)) => Some(id),
        Some(Blob::Link(id)) => {
            let target = objects.read(id, &format_args!("the link `{}`", path.as_bstr()))?.bytes;
            is_annex_link(&target).then_some(id)
        }
    })
}
