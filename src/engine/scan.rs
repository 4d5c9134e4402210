//! Takes one file from its stored bytes to its findings. A log is shared among threads.

use std::sync::Arc;

use bstr::ByteSlice;
use rayon::prelude::*;

use crate::digest::{combine, digest_bytes};
use crate::error::Result;
use crate::finding::{Finding, Identity, Surroundings, concat};
use crate::git::{LargeFiles, ObjectId, Objects};
use crate::input::{
    Chunk, Content, Decompressed, PointerOrEncrypted, ReadError, RecordReader, Unread,
};
use crate::location::Locator;
use crate::rules::FileCheck;

/// Gives the store behind pointers. It is asked only when a file is one.
pub(super) type Store<'a> = &'a (dyn Fn() -> Option<&'a LargeFiles> + Sync);

/// The content itself, or what it points to.
pub(super) fn behind_pointer(content: Content, store: Store) -> Result<Content, ReadError> {
    let Some(pointer) = PointerOrEncrypted::parse(content.head()) else { return Ok(content) };
    match store().and_then(|store| store.locate(&pointer)) {
        Some(location) => Ok(Content::of_file(&location)?),
        None => Err(Unread::PointerOrEncrypted(pointer).into()),
    }
}

/// A file that is being read: the chunk in hand or why there is none, and the reader of the rest.
pub(super) struct OpenFile {
    pub chunk: Result<Chunk, ReadError>,
    reader: Option<RecordReader>,
}

impl OpenFile {
    pub fn is_at_last_chunk(&self) -> bool {
        self.reader.as_ref().is_none_or(RecordReader::is_done)
    }

    /// Takes the next chunk if the one in hand is used up.
    pub fn refill(&mut self) {
        if let Some(reader) = &mut self.reader
            && self.chunk.as_ref().is_ok_and(|chunk| chunk.text().is_empty())
        {
            self.chunk = reader.next_chunk();
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct FileScan<'a> {
    pub scanner: &'a dyn FileCheck,
    pub path: &'a [u8],
}

impl FileScan<'_> {
    pub fn content(self, content: Content, store: Store) -> Result<Vec<Finding>> {
        self.rest(self.open(content, store))
    }

    pub fn blob(self, objects: &Objects, id: ObjectId) -> Result<Vec<Finding>> {
        self.rest_of_blob(self.open_blob(objects, id)?, id)
    }

    pub fn open_blob(self, objects: &Objects, id: ObjectId) -> Result<OpenFile> {
        Ok(self.open(objects.content(id, self.path)?, &|| Some(&objects.large_files)))
    }

    fn open(self, content: Content, store: Store) -> OpenFile {
        log::info!("checked {}: {}", self.path.as_bstr(), self.scanner.kind());
        match behind_pointer(content, store)
            .and_then(Decompressed::new)
            .and_then(|plain| RecordReader::new(plain, self.scanner.kind()))
        {
            Ok(mut reader) => OpenFile { chunk: reader.next_chunk(), reader: Some(reader) },
            Err(error) => OpenFile { chunk: Err(error), reader: None },
        }
    }

    /// Unread content is known only by its blob, so it can never be taken for other unread content.
    pub fn rest_of_blob(self, file: OpenFile, id: ObjectId) -> Result<Vec<Finding>> {
        let mut findings = self.rest(file)?;
        if let Some(unread) = findings.last_mut().filter(|finding| finding.unread().is_some()) {
            unread.violation.identity =
                Identity::Record(combine(unread.digest(), digest_bytes(id.as_bytes())));
        }
        Ok(findings)
    }

    /// The findings from the chunk in hand on, with lines counted from there.
    fn rest(self, file: OpenFile) -> Result<Vec<Finding>> {
        let (first, mut reader) = match file {
            OpenFile { chunk, reader: Some(reader) } if !reader.is_done() => (chunk, reader),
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
        Ok(concat(scanned.into_iter().map(|(_, findings, _)| findings).collect()))
    }

    fn chunk_or_error(self, chunk: &Result<Chunk, ReadError>) -> Result<Vec<Finding>> {
        match chunk {
            Ok(chunk) => Ok(self.chunk(chunk)),
            Err(ReadError::Unread(why)) => Ok(Vec::from_iter(self.unread(why))),
            Err(ReadError::Fatal(error)) => Err(error.clone()),
        }
    }

    /// Lines are counted from the chunk's start.
    pub fn chunk(self, chunk: &Chunk) -> Vec<Finding> {
        let mut violations = self.scanner.scan(chunk);
        if violations.is_empty() {
            return Vec::new();
        }
        violations.sort_by_key(|found| found.span.start);
        let path: Arc<[u8]> = self.path.into();
        let mut locator = Locator::new(chunk.text());
        let mut findings = Vec::with_capacity(violations.len());
        for mut found in violations {
            let location = locator.locate(found.span.clone());
            if let Identity::Counted(_) = found.identity {
                found.details_mut().surroundings =
                    Some(Surroundings::of(chunk.text(), found.span.clone()));
            }
            let violation = found.shifted(chunk.offset());
            findings.push(Finding { violation, path: Arc::clone(&path), location });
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
