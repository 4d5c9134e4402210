//! `driftgate.baseline`: the findings that were accepted as history.
//!
//! Users store this format, and docs/baseline.md defines it. Each line shows its own version, so
//! lines of version 1 stay as they are in a newer file, and a merge may mix the two.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::digest::Digest;
use crate::error::Result;
use crate::escape;
use crate::finding::Finding;
use crate::location::Span;
use crate::settings::{Files, SettingsFile};

pub const BASELINE_NAME: &str = "driftgate.baseline";
const VERSION: u32 = 2;

#[derive(Debug)]
pub struct Baseline {
    pub file: Arc<SettingsFile>,
    /// Sorted by digest.
    lines: Vec<Line>,
}

/// One accepted finding.
#[derive(Debug, Clone)]
pub struct Line {
    pub digest: Digest,
    pub is_version_1: bool,
    /// Present for a counted finding, from version 2 on.
    pub site: Option<Site>,
    /// Offsets in the file: the line's start, its code's start and end, and the line's end.
    offsets: [u32; 4],
}

/// Short digests of the text at a counted finding, which tell it from its equals.
#[derive(Debug, Clone, Copy)]
pub struct Site {
    pub line: u32,
    pub with_neighbours: u32,
}

impl Site {
    pub fn of(finding: &Finding) -> Option<Self> {
        let lines = finding.details()?.surroundings?;
        Some(Self { line: lines.line as u32, with_neighbours: lines.with_both_neighbours as u32 })
    }
}

impl Line {
    /// `start` is where the text stands in the file.
    fn parse(text: &str, start: usize) -> Option<Self> {
        let (digest, rest) = text.split_once(' ')?;
        let (place, after_place) = rest.split_once(' ').unwrap_or((rest, ""));
        // Version 1 has the code in place of the line number, and every code has a slash.
        let is_version_1 = place.contains('/');
        let rest = if is_version_1 { rest } else { after_place };
        let code = rest.split(' ').next().filter(|code| code.contains('/'))?;
        let mut numbers = place.split(':').map(|number| u32::from_str_radix(number, 16).ok());
        let site = match (numbers.nth(1), numbers.next(), numbers.next()) {
            (None, ..) => None,
            (Some(line), Some(around), None) => {
                Some(Site { line: line?, with_neighbours: around? })
            }
            _ => return None,
        };
        let is_digest = digest.len() == 32 && !digest.starts_with('+');
        let digest = Digest::from_str_radix(digest, 16).ok().filter(|_| is_digest)?;
        let end = start + text.len();
        let offsets = [start, end - rest.len(), end - rest.len() + code.len(), end];
        Some(Self { digest, is_version_1, site, offsets: offsets.map(|offset| offset as u32) })
    }

    pub fn span(&self) -> Span {
        self.offsets[0] as usize..self.offsets[3] as usize
    }
}

impl Default for Baseline {
    fn default() -> Self {
        Self { file: SettingsFile::new(BASELINE_NAME, b""), lines: Vec::new() }
    }
}

impl Baseline {
    /// An absent file accepts nothing.
    pub fn read(files: &dyn Files) -> Result<Self> {
        Self::parse(&files.read(BASELINE_NAME.as_bytes())?.unwrap_or_default())
    }

