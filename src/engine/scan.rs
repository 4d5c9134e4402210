//! Takes one file from wherever it is to its findings. A log is shared among threads.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memchr::memchr;
use rayon::prelude::*;
use thread_local::ThreadLocal;

use crate::checks::Checker;
use crate::document::{MAX_SIZE, decode, digest_bytes, is_utf16};
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::location::{Location, count_newlines};
use crate::source::{Content, LogFile, ObjectId, Objects, Pointer};

/// The findings of some whole lines, and how many lines those are.
type Piece = (Vec<Finding>, usize);

pub(super) fn load_blob(checker: Checker, objects: &Objects, id: ObjectId) -> Result<Content> {
    // A log's limit is on each line.
    objects.content(id, checker.path(), if checker.is_log() { usize::MAX } else { MAX_SIZE })
}

pub(super) fn scan_blob(checker: Checker, objects: &Objects, id: ObjectId) -> Result<Vec<Finding>> {
    scan_content(checker, load_blob(checker, objects, id)?)
}

pub(super) fn scan_content(checker: Checker, content: Content) -> Result<Vec<Finding>> {
    Ok(match content {
        Content::Bytes(bytes) => scan_text(checker, &decode(&bytes)),
        Content::Stored(location) => {
            return scan_file(checker, &location, &mut Vec::new(), &|pointer| {
                pointer.resolve(None)
            });
        }
        _ if !checker.seeks_offences() => Vec::new(),
        Content::Absent(pointer) => vec![absent(checker, &pointer, "its Git LFS object")],
        Content::TooLarge(id) => vec![checker.too_large(id.as_bytes())],
    })
}

pub(super) fn absent(checker: Checker, pointer: &Pointer, what: &str) -> Finding {
    let advice = "Run `git lfs fetch origin REV` for each revision being checked, or list the file \
                  under `exclude` in driftgate.toml.";
    let cause = format!("{what} is not in the local store");
    let finding = checker.unreadable("file", cause, digest_bytes(pointer.sha256.as_bytes()));
    Finding { advice: Some(advice.to_owned()), ..finding }
}

pub(super) fn scan_text(checker: Checker, mut text: &[u8]) -> Vec<Finding> {
    if !checker.is_log() || text.len() <= LogFile::PIECE {
        return checker.check(text);
    }
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let newline = text.get(LogFile::PIECE..).and_then(|rest| memchr(b'\n', rest));
        let (piece, rest) = text.split_at(newline.map_or(text.len(), |at| LogFile::PIECE + at + 1));
        pieces.push(piece);
        text = rest;
    }
    join(
        pieces.into_par_iter().map(|lines| (checker.check(lines), count_newlines(lines))).collect(),
    )
}

fn join(pieces: Vec<Piece>) -> Vec<Finding> {
    let mut all = Vec::with_capacity(pieces.iter().map(|(findings, _)| findings.len()).sum());
    let mut lines_before = 0;
    for (findings, lines) in pieces {
        all.extend(move_down(findings, lines_before));
        lines_before += lines;
    }
    all
}

pub(super) fn move_down(mut findings: Vec<Finding>, lines: usize) -> Vec<Finding> {
    findings.iter_mut().for_each(|finding| finding.location.line += lines);
    findings
}

pub(super) fn scan_file(
    checker: Checker,
    location: &Path,
    buffer: &mut Vec<u8>,
    behind_pointer: &dyn Fn(Pointer) -> Content,
) -> Result<Vec<Finding>> {
    let failed = |error| Error::io("read", location, error);
    let file = File::open(location).map_err(failed)?;
    buffer.clear();
    buffer.reserve(LogFile::PIECE);
    // Most files end within the first read, which spares them a `stat`.
    if (&file).take(LogFile::PIECE as u64).read_to_end(buffer).map_err(failed)? < LogFile::PIECE {
        return match Pointer::parse(buffer) {
            Some(pointer) => scan_content(checker, behind_pointer(pointer)),
            None => Ok(scan_text(checker, &decode(buffer))),
        };
    }
    let metadata = file.metadata().map_err(failed)?;
    if checker.is_log() && metadata.is_file() && !is_utf16(buffer) {
        return scan_log_file(checker, location, metadata.len()).map_err(failed);
    }
    if metadata.len() > MAX_SIZE as u64 {
        return Ok(vec![checker.too_large(location.as_os_str().as_encoded_bytes())]);
    }
    scan_stream(checker, buffer.as_slice().chain(file), metadata.len() as usize).map_err(failed)
}

pub(super) fn scan_stream(
    checker: Checker,
    stream: impl Read,
    expected: usize,
) -> io::Result<Vec<Finding>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected)?;
    stream.take(MAX_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(if bytes.len() > MAX_SIZE {
        vec![checker.too_large(b"")]
    } else {
        scan_text(checker, &decode(&bytes))
    })
}

fn scan_log_file(checker: Checker, location: &Path, length: u64) -> io::Result<Vec<Finding>> {
    let scan_piece = |file: &mut LogFile, number: u64| -> io::Result<Piece> {
        let piece = file.piece(number)?;
        let text = if number == 0 { decode(piece.lines) } else { piece.lines.into() };
        let (mut findings, mut lines) = (checker.check(&text), count_newlines(&text));
        if piece.ends_with_overlong_line {
            lines += 1;
            let location = Location { line: lines, ..Location::default() };
            findings.push(Finding { location, ..checker.too_large(&number.to_le_bytes()) });
        }
        Ok((findings, lines))
    };
    let files = ThreadLocal::new();
    let pieces = (0..length.div_ceil(LogFile::PIECE as u64)).into_par_iter().map(|number| {
        let file = files.get_or_try(|| LogFile::open(location).map(RefCell::new))?;
        scan_piece(&mut file.borrow_mut(), number)
    });
    pieces.collect::<io::Result<_>>().map(join)
}
