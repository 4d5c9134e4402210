//! `driftgate.baseline`: the findings that were accepted as history. Users store this format.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;

use crate::digest::Digest;
use crate::error::Result;
use crate::escape;
use crate::finding::Finding;
use crate::settings::{Files, SettingsFile};

pub const BASELINE_NAME: &str = "driftgate.baseline";
const VERSION: u32 = 1;

/// Lines are sorted by digest, which spreads those of two branches apart, so that they merge.
#[derive(Debug, Default)]
pub struct Baseline {
    lines: Vec<Line>,
    /// Where the lines of each digest are. A binary search would miss the cache at each step.
    by_digest: HashMap<Digest, Range<usize>, foldhash::fast::RandomState>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub digest: Digest,
    code: Box<str>,
    /// Where the record was when it was accepted, with its control characters escaped.
    pub path: Box<str>,
}

impl Line {
    pub fn of(finding: &Finding) -> Self {
        let path = Self::path_of(finding).into();
        Self { digest: finding.digest(), code: finding.code.name.as_str().into(), path }
    }

    pub fn path_of(finding: &Finding) -> String {
        escape::path(&finding.path).trim().to_owned()
    }

    fn parse(text: &str) -> Option<Self> {
        let (digest, rest) = text.split_once(' ')?;
        let (code, path) = rest.split_once(' ').unwrap_or((rest, ""));
        let is_well_formed = digest.len() == 32 && !digest.starts_with('+') && code.contains('/');
        let digest = Digest::from_str_radix(digest, 16).ok().filter(|_| is_well_formed)?;
        Some(Self { digest, code: code.into(), path: path.into() })
    }
}

impl Baseline {
    /// An absent file accepts nothing.
    pub fn read(files: &dyn Files) -> Result<Self> {
        Self::parse(&files.read(BASELINE_NAME.as_bytes())?.unwrap_or_default())
    }

    /// Takes any order and line ends, and a repeated version, as a merge may leave them.
    fn parse(bytes: &[u8]) -> Result<Self> {
        let file = SettingsFile::new(BASELINE_NAME, bytes);
        let (mut lines, mut has_version, mut end) = (Vec::new(), false, 0);
        for text in file.text.split_inclusive('\n') {
            let place = end..end + text.trim_end().len();
            end += text.len();
            let text = text.trim();
            match text.strip_prefix("version ").and_then(|number| number.parse::<u32>().ok()) {
                _ if text.is_empty() => {}
                Some(VERSION) => has_version = true,
                Some(version) if version > VERSION => {
                    let cause = format!(
                        "{BASELINE_NAME} has format version {version}, and this driftgate reads \
                         {VERSION}"
                    );
                    return Err(file.at(place).error(cause, "Upgrade driftgate."));
                }
                _ => match Line::parse(text) {
                    Some(line) if has_version => lines.push(line),
                    Some(_) => {
                        let cause = format!("{BASELINE_NAME} does not start with its version");
                        return Err(file
                            .at(place)
                            .error(cause, "Make `version 1` its first line."));
                    }
                    None => {
                        let cause = format!("this line of {BASELINE_NAME} cannot be read");
                        return Err(file.at(place).error(cause, remedy_for(text)));
                    }
                },
            }
        }
        Ok(lines.into_iter().collect())
    }

    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// One for each equal record that is accepted.
    pub fn lines_of(&self, digest: Digest) -> &[Line] {
        &self.lines[self.by_digest.get(&digest).cloned().unwrap_or_default()]
    }

    pub fn with<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        self.lines.iter().cloned().chain(findings.into_iter().map(Line::of)).collect()
    }
}

fn remedy_for(line: &str) -> &'static str {
    if line.as_bytes().find_not_byteset("<=>|").is_none_or(|length| length >= 7) {
        "Delete the conflict markers and keep the lines of both sides. Then run `driftgate \
         accept --prune`."
    } else {
        "Delete the line, or restore the file from Git. Only `driftgate accept` should write it."
    }
}

impl FromIterator<Line> for Baseline {
    fn from_iter<I: IntoIterator<Item = Line>>(lines: I) -> Self {
        let mut lines = Vec::from_iter(lines);
        lines.sort_unstable();
        let mut by_digest = HashMap::with_capacity_and_hasher(lines.len(), Default::default());
        for (position, line) in lines.iter().enumerate() {
            by_digest.entry(line.digest).or_insert(position..position).end += 1;
        }
        Self { lines, by_digest }
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "version {VERSION}")?;
        self.lines
            .iter()
            .try_for_each(|Line { digest, code, path }| writeln!(f, "{digest:032x} {code} {path}"))
    }
}

#[cfg(test)]
mod tests {
    use super::Baseline;

    fn parse(text: &str) -> Result<String, String> {
        let text = text.replace('A', &"0".repeat(32)).replace('B', &"f".repeat(32));
        let written =
            Baseline::parse(text.as_bytes()).map_err(|error| error.to_string())?.to_string();
        Ok(written.replace(&"0".repeat(32), "A").replace(&"f".repeat(32), "B"))
    }

    #[test]
    fn what_editors_and_merges_leave_is_read() {
        let messy = "\u{feff}version 1\r\nB a/b x y \r\n\r\nversion 1\nA a/b z";
        assert_eq!(parse(messy).unwrap(), "version 1\nA a/b z\nB a/b x y\n");
        assert_eq!(parse("").unwrap(), "version 1\n");
    }

    #[test]
    fn anything_else_is_refused() {
        for (text, cause) in [
            ("version 2\n", "version 2"),
            ("A a/b z\n", "does not start"),
            ("version 1\n=======\n", "cannot be read"),
            ("version 1\nA0 a/b z\n", "cannot be read"),
            ("version 1\nA\n", "cannot be read"),
        ] {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
