//! Tells a misspelled member from other text, and says what to write in place of a non-member.

use std::sync::Arc;

use bstr::ByteSlice;

use super::spelling::{NearName, Spellings};
use super::{Token, Vocabulary};
use crate::finding::{Help, Violation};

impl Vocabulary {
    /// Whether the text is within two edits of a member. A member itself is, too.
    pub(super) fn is_near_member(&self, text: &[u8]) -> bool {
        self.nearest_name(text).is_some()
    }

    /// Spaces around a misspelling do not hide it. A correct member with many spaces around it is
    /// no misspelling, as it may be an indented line of captured output.
    pub(super) fn is_misspelling(&self, text: &[u8]) -> bool {
        let trimmed = text.trim();
        self.is_near_member(if self.member(trimmed).is_some() { text } else { trimmed })
    }

    fn nearest_name(&self, text: &[u8]) -> Option<NearName> {
        let index = || Spellings::new(self.tokens.iter().map(|token| token.name.as_str()));
        self.spellings.get_or_init(index).nearest(text)
    }

    /// `described` is how the message names the text.
    pub(super) fn unknown_message(&self, described: &str) -> String {
        format!("{described} is not a token of the {} vocabulary", self.info.id)
    }

    /// Names a member in the help only if `text` was plainly meant to be that one. A program
    /// writes whatever the help names, even if it says something else than what happened.
    pub(super) fn with_advice(&self, mut found: Violation, text: &[u8]) -> Violation {
        if let Some(declaration) = self.declared_misspellings.get(text) {
            found.details_mut().citation = Some(declaration.cite("hides it").into());
        }
        let general = &self.unknown_token.help.remedy;
        if let Some(token) = self.near_miss(text.trim()) {
            let help = || Help::new(format!("The nearest member is `{}`. {general}", token.name));
            found.own_help = Some(Arc::clone(token.help.get_or_init(|| help().into())));
            found.with_correction(&token.name)
        } else if let Some(token) = self.member_before_prose(text.trim()) {
            found.with_remedy(format!(
                "Write `{}` alone, and the rest under another key.",
                token.name
            ))
        } else {
            found
        }
    }

    fn near_miss(&self, text: &[u8]) -> Option<&Token> {
        let NearName { position, edits } = self.nearest_name(text)?;
        let token = self.member(text).unwrap_or(&self.tokens[position]);
        // Two edits turn a short word into any other, as `ok` into `no`.
        (2 * edits < token.name.chars().count()).then_some(token)
    }

    /// As in `RELAY_ROTATED: all good`. With no prefix, a member may be a plain word of the prose.
    fn member_before_prose(&self, text: &[u8]) -> Option<&Token> {
        let first_word = &text[..text.find_byteset(" \t\r\n:;,(")?];
        self.member(first_word).filter(|_| self.prefix.is_some())
    }
}
