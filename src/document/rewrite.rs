//! Writes another format's values as JSON, and remembers where each came from.

use super::{Document, SyntaxError, json};
use crate::location::Span;

#[derive(Default)]
pub(super) struct Rewriter {
    text: Vec<u8>,
    origins: Vec<Span>,
}

impl Rewriter {
    /// Starts a value, with a bare word or an opening bracket.
    pub fn value(&mut self, json: &str, origin: Span) {
        self.punctuation(json);
        self.origins.push(origin);
    }

    pub fn string(&mut self, text: &str, origin: Span) {
        self.value(&serde_json::Value::from(text).to_string(), origin);
    }

    pub fn key(&mut self, text: &str, origin: Span) {
        self.string(text, origin);
        self.punctuation(":");
    }

    /// The scanner takes trailing commas, so every entry may end with one.
    pub fn punctuation(&mut self, json: &str) {
        self.text.extend_from_slice(json.as_bytes());
    }

    pub fn finish(self) -> Result<Document<'static>, SyntaxError> {
        let nodes =
            json::parse(&self.text).map_err(|error| SyntaxError { span: 0..0, ..error })?.nodes;
        Ok(Document { text: self.text.into(), nodes, origins: Some(self.origins) })
    }
}
