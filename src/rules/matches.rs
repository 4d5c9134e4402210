//! What a check reports, before it has a path and a line.

use std::sync::Arc;

use crate::digest::{Digest, combine, digest_bytes};
use crate::finding::{Advice, Code, Finding, Subject, quote};
use crate::location::{Location, Span};
use crate::syntax::{Kind, Value};

#[derive(Debug)]
pub struct Violation {
    pub code: Arc<Code>,
    pub span: Span,
    pub pointer: Box<str>,
    pub message: Arc<str>,
    pub advice: Option<Arc<Advice>>,
    pub correction: Option<Arc<String>>,
    pub identity: Digest,
    pub subject: Subject,
}

impl Violation {
    /// `name` is the field or token at fault, and `record` the digest of what holds it.
    pub fn new(
        code: &Arc<Code>,
        span: Span,
        name: &[u8],
        record: Digest,
        message: impl Into<Arc<str>>,
    ) -> Self {
        let fault = combine(digest_bytes(code.name.as_bytes()), digest_bytes(name));
        Self {
            code: Arc::clone(code),
            span,
            pointer: Box::default(),
            message: message.into(),
            advice: None,
            correction: None,
            identity: combine(fault, record),
            subject: Subject::Record,
        }
    }

    /// Marks a key or a value of a document.
    pub fn on(
        code: &Arc<Code>,
        marked: Value,
        record: Digest,
        message: impl Into<Arc<str>>,
    ) -> Self {
        Self::new(code, marked.span(), &marked.text().unwrap_or_default(), record, message)
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { advice: Some(Advice::new(help)), ..self }
    }

    /// Only a string is corrected, as the correction goes between its quotes.
    pub fn correcting(self, marked: Value, text: &str) -> Self {
        Self {
            correction: (marked.kind() == Kind::String).then(|| Arc::new(text.to_owned())),
            ..self
        }
    }

    /// Moves the span from a part of a text into the whole.
    pub fn shifted(self, offset: usize) -> Self {
        Self { span: self.span.start + offset..self.span.end + offset, ..self }
    }

    pub fn into_finding(self, path: Arc<[u8]>, location: Location) -> Finding {
        let Self { code, pointer, message, advice, correction, identity, subject, .. } = self;
        Finding {
            location,
            pointer,
            advice,
            correction,
            subject,
            ..Finding::new(&code, path, message, identity)
        }
    }
}

/// A value as a message names it.
pub fn describe(value: Value) -> String {
    match (value.kind(), value.text()) {
        (_, Some(text)) if text.is_empty() => "an empty string".to_owned(),
        (_, Some(text)) => quote(&text),
        (Kind::Object, _) => "an object".to_owned(),
        (Kind::Array, _) => "an array".to_owned(),
        _ => quote(value.raw()),
    }
}
