//! Codes, severities and findings: plain data that every layer shares.

use std::sync::Arc;

use bstr::{BString, ByteSlice};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::location::{Citation, Location};

/// A 128-bit hash of content.
pub type Digest = u128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Off,
    Warning,
    Error,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// One kind of finding, with the severity that the configuration gives it.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Code {
    /// `rule-id/check`.
    #[serde(skip)]
    pub name: String,
    pub severity: Severity,
    /// One line on when it fires.
    pub summary: String,
    pub detail: String,
    /// The words under the marked text.
    pub label: String,
    pub help: String,
}

impl Code {
    /// Configuration may name a code in full, or all of a rule's codes by its id.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.rule() == name
    }

    pub fn rule(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub code: Arc<Code>,
    pub path: BString,
    pub location: Location,
    /// A JSON Pointer from the root of the document or line.
    pub pointer: String,
    pub message: String,
    /// Replaces the code's help, where this finding can say something more exact.
    pub advice: Option<String>,
    /// Equal for findings of one kind on records of equal content, wherever they are.
    pub identity: Digest,
    /// For a retired field: what the record would be if someone stripped it.
    pub remainder: Option<Digest>,
    /// For a stripped record: the identity of the finding that it had before.
    pub original: Option<Digest>,
    pub citation: Option<Box<Citation>>,
    pub introduction: Option<Box<Introduction>>,
}

/// The commit that brought a finding in.
#[derive(Debug, Clone)]
pub struct Introduction {
    pub commit: String,
    pub author: String,
    /// RFC 3339, in the author's time zone.
    pub date: String,
    pub seconds: i64,
    /// Whether the finding still stands at the tip.
    pub live: bool,
}

impl Finding {
    /// A finding on a file as a whole, until its maker says where.
    pub fn new(code: &Arc<Code>, message: String, identity: Digest) -> Self {
        Self {
            code: Arc::clone(code),
            path: BString::default(),
            location: Location::default(),
            pointer: String::new(),
            message,
            advice: None,
            identity,
            remainder: None,
            original: None,
            citation: None,
            introduction: None,
        }
    }

    pub fn help(&self) -> &str {
        self.advice.as_deref().unwrap_or(&self.code.help)
    }

    pub fn is_live(&self) -> bool {
        self.introduction.as_ref().is_none_or(|introduction| introduction.live)
    }

    /// Tells findings of one snapshot apart, and orders them for reports.
    pub fn place(&self) -> (&[u8], usize, usize, &str) {
        (&self.path, self.location.line, self.location.column, &self.code.name)
    }
}

/// Text from a checked file, cut short enough to stand in a message.
pub fn quote(text: &[u8]) -> String {
    const LONGEST: usize = 60;
    let mut characters = text.chars();
    let kept: String = characters.by_ref().take(LONGEST).collect();
    let ellipsis = if characters.next().is_some() { "…" } else { "" };
    format!("`{kept}{ellipsis}`")
}
