//! Finds the parts of a file that do not parse, whether they hold a rule's word or not.
//!
//! The ordinary check lets such a part pass if it has no word. But a file that was cut short may
//! have lost its words, and then the baseline must not lose its lines for that file too.

use std::sync::Arc;

use super::FileCheck;
use super::traversal::{Checker, Visitor, traverse};
use crate::finding::{Code, Violation};
use crate::input::{Chunk, FileKind, Syntax, Unread};

pub struct SyntaxCheck<'a> {
    pub kind: FileKind,
    pub unreadable: &'a Arc<Code>,
}

impl SyntaxCheck<'_> {
    fn violation(&self) -> Violation {
        Violation::new(self.unreadable, 0..0, b"", 0, "it does not parse")
    }
}

impl FileCheck for SyntaxCheck<'_> {
    fn kind(&self) -> FileKind {
        self.kind
    }

    fn scan(&self, chunk: &Chunk) -> Vec<Violation> {
        // A crash can leave a file of NULs, which JSON reads as blank.
        let is_zeroed = self.kind.syntax == Syntax::Json && chunk.text().starts_with(&[0]);
        let is_broken = is_zeroed || !traverse(self, self.kind, chunk).unparsed.is_empty();
        Vec::from_iter(is_broken.then(|| self.violation()))
    }

    fn unread(&self, _: &Unread) -> Option<Violation> {
        Some(self.violation())
    }
}

impl Visitor for SyntaxCheck<'_> {
    fn next_word(&self, text: &[u8], start: usize) -> Option<usize> {
        (start < text.len()).then_some(start)
    }

    fn checkers(&self) -> Vec<Box<dyn Checker + '_>> {
        Vec::new()
    }
}
