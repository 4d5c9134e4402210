//! String literals in source code that are meant as tokens.
//!
//! Most strings with the prefix are names of environment variables, so the prefix alone is no
//! evidence.

use bstr::ByteSlice;

use super::Vocabulary;
use crate::finding::{Violation, quote};
use crate::syntax::code::Site;

impl Vocabulary {
    /// Whether the string has the prefix and is no member. The bare prefix, or a template such as
    /// `RELAY_%s`, is only used to build a token, so it does not count.
    pub(super) fn is_unknown_token(&self, content: &[u8]) -> bool {
        self.has_exact_prefix(content)
            && self.member(content).is_none()
            && !self.is_placeholder(content.trim())
            && !content.contains(&b'%')
    }

    pub(super) fn unknown_in_code(&self, site: &Site, text: &[u8]) -> Option<Violation> {
        let content = &text[site.content.clone()];
        let has_token_name =
            site.names.iter().any(|name| self.is_name_for_token(&text[name.clone()]))
                || site.returned_from.iter().any(|name| says_reason(&text[name.clone()]));
        if !self.is_unknown_token(content) || !has_token_name && !self.is_misspelling(content) {
            return None;
        }
        let message = self.unknown_message(&quote(content));
        let found = Violation::counted(&self.unknown_token, site.span.clone(), content, message);
        Some(self.with_advice(found, content))
    }

    /// A token key may start with a capital, as Go's exported fields do. A name all in capitals,
    /// such as `TOKEN`, more often holds a secret, so it does not count.
    fn is_name_for_token(&self, name: &[u8]) -> bool {
        let mut uncapitalized = name.to_vec();
        uncapitalized.iter_mut().take(1).for_each(u8::make_ascii_lowercase);
        self.is_token_key(name) || self.is_token_key(&uncapitalized) || says_reason(name)
    }
}

fn says_reason(name: &[u8]) -> bool {
    name.to_ascii_lowercase().contains_str("reason")
}
