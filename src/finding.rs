//! Codes, severities and findings: plain data that every layer shares.

use std::sync::Arc;

use bstr::ByteSlice;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::digest::Digest;
use crate::location::{Citation, Location};

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It is not reported.
    Off,
    /// It is reported, and the run passes.
    Warning,
    /// It fails the run.
    Error,
}

impl Severity {
    /// The word for it in the configuration and in reports.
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
    /// The configuration has it on, whether this run selects it or not.
    #[serde(skip)]
    pub is_in_force: bool,
    /// One line on when it fires.
    pub summary: String,
    pub detail: String,
    /// The words under the marked text.
    pub label: String,
    pub help: String,
}

impl Code {
    /// Settings may name a code in full, or all of a rule's codes by its id.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.rule() == name
    }

    pub fn rule(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }
}

/// A run may hold a million of these, so text that repeats is shared and rare parts are boxed.
#[derive(Debug, Clone)]
pub struct Finding {
    pub code: Arc<Code>,
    pub severity: Severity,
    pub path: Arc<[u8]>,
    pub location: Location,
    /// A JSON Pointer from the root of the document.
    pub pointer: Box<str>,
    pub message: Arc<str>,
    pub advice: Option<Arc<Advice>>,
    /// The text that the marked token or category plainly should be. Output is never corrected.
    pub correction: Option<Arc<String>>,
    /// Equal for findings of one kind on records of equal content, wherever they are.
    pub identity: Digest,
    pub subject: Subject,
    pub waiver: Option<Waiver>,
    /// The setting that the finding is about.
    pub citation: Option<Box<Citation>>,
    pub introduction: Option<Arc<Introduction>>,
    /// False for a finding of history that the tip no longer has.
    pub is_live: bool,
}

/// Replaces a code's help, where a finding can say something more exact.
#[derive(Debug)]
pub struct Advice {
    pub help: String,
}

impl Advice {
    pub fn new(help: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { help: help.into() })
    }
}

/// What a finding is about. It decides how the finding is compared and waived.
#[derive(Debug, Clone, Default)]
pub enum Subject {
    #[default]
    Record,
    /// A record of a base that must not be stripped of its retired field.
    Evidence(Box<Remainder>),
    /// A record that equals such a remainder.
    Stripped(Box<Remainder>),
    /// A site in source code. All sites of one field or token are equal records.
    Code(Box<Surroundings>),
    /// A pin or another setting, and what became of it.
    Setting,
    /// Content that was not read, with its SHA-256 where a pointer gives that.
    Unread(Option<Box<[u8; 32]>>),
}

/// Digests of the text around a site. They only decide which of equal sites is shown as the new
/// one.
#[derive(Debug, Clone, Copy)]
pub struct Surroundings {
    pub line: Digest,
    pub with_line_above: Digest,
    pub with_both_neighbours: Digest,
}

/// What is left of a record without its retired field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Remainder {
    /// The position of its rule among the retirements.
    pub rule: usize,
    pub digest: Digest,
}

/// The setting under which a finding is accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Waiver {
    /// In the baseline.
    Accepted,
    Frozen,
    Allowed,
}

/// The commit that brought a finding in.
#[derive(Debug, Clone)]
pub struct Introduction {
    pub commit: String,
    pub author: String,
    /// RFC 3339, in the author's time zone.
    pub date: String,
    pub seconds: i64,
}

impl Finding {
    /// A finding on a file as a whole.
    pub fn new(code: &Arc<Code>, path: Arc<[u8]>, message: Arc<str>, identity: Digest) -> Self {
        Self {
            code: Arc::clone(code),
            severity: code.severity,
            path,
            location: Location::default(),
            pointer: Box::default(),
            message,
            advice: None,
            correction: None,
            identity,
            subject: Subject::Record,
            waiver: None,
            citation: None,
            introduction: None,
            is_live: true,
        }
    }

    pub fn help(&self) -> &str {
        self.advice.as_ref().map_or(&self.code.help, |advice| &advice.help)
    }

    pub fn is_unread(&self) -> bool {
        matches!(self.subject, Subject::Unread(_))
    }

    /// Whether the baseline can list it. What was not read could be anything.
    pub fn can_be_accepted(&self) -> bool {
        matches!(self.subject, Subject::Record | Subject::Evidence(_) | Subject::Code(_))
    }

    /// Whether it fails a run by itself.
    pub fn fails(&self) -> bool {
        self.severity == Severity::Error && self.is_live && self.waiver.is_none()
    }

    /// Tells findings of one snapshot apart, and orders them for reports.
    pub fn place(&self) -> SortKey<'_> {
        (&self.path, self.location.line, self.location.column, &self.code.name, self.identity)
    }
}

/// A finding's path, line, column, code and identity.
pub type SortKey<'a> = (&'a [u8], usize, u32, &'a str, Digest);

pub fn sort_by_place(findings: &mut [Finding]) {
    findings.sort_unstable_by(|one, other| one.place().cmp(&other.place()));
}

/// Joins lists, without the spare room and the copies of a list that grows.
pub fn concat(lists: Vec<Vec<Finding>>) -> Vec<Finding> {
    let total: usize = lists.iter().map(Vec::len).sum();
    let mut lists = lists.into_iter().filter(|list| !list.is_empty());
    let mut all = lists.next().unwrap_or_default();
    all.reserve_exact(total - all.len());
    lists.for_each(|list| all.extend(list));
    all
}

/// Text from a checked file, cut short enough to stand in a message.
pub fn quote(text: &[u8]) -> String {
    const LONGEST: usize = 60;
    let mut characters = text.chars();
    let kept: String = characters.by_ref().take(LONGEST).collect();
    let ellipsis = if characters.next().is_some() { "…" } else { "" };
    format!("`{kept}{ellipsis}`")
}
