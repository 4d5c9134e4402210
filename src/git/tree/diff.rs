//! The files that differ between two folders. Equal subfolders are never opened.

use std::cmp::Ordering;

use bstr::BString;
use gix_hash::ObjectId;
use gix_object::TreeRefIter;
use rayon::prelude::*;

use super::folder::{Child, Folder, FolderEntry};
use crate::bytes::{common_prefix, common_suffix};
use crate::error::{Error, Result};
use crate::git::store::Objects;

/// Git's default for `core.maxTreeDepth`.
const DEEPEST: usize = 2048;
/// Fewer subfolders than this are not worth handing to other threads.
const FEWEST_FOR_THREADS: usize = 8;

/// The entries that differ at one path. At least one of them is there.
pub(super) struct EntryChange {
    pub path: BString,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blob {
    File(ObjectId),
    Link(ObjectId),
}

pub(super) struct TreeDiff<'a> {
    pub objects: &'a Objects,
    pub wanted: &'a (dyn Fn(&[u8]) -> bool + Sync),
}

impl TreeDiff<'_> {
    /// Compares two folders and all below them. Their `path` is empty or ends with a slash.
    pub fn folders(
        &self,
        old: Folder,
        new: Folder,
        mut path: Vec<u8>,
        depth: usize,
    ) -> Result<Vec<EntryChange>> {
        if old.id().is_some() && old.id() == new.id() {
            return Ok(Vec::new());
        }
        if depth > DEEPEST {
            return Err(Error::repository(
                format!("folders nest deeper than {DEEPEST}"),
                "Flatten them.",
            ));
        }
        let (old_bytes, new_bytes) =
            (old.load(self.objects, &path)?, new.load(self.objects, &path)?);
        let (old_part, new_part) = differing_entries(&old_bytes, &new_bytes, self.objects.hash);
        let (mut changes, mut subfolders) = (Vec::new(), Vec::new());
        let prefix = path.len();
        for (name, old, new) in pair_up(old.children(old_part)?, new.children(new_part)?) {
            path.truncate(prefix);
            path.extend_from_slice(name);
            let (old_blob, new_blob) = (old.and_then(as_blob), new.and_then(as_blob));
            if old_blob != new_blob && (self.wanted)(&path) {
                changes.push(EntryChange {
                    path: path.clone().into(),
                    old: old_blob,
                    new: new_blob,
                });
            }
            match (as_folder(old), as_folder(new)) {
                (Folder::Empty, Folder::Empty) => {}
                (old, new) => subfolders.push((old, new, [&path[..], b"/"].concat())),
            }
        }
        let descend = |(old, new, path)| self.folders(old, new, path, depth + 1);
        let nested: Result<Vec<_>> = if subfolders.len() < FEWEST_FOR_THREADS || new.is_staged() {
            subfolders.into_iter().map(descend).collect()
        } else {
            subfolders.into_par_iter().map(descend).collect()
        };
        changes.extend(nested?.into_iter().flatten());
        Ok(changes)
    }
}

fn as_blob(node: FolderEntry) -> Option<Blob> {
    match node {
        FolderEntry::File(id) => Some(Blob::File(id)),
        FolderEntry::Link(id) => Some(Blob::Link(id)),
        FolderEntry::Folder(_) | FolderEntry::Submodule => None,
    }
}

fn as_folder(node: Option<FolderEntry>) -> Folder {
    if let Some(FolderEntry::Folder(folder)) = node { folder } else { Folder::Empty }
}

/// Merges two sorted listings. Git sorts a folder as if its name ended with a slash.
fn pair_up<'name, 'a>(
    old: Vec<Child<'name, 'a>>,
    new: Vec<Child<'name, 'a>>,
) -> impl Iterator<Item = (&'name [u8], Option<FolderEntry<'a>>, Option<FolderEntry<'a>>)> {
    let sort_key = |(name, node): &Child<'name, 'a>| {
        name.iter().chain(matches!(node, FolderEntry::Folder(_)).then_some(&b'/'))
    };
    let (mut old, mut new) = (old.into_iter().peekable(), new.into_iter().peekable());
    std::iter::from_fn(move || {
        let order = match (old.peek(), new.peek()) {
            (Some(old), Some(new)) => sort_key(old).cmp(sort_key(new)),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        let (old, new) = (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge()));
        Some((old.or(new)?.0, old.map(|(_, node)| node), new.map(|(_, node)| node)))
    })
}

