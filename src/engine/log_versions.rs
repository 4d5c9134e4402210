//! Compares two versions of a log. The lines that both start with cancel out.

use std::borrow::Cow;
use std::io;

use memchr::memrchr;

use super::scan::{move_down, scan_log, scan_text};
use super::sides::Sides;
use crate::bytes::common_prefix;
use crate::checks::Checker;
use crate::document::{decode, is_utf16};
use crate::location::count_newlines;
use crate::source::Stream;

/// How much of each version is held while they are still the same.
const STEP: u64 = 1 << 20;

pub(super) struct LogVersions<'a> {
    checker: Checker<'a>,
    counts_shared: bool,
    shared: usize,
    lines: usize,
}

impl<'a> LogVersions<'a> {
    pub fn new(checker: Checker<'a>, counts_shared: bool) -> Self {
        Self {
            checker,
            counts_shared: counts_shared && checker.seeks_offences(),
            shared: 0,
            lines: 0,
        }
    }

    pub fn compare_streams(
        mut self,
        [mut old_stream, mut new_stream]: [Stream; 2],
    ) -> io::Result<Sides> {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        let mut shared = Vec::new();
        loop {
            // The new version is usually loose, and the slower to inflate, so it gets a thread to itself.
            let (read_new, (read_old, ())) = rayon::join(
                || new_stream.append(&mut new, STEP),
                || rayon::join(|| old_stream.append(&mut old, STEP), || self.pass(&shared)),
            );
            read_new.and(read_old)?;
            let length = if is_utf16(&new) { 0 } else { shared_lines(&old, &new) };
            if length == 0 {
                let (read_new, read_old) = rayon::join(
                    || new_stream.append(&mut new, u64::MAX),
                    || old_stream.append(&mut old, u64::MAX),
                );
                read_new.and(read_old)?;
                return Ok(self.compare(&old, &new));
            }
            old.drain(..length);
            std::mem::swap(&mut shared, &mut new);
            new.clear();
            new.extend(shared.drain(length..));
        }
    }

    /// Takes all that is left of each version.
    pub fn compare(mut self, old: &[u8], new: &[u8]) -> Sides {
        let [old, new] =
            [old, new].map(|bytes| if self.lines == 0 { decode(bytes) } else { Cow::from(bytes) });
        let length = shared_lines(&old, &new);
        let before = scan_text(self.checker.for_base(), &old[length..]);
        let after = scan_text(self.checker, &new[length..]);
        if self.counts_shared || !after.is_empty() {
            self.pass(&new[..length]);
        }
        Sides { before, after: move_down(after, self.lines), shared: self.shared }
    }

    fn pass(&mut self, text: &[u8]) {
        let (findings, lines) = if self.counts_shared {
            scan_log(self.checker, text)
        } else {
            (Vec::new(), count_newlines(text))
        };
        self.shared += findings.len();
        self.lines += lines;
    }
}

fn shared_lines(old: &[u8], new: &[u8]) -> usize {
    memrchr(b'\n', &old[..common_prefix(old, new)]).map_or(0, |newline| newline + 1)
}
