//! `input/unreadable`: reports what could not be read, if it could hide a finding.

use std::borrow::Cow;
use std::sync::Arc;

use super::rule::FileContext;
use super::traversal::{Unparsed, escapes_of};
use crate::digest::digest_without_spaces;
use crate::finding::{Code, UnreadContent, Violation};
use crate::input::{Chunk, Syntax, Unread, decode_with_appended, or_exclude};
use crate::location::count_newlines;
use crate::syntax::Problem;
use crate::syntax::escape::Escapes;

/// How many layers of escapes are undone in text that does not parse.
const ESCAPE_LAYERS: usize = 8;

pub(super) struct Reporter<'a> {
    pub code: &'a Arc<Code>,
    pub file: FileContext<'a>,
}

impl Reporter<'_> {
    pub fn unread(&self, why: &Unread) -> Violation {
        let message = format!("cannot check this file: {why}");
        let mut found = Violation::new(self.code, 0..0, why.to_string().as_bytes(), 0, message);
        found.details_mut().unread = Some(UnreadContent { sha256: why.sha256() });
        found.with_help(why.help())
    }

    /// PowerShell starts a log in UTF-16, and other tools append UTF-8, which decodes to noise.
    pub fn mixed_encodings(&self, chunk: &Chunk) -> Option<Violation> {
        let stored = chunk
            .utf16
            .as_ref()
            .filter(|_| chunk.misread_parts().any(|text| self.has_word(&text)))?;
        let message = "cannot check this file: it mixes encodings, as it starts in UTF-16 and \
            goes on in another";
        let mut found =
            Violation::new(self.code, 0..0, b"", digest_without_spaces(stored), message);
        found.details_mut().further_lines =
            count_newlines(decode_with_appended(stored).trim_ascii_end());
        Some(found.with_help(or_exclude("Save each part as UTF-8, and join them.")))
    }

    /// Text that does not parse matters only if it could hide a finding.
    pub fn unparsed(&self, chunk: &Chunk, unparsed: Unparsed) -> Option<Violation> {
        let Unparsed { extent, error } = unparsed;
        let after_error = chunk.text().get(error.span.start..extent.end).unwrap_or_default();
        let text = &chunk.text()[extent];
        let has_nul = text.contains(&0);
        let could_hide = match error.problem {
            Problem::NulsInWord => self.has_broken_word(text),
            Problem::Undecodable(_) | Problem::AppendedStream => true,
            // In YAML, the traversal reports each word that a NUL splits.
            _ if self.file.kind.syntax == Syntax::Yaml => self.has_word(text),
            _ => has_nul || self.has_word(text) || self.must_parse(),
        };
        if !could_hide {
            return None;
        }
        let part = if self.file.kind.is_log() { "line" } else { "file" };
        let note = if has_nul && error.problem != Problem::NulsInWord {
            " (it has NUL bytes)"
        } else {
            ""
        };
        let message = format!("cannot check this {part}: {}{note}", error.problem);
        let mut found =
            Violation::new(self.code, error.span, b"", digest_without_spaces(text), message);
        found.details_mut().further_lines = count_newlines(after_error.trim_ascii_end());
        let remedy = match error.problem {
            Problem::PastLimit(_) => "If it is generated, check its source in its place.",
            Problem::TooManyAliases => "Write the repeated values out, or split the document.",
            Problem::Undecodable(_) => "Record it again, or store it as plain text.",
            Problem::AppendedStream => "Decompress that part, or keep it in a file of its own.",
            _ if has_nul => {
                "If it is UTF-16 with no byte order mark, or compressed, save it as plain UTF-8."
            }
            _ => return Some(found),
        };
        Some(found.with_help(or_exclude(remedy)))
    }

    fn must_parse(&self) -> bool {
        self.file.rules().any(|rule| rule.info().only_file.is_some())
    }

    /// Whether the text holds one of the rules' words, however it is escaped. This is stricter
    /// than the prefilter, which also stops at text that only might spell one.
    fn has_word(&self, text: &[u8]) -> bool {
        self.has_word_under(escapes_of(self.file.kind.syntax), text)
    }

    fn has_word_under(&self, escapes: Escapes, text: &[u8]) -> bool {
        let mut text = Cow::Borrowed(text);
        for _ in 0..ESCAPE_LAYERS {
            if self.file.rules().any(|rule| rule.is_mentioned_in(&text)) {
                return true;
            }
            let Some(decoded) = escapes.undo(&text) else { return false };
            text = decoded.into();
        }
        true
    }

    /// Whether a word appears once the NULs are removed, as it does in UTF-16 with no byte order mark.
    fn has_broken_word(&self, text: &[u8]) -> bool {
        // Text has only the escapes of JSON, whatever kind of file it is in.
        let has_word = |text: &[u8]| self.has_word_under(Escapes::Json, text);
        let pieces = text.split(|byte| *byte == 0);
        let joined = bstr::concat(pieces.filter(|piece| piece.len() <= 1 || !has_word(piece)));
        has_word(&joined)
    }
}
