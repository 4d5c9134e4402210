//! The library's way in: a policy, and the diagnostics of one file's bytes.

use std::ops::Range;
use std::path::Path;

use crate::disk::{Disk, with_slashes};
use crate::engine::{Judged, Workspace, check_buffer};
use crate::error::Result;
use crate::finding::Severity;
use crate::policy::{Overrides, Policy};

impl Policy {
    /// The policy of the project that holds this folder, as its `driftgate.toml` on disk gives it.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let disk = Disk::around(folder.as_ref())?;
        let mut policy = Self::read(&disk, &Overrides::default())?;
        policy.root = Some(disk.root);
        Ok(policy)
    }
}

/// Checks files against a [`Policy`].
#[derive(Debug)]
pub struct Linter(Checker);

#[derive(Debug)]
enum Checker {
    Alone(Box<Policy>),
    InProject(Box<Result<Workspace>>),
}

impl Linter {
    /// A linter that holds files to this policy, and to the baseline of the project that it came
    /// from.
    pub fn new(policy: Policy) -> Self {
        Self(match policy.root.clone() {
            Some(root) => Checker::InProject(Box::new(
                Disk::around(&root).and_then(|disk| Workspace::new(disk, policy)),
            )),
            None => Checker::Alone(Box::new(policy)),
        })
    }

    /// What `driftgate check PATH` would report if the file held these bytes.
    ///
    /// `path` starts at the project's root. It decides the file's kind and its waivers, and is not
    /// read. To tell a moved record of the baseline from a copy, the project's other files are read
    /// once.
    pub fn check(&self, path: impl AsRef<Path>, bytes: &[u8]) -> Result<Vec<Diagnostic>> {
        let (path, bytes) = (with_slashes(path.as_ref()), bytes.to_vec().into());
        let findings = match &self.0 {
            Checker::Alone(policy) => check_buffer(policy, &path, bytes)?,
            Checker::InProject(workspace) => {
                (**workspace).as_ref().map_err(Clone::clone)?.check_buffer(&path, bytes)?
            }
        };
        Ok(findings.iter().map(Diagnostic::of).collect())
    }
}

/// One finding in a file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The rule and its check, such as `relay/unknown-token`.
    pub code: String,
    /// A warning or an error.
    pub severity: Severity,
    /// What is wrong. It may quote the file, so escape it before it reaches a terminal.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// The marked bytes. For a compressed or UTF-16 file, they are in its text as UTF-8.
    pub span: Range<usize>,
    /// The line where the span starts, from 1.
    pub line: usize,
    /// The column where the span starts, from 1 and in characters.
    pub column: usize,
    /// A JSON Pointer from the root of the document.
    pub pointer: String,
}

impl Diagnostic {
    fn of(finding: &Judged) -> Self {
        Self {
            code: finding.code.name.clone(),
            severity: finding.severity(),
            message: finding.full_message().into_owned(),
            help: finding.help().words(None).into_owned(),
            span: finding.span.clone(),
            line: finding.location.line,
            column: finding.location.column as usize,
            pointer: finding.pointer.to_string(),
        }
    }
}
