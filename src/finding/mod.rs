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

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bstr::ByteSlice;

pub use self::code::{AcceptedBy, Code, Severity};
pub use self::help::{Help, Landing};
pub use self::surroundings::Surroundings;
pub use self::violation::{Identity, Original, UnreadContent, Violation};
use crate::digest::Digest;
use crate::location::Location;

/// A violation in a file. It is boxed, as a run moves its findings from list to list, and each
/// list would otherwise take the room of all of them again.
#[derive(Debug, Clone)]
pub struct Finding(Box<Located>);

/// The parts of a [`Finding`]. The violation's span counts from the start of the file's text.
#[derive(Debug, Clone)]
pub struct Located {
    pub violation: Violation,
    pub path: Arc<[u8]>,
    pub location: Location,
}

impl Finding {
    pub fn new(violation: Violation, path: Arc<[u8]>, location: Location) -> Self {
        Self(Box::new(Located { violation, path, location }))
    }

    pub fn on_whole_file(violation: Violation, path: &[u8]) -> Self {
        Self::new(violation, path.into(), Location::default())
    }

    /// Orders findings for reports. No two findings of one snapshot have the same key.
    pub fn sort_key(&self) -> (&[u8], usize, u32, &str, Digest) {
        (&self.path, self.location.line, self.location.column, &self.code.name, self.digest())
    }
}

impl Deref for Finding {
    type Target = Located;

    fn deref(&self) -> &Located {
        &self.0
    }
}

impl DerefMut for Finding {
    fn deref_mut(&mut self) -> &mut Located {
        &mut self.0
    }
}

impl Deref for Located {
    type Target = Violation;

    fn deref(&self) -> &Violation {
        &self.violation
    }
}

pub fn sort_by_place(findings: &mut [Finding]) {
    findings.sort_unstable_by(|one, other| one.sort_key().cmp(&other.sort_key()));
}

/// Puts text from a checked file in backticks, cut short enough to stand in a message.
pub fn quote(text: &[u8]) -> String {
    const LONGEST: usize = 60;
    let mut characters = text.chars();
    let kept: String = characters.by_ref().take(LONGEST).collect();
    let ellipsis = if characters.next().is_some() { "…" } else { "" };
    format!("`{kept}{ellipsis}`")
}
