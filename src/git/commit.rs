//! Commits and tags, read from their objects.

use bstr::ByteSlice;
use gix_hash::ObjectId;
use gix_object::{CommitRefIter, Kind, TagRefIter};
use jiff::Timestamp;
use jiff::tz::Offset;

use super::store::{Objects, malformed};
use crate::error::Result;

/// A tag of a tag is rare, so a chain this long must be a cycle in a damaged repository.
const MOST_NESTED_TAGS: usize = 1000;

pub struct Commit {
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    /// The commit date. It can be wrong, so it only orders work and never decides a result.
    pub(super) seconds: i64,
}

/// Who made a commit and when, as reports show it for the findings that it brought in.
#[derive(Debug, Clone)]
pub struct Introduction {
    pub commit: String,
    pub author: String,
    /// RFC 3339, in the author's time zone.
    pub date: String,
    pub seconds: i64,
}

impl Objects {
    /// Reads a commit with all its parents, even those that a shallow clone lacks.
    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        let object = self.read(id, &"a commit")?;
        let fields = || CommitRefIter::from_bytes(&object.bytes, id.kind());
        Ok(Commit {
            tree: fields().tree_id().map_err(|error| malformed(id, error))?,
            parents: fields().parent_ids().collect(),
            seconds: fields().committer().map_or(0, |committer| committer.seconds()),
        })
    }

    pub fn introduction(&self, id: ObjectId) -> Result<Introduction> {
        let object = self.read(id, &"a commit")?;
        let author = CommitRefIter::from_bytes(&object.bytes, id.kind()).author();
        let author = author.map_err(|error| malformed(id, error))?;
        // Git accepts dates that no calendar has, and shows them as the epoch.
        let time = author.time().unwrap_or_default();
        let moment = Timestamp::from_second(time.seconds).unwrap_or_default();
        let offset = Offset::from_seconds(time.offset).unwrap_or(Offset::UTC);
        Ok(Introduction {
            commit: id.to_string(),
            author: author.name.trim_ascii().to_str_lossy().into_owned(),
            date: moment.display_with_offset(offset).to_string(),
            seconds: moment.as_second(),
        })
    }

    /// Follows tags to the commit, tree or blob behind them.
    pub fn peel(&self, mut id: ObjectId) -> Result<(Kind, ObjectId)> {
        for _ in 0..MOST_NESTED_TAGS {
            let object = self.read(id, &"a revision")?;
            if object.kind != Kind::Tag {
                return Ok((object.kind, id));
            }
            id = TagRefIter::from_bytes(&object.bytes, id.kind())
                .target_id()
                .map_err(|error| malformed(id, error))?;
        }
        Err(malformed(id, "its tags form a cycle"))
    }

    /// The commit that an id names, directly or through tags. Returns `None` for any other object,
    /// and for one that is not here. It never fetches.
    pub fn known_commit(&self, id: ObjectId) -> Result<Option<ObjectId>> {
        if !self.contains(id) {
            return Ok(None);
        }
        let (kind, peeled) = self.peel(id)?;
        Ok((kind == Kind::Commit).then_some(peeled))
    }
}
