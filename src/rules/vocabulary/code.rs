//! String literals in source code that are meant as tokens.
//!
//! Most strings with the prefix are names of environment variables, so the prefix alone is no
//! evidence.

use bstr::ByteSlice;

use super::Vocabulary;
use crate::digest::Digest;
use crate::finding::quote;
use crate::location::Span;
use crate::rules::Violation;

impl Vocabulary {
    /// It has the prefix and is no member, nor a start or a template to build one from.
    pub(in crate::rules) fn is_unknown_token(&self, content: &[u8]) -> bool {
        content.starts_with(self.prefix())
            && self.member(content).is_none()
            && !self.is_placeholder(content)
            && !content.contains(&b'%')
    }

    /// `names` are those that the string is assigned to or passed under.
    pub(in crate::rules) fn unknown_in_code<'a>(
        &self,
        span: Span,
        content: &[u8],
        mut names: impl Iterator<Item = &'a [u8]>,
        record: Digest,
    ) -> Option<Violation> {
        let is_meant = self.is_unknown_token(content)
            && (names.any(|name| self.is_name_for_token(name)) || self.is_misspelling(content));
        is_meant.then(|| self.unknown(span, content, &quote(content), record))
    }

    /// Go exports a field by its capital. A name all in capitals, such as `TOKEN`, is more often a
    /// secret's.
    fn is_name_for_token(&self, name: &[u8]) -> bool {
        let mut uncapitalized = name.to_vec();
        uncapitalized.iter_mut().take(1).for_each(u8::make_ascii_lowercase);
        self.is_token_key(name)
            || self.is_token_key(&uncapitalized)
            || name.to_ascii_lowercase().contains_str("reason")
    }
}
