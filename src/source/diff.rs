//! The files that differ between two folders. Equal subfolders are never opened.

use std::cmp::Ordering;

use bstr::BString;
use gix_hash::ObjectId;
use gix_object::TreeRefIter;
use rayon::prelude::*;

use super::folder::{Child, Folder, Node};
use super::objects::Objects;
use crate::bytes::{common_prefix, common_suffix};
use crate::error::{Error, Result};

/// Git's default for `core.maxTreeDepth`.
const DEEPEST: usize = 2048;
/// Fewer subfolders than this are not worth handing to other threads.
const WORTH_SHARING: usize = 8;

/// A regular file's blob before and after. At least one is there.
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

pub(super) struct Diff<'a> {
    pub objects: &'a Objects,
    pub wanted: &'a (dyn Fn(&[u8]) -> bool + Sync),
}

impl Diff<'_> {
    /// `path` is empty or ends with a slash.
    pub fn folders(
        &self,
        old: Folder,
        new: Folder,
        mut path: Vec<u8>,
        depth: usize,
    ) -> Result<Vec<Change>> {
        if old.id().is_some() && old.id() == new.id() {
            return Ok(Vec::new());
        }
        if depth > DEEPEST {
            return Err(Error::new(format!("folders nest deeper than {DEEPEST}"), "Flatten them."));
        }
        let (old_bytes, new_bytes) =
            (old.load(self.objects, &path)?, new.load(self.objects, &path)?);
        let (old_part, new_part) = differing_entries(&old_bytes, &new_bytes, self.objects.hash);
        let (mut changes, mut subfolders) = (Vec::new(), Vec::new());
        let prefix = path.len();
        for (name, old, new) in pair_up(old.children(old_part)?, new.children(new_part)?) {
            path.truncate(prefix);
            path.extend_from_slice(name);
            let (old_file, new_file) = (old.and_then(as_file), new.and_then(as_file));
            if old_file != new_file && (self.wanted)(&path) {
                changes.push(Change { path: path.clone().into(), old: old_file, new: new_file });
            }
            match (as_folder(old), as_folder(new)) {
                (Folder::Empty, Folder::Empty) => {}
                (old, new) => subfolders.push((old, new, [&path[..], b"/"].concat())),
            }
        }
        let descend = |(old, new, path)| self.folders(old, new, path, depth + 1);
        let nested: Result<Vec<_>> = if subfolders.len() < WORTH_SHARING || new.is_staged() {
            subfolders.into_iter().map(descend).collect()
        } else {
            subfolders.into_par_iter().map(descend).collect()
        };
        changes.extend(nested?.into_iter().flatten());
        Ok(changes)
    }
}

fn as_file(node: Node) -> Option<ObjectId> {
    if let Node::File(id) = node { Some(id) } else { None }
}

fn as_folder(node: Option<Node>) -> Folder {
    if let Some(Node::Folder(folder)) = node { folder } else { Folder::Empty }
}

/// Merges two sorted listings. Git sorts a folder as if its name ended with a slash.
fn pair_up<'name, 'a>(
    old: Vec<Child<'name, 'a>>,
    new: Vec<Child<'name, 'a>>,
) -> impl Iterator<Item = (&'name [u8], Option<Node<'a>>, Option<Node<'a>>)> {
    let sort_key = |(name, node): &Child<'name, 'a>| {
        name.iter().chain(matches!(node, Node::Folder(_)).then_some(&b'/'))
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
fn differing_entries<'a>(
    mut old: &'a [u8],
    mut new: &'a [u8],
    hash: gix_hash::Kind,
) -> (&'a [u8], &'a [u8]) {
    let after_first = |bytes: &'a [u8]| {
        let mut entries = TreeRefIter::from_bytes(bytes, hash);
        entries.next()?.ok().map(|_| entries.remaining_bytes())
    };
    let unshared = old.len() - common_prefix(old, new);
    while let Some(rest) = after_first(old).filter(|rest| rest.len() >= unshared) {
        (old, new) = (rest, &new[old.len() - rest.len()..]);
    }
    let shared = common_suffix(old, new);
    let (mut old_rest, mut new_rest) = (old, new);
    while shared > 0 && (old_rest.len() != new_rest.len() || old_rest.len() > shared) {
        let longer = if old_rest.len() > new_rest.len() { &mut old_rest } else { &mut new_rest };
        let Some(rest) = after_first(longer) else { return (old, new) };
        *longer = rest;
    }
    let end = old_rest.len().min(shared);
    (&old[..old.len() - end], &new[..new.len() - end])
}
