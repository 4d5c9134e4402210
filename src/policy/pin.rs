//! Pins: `[[frozen]]` entries, which waive a file's findings and protect its content.

use std::sync::Arc;

use bstr::BString;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Checksum;
use super::config::Frozen;
use crate::error::Result;
use crate::finding::Finding;
use crate::input::{FileKind, parse_sha256};
use crate::settings::{Origin, SettingsFile, unrooted};

#[derive(Debug, Clone)]
pub struct Pin {
    pub path: BString,
    pub checksum: Checksum,
    pub origin: Origin,
}

impl Pin {
    pub(super) fn new(file: &Arc<SettingsFile>, frozen: &Frozen) -> Result<Self> {
        file.non_blank("reason", &frozen.reason)?;
        let path = BString::from(unrooted(file.non_blank("path", &frozen.path)?));
        let remedy = "Remove this entry, and let `driftgate freeze` write it.";
        let Some(sha256) = parse_sha256(frozen.sha256.get_ref()) else {
            return Err(file.origin(&frozen.sha256).error("`sha256` is not 64 hex digits", remedy));
        };
        if let Some(lines) = &frozen.lines
            && !Checksum::may_grow(FileKind::of(&path))
        {
            return Err(file
                .origin(lines)
                .error("`lines` is only for logs that are not compressed", remedy));
        }
        let checksum =
            Checksum { sha256, lines: frozen.lines.as_ref().map(|lines| *lines.get_ref()) };
        Ok(Self { path, checksum, origin: file.origin(&frozen.path) })
    }

    /// Every entry of an invalid configuration that still has a path and a hash.
    pub(super) fn salvage(file: &Arc<SettingsFile>) -> Vec<Self> {
        // The parser can lose all that follows a syntax error. So the text is also read with each
        // line blanked that is no TOML by itself, which keeps the offsets of the others.
        let blank_if_invalid = |line: &str| match DeTable::parse(line) {
            Ok(_) => line.to_owned(),
            Err(_) => " ".repeat(line.len() - 1) + "\n",
        };
        let valid_lines: String = file.text.split_inclusive('\n').map(blank_if_invalid).collect();
        [&file.text, &valid_lines]
            .into_iter()
            .flat_map(|text| Self::read_leniently(file, text))
            .collect()
    }

    fn read_leniently(file: &Arc<SettingsFile>, text: &str) -> Vec<Self> {
        let (root, _errors) = DeTable::parse_recoverable(text);
        let entries = root.get_ref().get("frozen").and_then(|entries| entries.get_ref().as_array());
        let read = |entry: &Spanned<DeValue>| {
            let text = |key: &str| entry.get_ref().get(key)?.get_ref().as_str();
            let lines = entry.get_ref().get("lines").and_then(|lines| lines.get_ref().as_integer());
            let lines =
                lines.and_then(|lines| usize::from_str_radix(lines.as_str(), lines.radix()).ok());
            let checksum = Checksum { sha256: parse_sha256(text("sha256")?)?, lines };
            Some(Self {
                path: unrooted(text("path")?).into(),
                checksum,
                origin: file.origin(entry),
            })
        };
        entries.into_iter().flat_map(|entries| entries.iter()).filter_map(read).collect()
    }

    /// Whether the finding lies in the pinned part of the file.
    pub fn covers(&self, finding: &Finding) -> bool {
        let Some(lines) = self.checksum.lines else { return true };
        match finding.unread() {
            // What was not read may lie past the pinned lines, unless its hash shows otherwise.
            Some(unread) => unread.sha256 == Some(self.checksum.sha256),
            // Text that does not parse may run on into lines that were appended.
            None => {
                finding.location.line + finding.details().map_or(0, |it| it.further_lines) <= lines
            }
        }
    }
}
