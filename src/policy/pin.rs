//! Pins: the hashes that accept a file as history and protect it.

use std::sync::Arc;

use bstr::{BString, ByteSlice};
use sha2::{Digest, Sha256};

use super::origin::{Origin, PolicyFile};
use super::patterns::unrooted;
use super::syntax::Frozen;
use crate::document::{Format, parse_json};
use crate::error::Result;

/// What a pin holds of a file's content.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Seal {
    pub sha256: String,
    /// Only this many lines are sealed, so the file may grow.
    pub lines: Option<usize>,
}

impl Seal {
    /// Seals all of the text, less a log's last line if its writer is still in the middle of it.
    pub fn of(path: &[u8], text: &[u8]) -> Self {
        let lines = (Format::of(path) == Format::JsonLines).then(|| {
            let is_unfinished = |line: &[u8]| !line.ends_with(b"\n") && parse_json(line).is_err();
            text.lines().count()
                - usize::from(text.lines_with_terminator().next_back().is_some_and(is_unfinished))
        });
        Self { sha256: hash(text, lines), lines }
    }

    pub fn holds_for(&self, text: &[u8]) -> bool {
        hash(text, self.lines) == self.sha256
    }

    pub fn covers(&self, line: usize) -> bool {
        self.lines.is_none_or(|lines| line <= lines)
    }
}

fn hash(text: &[u8], lines: Option<usize>) -> String {
    let mut hasher = Sha256::new();
    let mut after_last = text.len();
    if let Some(lines) = lines {
        after_last = text.lines_with_terminator().take(lines).map(<[u8]>::len).sum();
    }
    let sealed = &text[..after_last];
    for (index, stretch) in sealed.split_str("\r\n").enumerate() {
        hasher.update(if index == 0 { "" } else { "\n" });
        hasher.update(stretch);
    }
    // A log's last line gains its line end when the log grows.
    if lines.is_some() && sealed.last().is_some_and(|byte| *byte != b'\n') {
        hasher.update("\n");
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[derive(Debug)]
pub struct Pin {
    pub path: BString,
    pub seal: Seal,
    pub origin: Origin,
}

impl Pin {
    pub(super) fn new(file: &Arc<PolicyFile>, frozen: &Frozen) -> Result<Self> {
        file.filled("reason", &frozen.reason)?;
        let path = BString::from(unrooted(file.filled("path", &frozen.path)?));
        let remedy = "Remove this entry, and let `driftgate freeze` write it.";
        let sha256 = frozen.sha256.get_ref().to_ascii_lowercase();
        if sha256.len() != 64 || !sha256.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(file.origin(&frozen.sha256).error("`sha256` is not 64 hex digits", remedy));
        }
        if let Some(lines) = &frozen.lines
            && Format::of(&path) != Format::JsonLines
        {
            return Err(file.origin(lines).error("`lines` is only for JSON Lines files", remedy));
        }
        let seal = Seal { sha256, lines: frozen.lines.as_ref().map(|lines| *lines.get_ref()) };
        Ok(Self { path, seal, origin: file.origin(&frozen.path) })
    }
}