/// Drops the whole entries that two trees share at their start and at their end.
/// Comparing bytes is much quicker than listing a large folder twice.
fn differing_entries<'a>(
    old: &'a [u8],
    new: &'a [u8],
    hash: gix_hash::Kind,
) -> (&'a [u8], &'a [u8]) {
    let start = shared_start(old, new, hash);
    let (old, new) = (&old[start..], &new[start..]);
    let end = shared_end(old, new, hash);
    (&old[..old.len() - end], &new[..new.len() - end])
}

fn after_first_entry(tree: &[u8], hash: gix_hash::Kind) -> Option<&[u8]> {
    let mut entries = TreeRefIter::from_bytes(tree, hash);
    entries.next()?.ok().map(|_| entries.remaining_bytes())
}

/// The length of the whole entries that both trees start with.
fn shared_start(old: &[u8], new: &[u8], hash: gix_hash::Kind) -> usize {
    let unequal = old.len() - common_prefix(old, new);
    let mut rest = old;
    while let Some(after) = after_first_entry(rest, hash).filter(|after| after.len() >= unequal) {
        rest = after;
    }
    old.len() - rest.len()
}

/// The length of the whole entries that both trees end with.
///
/// A tree can be split into entries only from its front. So this steps through both trees until
/// what is left of them has the same length, and lies within the bytes that they share.
fn shared_end<'a>(mut old: &'a [u8], mut new: &'a [u8], hash: gix_hash::Kind) -> usize {
    let equal = common_suffix(old, new);
    while equal > 0 && (old.len() != new.len() || old.len() > equal) {
        if old.len() < new.len() {
            std::mem::swap(&mut old, &mut new);
        }
        let Some(rest) = after_first_entry(old, hash) else { return 0 };
        old = rest;
    }
    old.len().min(equal)
}

#[cfg(test)]
mod tests {
    use gix_hash::{Kind, ObjectId};

    use super::{Folder, FolderEntry, differing_entries, pair_up};

    /// Each word is a file's name, whose last letter also stands for its content.
    fn tree(files: &str) -> Vec<u8> {
        let entry = |file: &str| {
            let (name, content) = file.split_at(file.len() - 1);
            format!("100644 {name}\0{}", content.repeat(20))
        };
        files.split_whitespace().map(entry).collect::<String>().into()
    }

    #[test]
    fn only_the_entries_between_the_shared_ends_are_left() {
        for (old, new, old_part, new_part) in [
            ("a1 b1 c1", "a1 b2 c1", "b1", "b2"),
            ("a1 c1", "a1 b1 c1", "", "b1"),
            ("a1 b1", "a1 b1", "", ""),
            ("ab1 c1", "b1 c1", "ab1", "b1"),
            ("a1 b1 c1", "a2 b1 c2", "a1 b1 c1", "a2 b1 c2"),
            ("", "a1", "", "a1"),
        ] {
            let (old_tree, new_tree) = (tree(old), tree(new));
            let expected = (&tree(old_part)[..], &tree(new_part)[..]);
            assert_eq!(
                differing_entries(&old_tree, &new_tree, Kind::Sha1),
                expected,
                "{old} to {new}"
            );
        }
    }

    #[test]
    fn a_file_and_a_folder_of_one_name_are_two_entries() {
        let (file, folder) =
            (FolderEntry::File(ObjectId::null(Kind::Sha1)), FolderEntry::Folder(Folder::Empty));
        let pairs =
            pair_up(vec![(b"a", file), (b"a.b", file)], vec![(b"a.b", file), (b"a", folder)]);
        let sides: Vec<_> =
            pairs.map(|(name, old, new)| (name, old.is_some(), new.is_some())).collect();
        assert_eq!(sides, [(&b"a"[..], true, false), (b"a.b", true, true), (b"a", false, true)]);
    }
}
