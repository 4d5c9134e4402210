//! Signed envelopes, and edits to them.
