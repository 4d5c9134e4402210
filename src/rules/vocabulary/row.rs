//! One row of a table of tokens, as both vocabularies and loaders see it.

use crate::digest::{Digest, combine};
use crate::rules::traversal::Cursor;
use crate::syntax::Value;

/// The key of a table whose own keys are tokens.
pub const REASONS: &str = "reasons";

#[derive(Clone, Copy)]
pub struct Row<'doc> {
    pub token: Value<'doc>,
    pub body: Value<'doc>,
    /// The body's `token` key. It is absent where the token is the key that the body stands under.
    pub token_key: Option<Value<'doc>>,
}

impl Row<'_> {
    pub fn digest(self, cursor: &Cursor) -> Digest {
        combine(cursor.digest(self.token), cursor.digest(self.body))
    }
}