    /// Takes any order and line ends, and a repeated version, as a merge may leave them.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let file = SettingsFile::new(BASELINE_NAME, bytes);
        let (mut lines, mut has_version, mut end) = (Vec::new(), false, 0);
        for whole_line in file.text.split_inclusive(['\n', '\r']) {
            let text = whole_line.trim();
            let start = end + whole_line.len() - whole_line.trim_start().len();
            end += whole_line.len();
            let refuse = |cause: String, remedy| {
                Err(file.at(start..start + text.len()).error(cause, remedy))
            };
            match text.strip_prefix("version ").and_then(|number| number.parse::<u32>().ok()) {
                _ if text.is_empty() => {}
                Some(1..=VERSION) => has_version = true,
                Some(newer @ 1..) => {
                    let cause = format!(
                        "{BASELINE_NAME} has format version {newer}, and this driftgate reads up \
                         to {VERSION}"
                    );
                    return refuse(cause, "Upgrade driftgate.");
                }
                _ => match Line::parse(text, start) {
                    Some(line) if has_version => lines.push(line),
                    Some(_) => {
                        let cause = format!("{BASELINE_NAME} does not start with its version");
                        return refuse(cause, "Make `version 2` its first line.");
                    }
                    None => {
                        let cause = format!("this line of {BASELINE_NAME} cannot be read");
                        return refuse(cause, remedy_for(text));
                    }
                },
            }
        }
        lines.sort_by_key(|line| line.digest);
        Ok(Self { file, lines })
    }

    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The indexes of the lines with this digest.
    pub fn indexes_of(&self, digest: Digest) -> Range<usize> {
        let start = self.lines.partition_point(|line| line.digest < digest);
        if self.lines.get(start).is_none_or(|line| line.digest != digest) {
            return start..start;
        }
        // Few lines share a digest, so doubling finds their end with less reading than halving.
        let rest = &self.lines[start..];
        let mut bound = 1;
        while rest.get(bound).is_some_and(|line| line.digest == digest) {
            bound *= 2;
        }
        start..start + rest[..bound.min(rest.len())].partition_point(|line| line.digest == digest)
    }

    pub fn code_of(&self, line: &Line) -> &str {
        &self.file.text[line.offsets[1] as usize..line.offsets[2] as usize]
    }

    /// Where the finding was when it was accepted, spelled as [`Baseline::spell_path`] does.
    pub fn path_of(&self, line: &Line) -> &str {
        self.file.text[line.offsets[2] as usize..line.offsets[3] as usize].trim_start()
    }

    /// A path as a line holds it, with its control characters escaped.
    pub fn spell_path(path: &[u8]) -> String {
        escape::path(path).trim().to_owned()
    }

    /// The text of a file with all of these lines, and one more for each finding.
    pub fn text_with<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> String {
        let added: Vec<_> = findings.into_iter().map(line_for).collect();
        write_file(self.texts().chain(added.iter().map(String::as_str)).collect())
    }

    /// The text of a file without the lines at these indexes, which are in order.
    pub fn text_without(&self, dropped: &[usize]) -> String {
        let kept =
            self.texts().enumerate().filter(|(index, _)| dropped.binary_search(index).is_err());
        write_file(kept.map(|(_, text)| text).collect())
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(|line| &self.file.text[line.span()])
    }
}

/// Git merges two equal added lines into one. So a line has the finding's line number, which
/// keeps it distinct from that of an equal finding on another branch.
fn line_for(finding: &Finding) -> String {
    let mut text = format!("{:032x} {}", finding.digest(), finding.location.line);
    if let Some(Site { line, with_neighbours }) = Site::of(finding) {
        let _ = write!(text, ":{line:08x}:{with_neighbours:08x}");
    }
    format!("{text} {} {}", finding.code.name, Baseline::spell_path(&finding.path))
}

fn write_file(mut lines: Vec<&str>) -> String {
    lines.sort_unstable();
    let mut text = format!("version {VERSION}\n");
    lines.into_iter().for_each(|line| text.extend([line, "\n"]));
    text
}

fn remedy_for(line: &str) -> &'static str {
    if line.as_bytes().find_not_byteset("<=>|").is_none_or(|length| length >= 7) {
        "Delete the conflict markers and keep the lines of both sides. Then run `driftgate \
         accept --prune`."
    } else {
        "Delete the line, or restore the file from Git. Only `driftgate accept` should write it."
    }
}

#[cfg(test)]
mod tests {
    use super::Baseline;

    fn parse(text: &str) -> Result<Baseline, String> {
        let text = text.replace('A', &"0".repeat(32)).replace('B', &"f".repeat(32));
        Baseline::parse(text.as_bytes()).map_err(|error| error.to_string())
    }

    fn rewrite(text: &str) -> String {
        let written = parse(text).unwrap().text_with([]);
        written.replace(&"0".repeat(32), "A").replace(&"f".repeat(32), "B")
    }

    #[test]
    fn what_editors_and_merges_leave_is_read() {
        let messy = "\u{feff}version 1\r\n B a/b x y \r\n\r\nversion 2\rA 7:1:2 a/b z";
        assert_eq!(rewrite(messy), "version 2\nA 7:1:2 a/b z\nB a/b x y\n");
        assert_eq!(rewrite(""), "version 2\n");
    }

    #[test]
    fn a_line_shows_its_own_version() {
        let baseline = parse("version 2\nA a/b c/d e\nA 7 a/b c/d e\nB 7:1:2 a/b c/d e").unwrap();
        for (line, expected) in
            baseline.lines().iter().zip([(true, false), (false, false), (false, true)])
        {
            assert_eq!((line.is_version_1, line.site.is_some()), expected);
            assert_eq!([baseline.code_of(line), baseline.path_of(line)], ["a/b", "c/d e"]);
        }
        assert_eq!([0, 1, u128::MAX].map(|digest| baseline.indexes_of(digest).len()), [2, 0, 1]);
    }

    #[test]
    fn anything_else_is_refused() {
        for (text, cause) in [
            ("version 3\n", "version 3"),
            ("A a/b z\n", "does not start"),
            ("version 1\n=======\n", "cannot be read"),
            ("version 1\nA0 a/b z\n", "cannot be read"),
            ("version 2\nA 7:1 a/b z\n", "cannot be read"),
            ("version 1\nA\n", "cannot be read"),
        ] {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
