//! Reads the findings of one file on both sides of a change.

use bstr::BString;

use crate::engine::scan::{FileScan, OpenFile, Scanned, move_down};
use crate::error::Result;
use crate::finding::{Finding, sort_by_place};
use crate::git::{ObjectId, Objects};
use crate::input::{
    Chunk, PARAGRAPH_REACH, PointerOrEncrypted, ReadError, Syntax, Unread, records,
};

#[derive(Default)]
pub(super) struct Versions {
    pub before: Vec<Finding>,
    pub after: Vec<Finding>,
    /// How many findings are in the records that both versions of a log start with.
    pub shared: usize,
    /// The files whose later version was skipped for its content.
    pub skipped: Vec<BString>,
}

impl Versions {
    /// Joins the findings of several files, in the order of their places.
    pub fn join(mut files: Vec<Self>) -> Self {
        let shared = files.iter().map(|file| file.shared).sum();
        let skipped = files.iter_mut().flat_map(|file| file.skipped.drain(..)).collect();
        let (before, after) = files.into_iter().map(|file| (file.before, file.after)).unzip();
        let [mut before, mut after] =
            [before, after].map(|lists: Vec<Vec<_>>| Vec::from_iter(lists.into_iter().flatten()));
        sort_by_place(&mut before);
        sort_by_place(&mut after);
        Self { before, after, shared, skipped }
    }
}

pub(super) struct Reading<'a> {
    pub objects: &'a Objects,
    pub before: FileScan<'a>,
    pub after: FileScan<'a>,
    pub counts_shared: bool,
}

/// The records that both versions of a log start with.
#[derive(Default)]
struct SharedStart {
    findings: usize,
    lines: usize,
    /// The last chunk of those records. It is not counted yet, because often no finding needs a
    /// line number.
    uncounted: Chunk,
}

impl Reading<'_> {
    pub fn versions(&self, old: Option<ObjectId>, new: Option<ObjectId>) -> Result<Versions> {
        let (Some(old_id), Some(new_id)) = (old, new) else {
            let scan = |side: FileScan, id: Option<ObjectId>| {
                id.map_or(Ok(Scanned::default()), |id| side.blob(self.objects, id))
            };
            return Ok(self.apart(scan(self.before, old)?.findings, scan(self.after, new)?));
        };
        let mut old = self.before.open_blob(self.objects, old_id)?;
        if !self.after.scanner.kind().is_log() && old.chunk.is_ok() {
            // One version at a time, so that two large documents are never held together.
            let before = self.before.rest_of_blob(old, old_id)?;
            return Ok(self.apart(before, self.after.blob(self.objects, new_id)?));
        }
        let mut new = self.after.open_blob(self.objects, new_id)?;
        // An encrypted version can never be had, so then all of the new one counts as new.
        if let Err(ReadError::Unread(Unread::PointerOrEncrypted(pointer))) = &old.chunk
            && *pointer != PointerOrEncrypted::GitCrypt
            && new.chunk.is_ok()
        {
            let after =
                Vec::from_iter(self.after.unread(&Unread::AbsentEarlierVersion(pointer.clone())));
            return Ok(Versions { after, ..Versions::default() });
        }
        let mut shared = self.skip_shared_start(&mut old, &mut new);
        let before = self.before.rest_of_blob(old, old_id)?;
        let is_skipped = new.is_skipped;
        let mut after = self.after.rest_of_blob(new, new_id)?;
        if self.counts_shared || !after.is_empty() {
            self.count(&mut shared);
        }
        move_down(&mut after, shared.lines);
        let after = Scanned { findings: after, is_skipped };
        Ok(Versions { shared: shared.findings, ..self.apart(before, after) })
    }

    /// Two versions that share no records.
    fn apart(&self, before: Vec<Finding>, after: Scanned) -> Versions {
        let skipped = Vec::from_iter(after.is_skipped.then(|| self.after.path.into()));
        Versions { before, after: after.findings, shared: 0, skipped }
    }

    /// Equal records cancel out, so both files move past those that they start with.
    fn skip_shared_start(&self, old: &mut OpenFile, new: &mut OpenFile) -> SharedStart {
        let mut shared = SharedStart::default();
        while let (Ok(old_chunk), Ok(new_chunk)) = (&mut old.chunk, &mut new.chunk) {
            // Decoded UTF-16 can be equal where the stored bytes, which are checked too, are not.
            let is_comparable = old_chunk.utf16.is_none() && new_chunk.utf16.is_none();
            let mut length = if is_comparable {
                records::common_prefix(old_chunk.text(), new_chunk.text())
            } else {
                0
            };
            let has_diverged = length < old_chunk.text().len() && length < new_chunk.text().len();
            // In text, a key belongs to brackets that may close after the first difference.
            let steps_back = has_diverged && self.after.scanner.kind().syntax == Syntax::Text;
            if steps_back {
                let earlier = length.saturating_sub(PARAGRAPH_REACH);
                length = records::start_at_or_before(new_chunk.text(), earlier);
            }
            if length == 0 {
                break;
            }
            old_chunk.split_off_front(length);
            shared.uncounted = new_chunk.split_off_front(length);
            if steps_back || old.is_at_last_chunk() && new.is_at_last_chunk() {
                break;
            }
            // The new version is usually loose, and the slower to inflate, so it gets a thread to
            // itself.
            rayon::join(
                || new.refill(),
                || rayon::join(|| old.refill(), || self.count(&mut shared)),
            );
        }
        shared
    }

    fn count(&self, shared: &mut SharedStart) {
        let chunk = std::mem::take(&mut shared.uncounted);
        shared.lines += chunk.newlines();
        if self.counts_shared && !chunk.text().is_empty() {
            shared.findings += self.after.scanner.scan(&chunk).len();
        }
    }
}
