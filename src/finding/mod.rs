//! Findings as plain data, which every layer shares.
//!
//! A finding passes through three stages, and each has its own type:
//!
//! 1. A rule reports a [`Violation`]: what is wrong, at which bytes of a text.
//! 2. Reading a file adds the path and the line, which makes it a [`Finding`].
//! 3. The judge adds a severity and any waiver. That type, `Judged`, lives with the judge in
//!    `engine`, so that nothing else can make one.
//!
//! Each stage dereferences to the one before it. A [`Code`] is a kind of finding, such as
//! `relay/unknown-token`, and its [`Help`] says what to do.

mod code;
mod help;
mod surroundings;
mod violation;

use std::ops::Deref;
use std::sync::Arc;

use bstr::ByteSlice;

pub use self::code::{AcceptedBy, Code, Severity};
pub use self::help::{Help, Landing};
pub use self::surroundings::Surroundings;
pub use self::violation::{Identity, Original, UnreadContent, Violation};
use crate::digest::Digest;
use crate::location::Location;

/// A violation in a file. Its span counts from the start of the file's decoded text.
#[derive(Debug, Clone)]
pub struct Finding {
    pub violation: Violation,
    pub path: Arc<[u8]>,
    pub location: Location,
}

impl Finding {
    pub fn on_whole_file(violation: Violation, path: &[u8]) -> Self {
        Self { violation, path: path.into(), location: Location::default() }
    }

    /// Orders findings for reports. No two findings of one snapshot have the same key.
    pub fn sort_key(&self) -> (&[u8], usize, u32, &str, Digest) {
        (&self.path, self.location.line, self.location.column, &self.code.name, self.digest())
    }
}

impl Deref for Finding {
    type Target = Violation;

    fn deref(&self) -> &Violation {
        &self.violation
    }
}

pub fn sort_by_place(findings: &mut [Finding]) {
    findings.sort_unstable_by(|one, other| one.sort_key().cmp(&other.sort_key()));
}

/// Joins lists with one exact allocation, since a list that doubles wastes much memory.
pub fn concat(lists: Vec<Vec<Finding>>) -> Vec<Finding> {
    let total: usize = lists.iter().map(Vec::len).sum();
    let mut lists = lists.into_iter().filter(|list| !list.is_empty());
    let mut all = lists.next().unwrap_or_default();
    all.reserve_exact(total - all.len());
    lists.for_each(|list| all.extend(list));
    all
}

/// Puts text from a checked file in backticks, cut short enough to stand in a message.
pub fn quote(text: &[u8]) -> String {
    const LONGEST: usize = 60;
    let mut characters = text.chars();
    let kept: String = characters.by_ref().take(LONGEST).collect();
    let ellipsis = if characters.next().is_some() { "…" } else { "" };
    format!("`{kept}{ellipsis}`")
}
