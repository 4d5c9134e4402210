//! Takes one file from wherever it is to its findings. A log is shared among threads.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bstr::ByteSlice;
use memchr::memchr;
use rayon::prelude::*;

use crate::checks::Checker;
use crate::document::{MAX_SIZE, decode, digest_bytes, is_utf16, parse_json};
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::location::Location;
use crate::source::{Content, LogFile, ObjectId, Objects, Pointer};

const FIRST_READ: usize = 64 << 10;
/// As much of a log as one thread takes at a time.
const SHARE: usize = 1 << 20;
/// As much as stays in a core's cache from one pass over it to the next.
const BLOCK: usize = 64 << 10;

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
            return scan_file(checker, &location, &|pointer| pointer.resolve(None));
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

pub(super) fn scan_text(checker: Checker, text: &[u8]) -> Vec<Finding> {
    if checker.is_log() { scan_log(checker, text).0 } else { checker.check(text) }
}

pub(super) fn scan_log(checker: Checker, text: &[u8]) -> Piece {
    let shares: Vec<_> = split_lines(text, SHARE).collect();
    join(shares.into_par_iter().map(|lines| scan_lines(checker, lines)).collect::<Vec<_>>())
}

fn scan_lines(checker: Checker, lines: &[u8]) -> Piece {
    join(split_lines(lines, BLOCK).map(|block| checker.check_lines(block)))
}

/// Stretches of whole lines, each a little over `size`.
fn split_lines(mut text: &[u8], size: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let newline = text.get(size..).and_then(|rest| memchr(b'\n', rest));
        text.split_off(..newline.map_or(text.len(), |at| size + at + 1))
            .filter(|lines| !lines.is_empty())
    })
}

fn join(pieces: impl IntoIterator<Item = Piece>) -> Piece {
    let (mut all, mut lines_before) = (Vec::new(), 0);
    for (findings, lines) in pieces {
        all.extend(move_down(findings, lines_before));
        lines_before += lines;
    }
    (all, lines_before)
}

pub(super) fn move_down(mut findings: Vec<Finding>, lines: usize) -> Vec<Finding> {
    findings.iter_mut().for_each(|finding| finding.location.line += lines);
    findings
}

pub(super) fn scan_file(
    checker: Checker,
    location: &Path,
    behind_pointer: &dyn Fn(Pointer) -> Content,
) -> Result<Vec<Finding>> {
    let failed = |error| Error::io("read", location, error);
    let file = File::open(location).map_err(failed)?;
    let mut bytes = Vec::with_capacity(FIRST_READ);
    // Most files end within the first read, which spares them a `stat`.
    if (&file).take(FIRST_READ as u64).read_to_end(&mut bytes).map_err(failed)? == FIRST_READ {
        let metadata = file.metadata().map_err(failed)?;
        if checker.is_log() && metadata.is_file() && !is_utf16(&bytes) {
            return scan_log_file(checker, &LogFile::new(file, metadata.len())).map_err(failed);
        }
        if metadata.len() > MAX_SIZE as u64
            || !read_rest(file, metadata.len(), &mut bytes).map_err(failed)?
        {
            return Ok(vec![checker.too_large(checker.path())]);
        }
    }
    scan_read(checker, &bytes, behind_pointer)
}

pub(super) fn scan_input(
    checker: Checker,
    behind_pointer: &dyn Fn(Pointer) -> Content,
) -> Result<Vec<Finding>> {
    let mut bytes = Vec::new();
    if !read_rest(io::stdin(), 0, &mut bytes)
        .map_err(|error| Error::io("read", Path::new("-"), error))?
    {
        return Ok(vec![checker.too_large(checker.path())]);
    }
    // No name says what it is. Text that is not JSON, though its first object fits a line, is a log.
    let is_log = |text: &[u8]| {
        let first = text.lines().find(|line| line.starts_with(b"{"));
        first.is_some_and(|line| parse_json(line).is_ok()) && parse_json(text).is_err()
    };
    // Text with no finding as one document has none line by line, so it needs no trial parse.
    let findings = scan_read(checker, &bytes, behind_pointer)?;
    if findings.is_empty() || !is_log(&decode(&bytes)) {
        return Ok(findings);
    }
    scan_read(checker.for_log(), &bytes, behind_pointer)
}

/// Returns whether it all fits the limit.
fn read_rest(stream: impl Read, expected: u64, bytes: &mut Vec<u8>) -> io::Result<bool> {
    bytes.reserve_exact((expected as usize).saturating_sub(bytes.len()));
    stream.take((MAX_SIZE + 1 - bytes.len()) as u64).read_to_end(bytes)?;
    Ok(bytes.len() <= MAX_SIZE)
}

fn scan_read(
    checker: Checker,
    bytes: &[u8],
    behind_pointer: &dyn Fn(Pointer) -> Content,
) -> Result<Vec<Finding>> {
    match Pointer::parse(bytes) {
        Some(pointer) => scan_content(checker, behind_pointer(pointer)),
        None => Ok(scan_text(checker, &decode(bytes))),
    }
}

fn scan_log_file(checker: Checker, log: &LogFile) -> io::Result<Vec<Finding>> {
    let pieces = (0..log.pieces()).into_par_iter().map(|number| {
        let piece = log.piece(number)?;
        let text = if number == 0 { decode(piece.lines()) } else { piece.lines().into() };
        let (mut findings, mut lines) = scan_lines(checker, &text);
        if piece.ends_with_overlong_line {
            lines += 1;
            let location = Location { line: lines, ..Location::default() };
            findings.push(Finding { location, ..checker.too_large(&number.to_le_bytes()) });
        }
        Ok((findings, lines))
    });
    Ok(join(pieces.collect::<io::Result<Vec<_>>>()?).0)
}
