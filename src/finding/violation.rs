//! What a rule reports, before it has a path and a line.

use std::borrow::Cow;
use std::sync::Arc;

use super::{AcceptedBy, Code, Help, Surroundings};
use crate::digest::{Digest, combine, digest_bytes};
use crate::location::{Citation, Span};

/// Says which findings are the same one, in two commits or in a commit and the baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Identity {
    /// Findings are the same if the records that hold them have equal content.
    Record(Digest),
    /// People edit the text around it, so all findings of one code and name are the same. A
    /// change is judged by how many there are.
    Counted(Digest),
}

/// A run may hold a million of these, so text that repeats is shared and rare parts are boxed.
#[derive(Debug, Clone)]
pub struct Violation {
    pub code: Arc<Code>,
    /// The two parts of the [`Identity`], which would take twice the room as an enum.
    digest: Digest,
    is_counted: bool,
    pub span: Span,
    /// A JSON Pointer from the root of the document.
    pub pointer: Arc<str>,
    /// It was found in the content of a string.
    pub is_in_string: bool,
    pub message: Arc<str>,
    /// Replaces the code's help, where the rule can say something more exact.
    pub own_help: Option<Arc<Help>>,
    details: Option<Box<Details>>,
}

/// The parts that most violations lack.
#[derive(Debug, Clone, Default)]
pub struct Details {
    /// What the marked token or category plainly should be, for an editor to offer.
    pub correction: Option<String>,
    /// For a record in a base that must keep its field, and for a record that was stripped of it.
    pub original: Option<Arc<Original>>,
    /// The digest that version 1 of the baseline gave it, where that is another one. That version
    /// counted nothing but source code.
    pub version_1_digest: Option<Digest>,
    pub surroundings: Option<Surroundings>,
    /// Present if the violation says that a file could not be read at all.
    pub unread: Option<UnreadContent>,
    /// For text that could not be parsed: how many more lines it runs on for.
    pub further_lines: usize,
    /// The setting that the violation is about.
    pub citation: Option<Box<Citation>>,
}

/// What is left of a record without its retired field.
#[derive(Debug)]
pub struct Original {
    /// The digest of the `stripped` finding that it would give.
    pub digest_if_stripped: Digest,
    /// A digest of its rule, its path and its JSON Pointer.
    pub place: Digest,
    /// The sorted digests of its other members.
    pub members: Vec<Digest>,
}

#[derive(Debug, Clone, Copy)]
pub struct UnreadContent {
    /// Known where an LFS pointer gives it.
    pub sha256: Option<[u8; 32]>,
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
        Self {
            code: Arc::clone(code),
            digest: Self::digest_of(&code.name, name, record),
            is_counted: false,
            span,
            pointer: Arc::default(),
            is_in_string: false,
            message: message.into(),
            own_help: None,
            details: None,
        }
    }

    /// A violation with no record of its own. See [`Identity::Counted`].
    pub fn counted(
        code: &Arc<Code>,
        span: Span,
        name: &[u8],
        message: impl Into<Arc<str>>,
    ) -> Self {
        Self { is_counted: true, ..Self::new(code, span, name, digest_bytes(b"code"), message) }
    }

    /// Makes it counted, for a rule with `hand_edited`. A line that was accepted for its record,
    /// before the rule had that setting, still waives it.
    pub fn into_counted(mut self, name: &[u8]) -> Self {
        self.details_mut().version_1_digest = Some(self.digest);
        Self {
            digest: Self::digest_of(&self.code.name, name, digest_bytes(b"code")),
            is_counted: true,
            ..self
        }
    }

    /// Baselines store this digest, so docs/baseline.md defines it.
    pub fn digest_of(code: &str, name: &[u8], record: Digest) -> Digest {
        combine(combine(digest_bytes(code.as_bytes()), digest_bytes(name)), record)
    }

    pub fn identity(&self) -> Identity {
        if self.is_counted { Identity::Counted(self.digest) } else { Identity::Record(self.digest) }
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// For a violation whose identity is not made of its code, a name and a record.
    pub fn set_digest(&mut self, digest: Digest) {
        self.digest = digest;
    }

    pub fn version_1_digest(&self) -> Option<Digest> {
        self.details()?.version_1_digest
    }

    /// Each digest under which a baseline may list it.
    pub fn digests(&self) -> impl Iterator<Item = Digest> {
        [self.digest()].into_iter().chain(self.version_1_digest())
    }

    pub fn details(&self) -> Option<&Details> {
        self.details.as_deref()
    }

    pub fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    pub fn with_help(self, help: Help) -> Self {
        Self { own_help: Some(help.into()), ..self }
    }

    pub fn with_remedy(self, remedy: impl Into<String>) -> Self {
        self.with_help(Help::new(remedy))
    }

    pub fn with_correction(mut self, correction: &str) -> Self {
        self.details_mut().correction = Some(correction.to_owned());
        self
    }

    pub fn without_correction(mut self) -> Self {
        self.details.iter_mut().for_each(|details| details.correction = None);
        self
    }

    /// Moves the span from a part of a text into the whole.
    pub fn shifted(self, offset: usize) -> Self {
        Self { span: self.span.start + offset..self.span.end + offset, ..self }
    }

    /// The message as reports show it.
    pub fn full_message(&self) -> Cow<'_, str> {
        if self.is_in_string {
            format!("{} (in JSON held in a string)", self.message).into()
        } else {
            (*self.message).into()
        }
    }

    pub fn help(&self) -> &Help {
        self.own_help.as_deref().unwrap_or(&self.code.help)
    }

    pub fn original(&self) -> Option<&Arc<Original>> {
        self.details()?.original.as_ref()
    }

    pub fn unread(&self) -> Option<UnreadContent> {
        self.details()?.unread
    }

    /// Whether the baseline can list it. Content that was not read could hold anything.
    pub fn can_be_accepted(&self) -> bool {
        self.code.accepted_by != AcceptedBy::Nothing && self.unread().is_none()
    }
}
