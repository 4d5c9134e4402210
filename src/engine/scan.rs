//! Takes one file from its stored bytes to its findings.
//!
//! Every mode reads files through here, so this is also where a file of no known kind is skipped
//! for its content. The chunks of a large log are shared among threads.

use std::sync::Arc;

use bstr::ByteSlice;
use rayon::prelude::*;

use crate::digest::{combine, digest_bytes};
use crate::error::Result;
use crate::finding::{Finding, Identity, Surroundings};
use crate::git::{LargeFiles, ObjectId, Objects};
use crate::input::{
    Chunk, Content, Decompressed, PointerOrEncrypted, ReadError, RecordReader, Skip, Unread,
    is_test,
};
use crate::location::Locator;
use crate::policy::Policy;
use crate::rules::FileCheck;

/// Gives the stores of Git LFS and git-annex. It is called only for a file that is a pointer.
pub(super) type Store<'a> = &'a (dyn Fn() -> Option<&'a LargeFiles> + Sync);

/// The content itself, or what it points to.
pub(super) fn behind_pointer(content: Content, store: Store) -> Result<Content, ReadError> {
    let Some(pointer) = PointerOrEncrypted::parse(content.head()) else { return Ok(content) };
    match store().and_then(|store| store.locate(&pointer)) {
        Some(location) => Ok(Content::of_file(&location)?),
        None => Err(Unread::PointerOrEncrypted(pointer).into()),
    }
}

/// A file that is being read.
pub(super) struct OpenFile {
    /// The current chunk, or the reason that it could not be read.
    pub chunk: Result<Chunk, ReadError>,
    reader: Option<RecordReader>,
    /// A skipped file reads as an empty one.
    pub is_skipped: bool,
}

impl OpenFile {
    pub fn is_at_last_chunk(&self) -> bool {
        self.reader.as_ref().is_none_or(RecordReader::is_done)
    }

    /// Reads the next chunk if the current one is used up.
    pub fn refill(&mut self) {
        if let Some(reader) = &mut self.reader
            && self.chunk.as_ref().is_ok_and(|chunk| chunk.text().is_empty())
        {
            self.chunk = reader.next_chunk();
        }
    }
}

/// What became of a file.
#[derive(Default)]
pub(super) struct Scanned {
    pub findings: Vec<Finding>,
    pub is_skipped: bool,
}

/// Why a file has no reader.
enum NotOpened {
    Skipped(Skip),
    Failed(ReadError),
}

impl From<ReadError> for NotOpened {
    fn from(error: ReadError) -> Self {
        Self::Failed(error)
    }
}

#[derive(Clone, Copy)]
pub(super) struct FileScan<'a> {
    pub scanner: &'a dyn FileCheck,
    pub path: &'a [u8],
    /// Whether the file is skipped if its content is not text.
    may_be_skipped: bool,
    omits_excerpts: bool,
}

impl<'a> FileScan<'a> {
    pub fn new(policy: &Policy, scanner: &'a dyn FileCheck, path: &'a [u8]) -> Self {
        let may_be_skipped = !scanner.kind().is_known() && !policy.scope.includes(path);
        Self { may_be_skipped, ..Self::named(policy, scanner, path) }
    }

    /// The scan of a file that the user named, which is read whatever it holds.
    pub fn named(policy: &Policy, scanner: &'a dyn FileCheck, path: &'a [u8]) -> Self {
        Self { scanner, path, may_be_skipped: false, omits_excerpts: policy.omits_excerpts }
    }

    pub fn content(self, content: Content, store: Store) -> Result<Scanned> {
        let file = self.open(content, store);
        Ok(Scanned { is_skipped: file.is_skipped, findings: self.rest(file)? })
    }

    pub fn blob(self, objects: &Objects, id: ObjectId) -> Result<Scanned> {
        let file = self.open_blob(objects, id)?;
        Ok(Scanned { is_skipped: file.is_skipped, findings: self.rest_of_blob(file, id)? })
    }

    pub fn open_blob(self, objects: &Objects, id: ObjectId) -> Result<OpenFile> {
        Ok(self.open(objects.content(id, self.path)?, &|| Some(&objects.large_files)))
    }

    fn open(self, content: Content, store: Store) -> OpenFile {
        let (chunk, reader) = match self.reader(content, store) {
            Ok(mut reader) => (reader.next_chunk(), Some(reader)),
            Err(NotOpened::Failed(error)) => (Err(error), None),
            Err(NotOpened::Skipped(skip)) => {
                skip.log(self.path);
                return OpenFile { chunk: Ok(Chunk::default()), reader: None, is_skipped: true };
            }
        };
        let kind = reader.as_ref().map_or(self.scanner.kind(), RecordReader::kind);
        log::info!("checked {}: {kind}", self.path.as_bstr());
        OpenFile { chunk, reader, is_skipped: false }
    }

