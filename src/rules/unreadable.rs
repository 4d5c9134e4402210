//! `input/unreadable`: what could not be read, where it could hide a finding.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::traversal::{Unparsed, escapes_of};
use super::words::exact_words;
use super::{FileRules, Violation};
use crate::digest::digest_without_spaces;
use crate::finding::Subject;
use crate::input::{Chunk, Unread, or_exclude};
use crate::syntax::Problem;
use crate::syntax::escape::Escapes;

/// How many layers of escapes are undone in text that does not parse.
const ESCAPE_LAYERS: usize = 8;

impl FileRules<'_> {
    pub(super) fn report_unread(&self, why: &Unread) -> Violation {
        let message = format!("cannot check this file: {why}");
        let found =
            Violation::new(&self.rules.unreadable, 0..0, why.to_string().as_bytes(), 0, message);
        Violation {
            subject: Subject::Unread(why.sha256().map(Box::new)),
            ..found.with_help(why.help())
        }
    }

    /// PowerShell starts a log in UTF-16, and other tools append UTF-8, which decodes to noise.
    pub(super) fn report_mixed_encodings(&self, chunk: &Chunk) -> Option<Violation> {
        let stored = chunk.utf16.as_ref().filter(|stored| self.has_word(stored))?;
        let message = "cannot check this file: it mixes encodings, as it starts in UTF-16 and \
            also holds UTF-8";
        let found = Violation::new(
            &self.rules.unreadable,
            0..0,
            b"",
            digest_without_spaces(stored),
            message,
        );
        Some(found.with_help(or_exclude("Save each part as UTF-8, and join them.")))
    }

    /// Text that does not parse matters only if it could hide a finding.
    pub(super) fn report_unparsed(
        &self,
        chunk: &Chunk,
        Unparsed { extent, error }: Unparsed,
    ) -> Option<Violation> {
        let text = &chunk.text()[extent];
        let has_nul = text.contains(&0);
        let could_hide = match error.problem {
            Problem::NulsInWord => self.has_broken_word(text),
            _ => self.loader.is_some() || has_nul || self.has_word(text),
        };
        if !could_hide {
            return None;
        }
        let part = if self.kind.is_log() { "line" } else { "file" };
        let note = if has_nul { " (it has NUL bytes)" } else { "" };
        let message = format!("cannot check this {part}: {}{note}", error.problem);
        let found = Violation::new(
            &self.rules.unreadable,
            error.span,
            b"",
            digest_without_spaces(text),
            message,
        );
        let help = or_exclude(
            "If it is UTF-16 with no byte order mark, or compressed, save it as plain UTF-8.",
        );
        Some(match error.problem {
            Problem::PastLimit(_) => {
                found.with_help(or_exclude("If it is generated, check its source in its place."))
            }
            _ if has_nul => found.with_help(help),
            _ => found,
        })
    }

    /// A stricter test than the prefilter: the text holds one of the rules' words, however escaped.
    fn has_word(&self, text: &[u8]) -> bool {
        self.has_word_under(escapes_of(self.kind.syntax), text)
    }

    fn has_word_under(&self, escapes: Escapes, text: &[u8]) -> bool {
        let mut text = Cow::Borrowed(text);
        for _ in 0..ESCAPE_LAYERS {
            if exact_words(self.retired().map(|(_, rule)| rule), self.vocabularies())
                .any(|word| text.contains_str(word))
                || self.vocabularies().any(|vocabulary| vocabulary.is_mentioned_in(&text))
            {
                return true;
            }
            let Some(decoded) = escapes.undo(&text) else { return false };
            text = decoded.into();
        }
        true
    }

    /// Whether taking out the NULs joins a word, as it does in UTF-16 with no byte order mark.
    fn has_broken_word(&self, text: &[u8]) -> bool {
        // Text has only the escapes of JSON, whatever kind of file it is in.
        let has_word = |text: &[u8]| self.has_word_under(Escapes::Json, text);
        let pieces = text.split(|byte| *byte == 0);
        let joined = bstr::concat(pieces.filter(|piece| piece.len() <= 1 || !has_word(piece)));
        has_word(&joined)
    }
}