    fn reader(self, content: Content, store: Store) -> Result<RecordReader, NotOpened> {
        if self.may_be_skipped && PointerOrEncrypted::parse(content.head()).is_some() {
            return Err(NotOpened::Skipped(Skip::PointerOrEncrypted));
        }
        let plain = Decompressed::new(behind_pointer(content, store)?)?;
        if self.may_be_skipped && plain.is_binary() {
            return Err(NotOpened::Skipped(Skip::Binary));
        }
        let reader = RecordReader::new(plain, self.scanner.kind())?;
        // Only now is it known that a file with no extension is a script, and so may be a test.
        if self.may_be_skipped && reader.kind().is_code() && is_test(self.path) {
            return Err(NotOpened::Skipped(Skip::Test));
        }
        Ok(reader)
    }

    /// Checks the rest of a blob. If that cannot be read, the finding's identity includes the
    /// blob's id, so that one unreadable file never excuses another.
    pub fn rest_of_blob(self, file: OpenFile, id: ObjectId) -> Result<Vec<Finding>> {
        let mut findings = self.rest(file)?;
        if let Some(unread) = findings.last_mut().filter(|finding| finding.unread().is_some()) {
            let digest = combine(unread.digest(), digest_bytes(id.as_bytes()));
            unread.violation.set_digest(digest);
        }
        Ok(findings)
    }

    /// Checks the current chunk and all later ones. Lines are counted from the current one.
    fn rest(self, file: OpenFile) -> Result<Vec<Finding>> {
        let (first, mut reader) = match file {
            OpenFile { is_skipped: true, .. } => return Ok(Vec::new()),
            OpenFile { chunk, reader: Some(reader), .. } if !reader.is_done() => (chunk, reader),
            OpenFile { chunk, .. } => return self.chunk_or_error(&chunk),
        };
        let later = std::iter::from_fn(|| (!reader.is_done()).then(|| reader.next_chunk()));
        // The threads take turns at reading, and each checks what it has read.
        let chunks = std::iter::once(first).chain(later).enumerate().par_bridge();
        let scanned = chunks.map(|(number, chunk)| {
            Ok((number, self.chunk_or_error(&chunk)?, chunk.map_or(0, |chunk| chunk.newlines())))
        });
        let mut scanned = scanned.collect::<Result<Vec<_>>>()?;
        scanned.sort_unstable_by_key(|(number, ..)| *number);
        let mut lines_before = 0;
        for (_, findings, newlines) in &mut scanned {
            move_down(findings, lines_before);
            lines_before += *newlines;
        }
        Ok(scanned.into_iter().flat_map(|(_, findings, _)| findings).collect())
    }

    fn chunk_or_error(self, chunk: &Result<Chunk, ReadError>) -> Result<Vec<Finding>> {
        match chunk {
            Ok(chunk) => Ok(self.chunk(chunk)),
            Err(ReadError::Unread(why)) => Ok(Vec::from_iter(self.unread(why))),
            Err(ReadError::Fatal(error)) => Err(error.clone()),
        }
    }

    /// Checks one chunk. Lines are counted from its start.
    pub fn chunk(self, chunk: &Chunk) -> Vec<Finding> {
        let mut violations = self.scanner.scan(chunk);
        if violations.is_empty() {
            return Vec::new();
        }
        violations.sort_by_key(|found| found.span.start);
        let path: Arc<[u8]> = self.path.into();
        let mut locator = Locator::new(chunk.text());
        let mut findings: Vec<Finding> = Vec::with_capacity(violations.len());
        for mut found in violations {
            let span = found.span.clone();
            let location = if self.omits_excerpts {
                locator.locate_without_excerpt(span)
            } else {
                locator.locate(span)
            };
            // The records of a log have their findings at the same pointer.
            if let Some(previous) =
                findings.last().filter(|previous| previous.pointer == found.pointer)
            {
                found.pointer = Arc::clone(&previous.pointer);
            }
            if let Identity::Counted(_) = found.identity() {
                found.details_mut().surroundings =
                    Some(Surroundings::of(chunk.text(), found.span.clone()));
            }
            let violation = found.shifted(chunk.offset());
            findings.push(Finding::new(violation, Arc::clone(&path), location));
        }
        findings
    }

    pub fn unread(self, why: &Unread) -> Option<Finding> {
        Some(Finding::on_whole_file(self.scanner.unread(why)?, self.path))
    }
}

pub(super) fn move_down(findings: &mut [Finding], lines: usize) {
    findings.iter_mut().for_each(|finding| finding.location.line += lines);
}
