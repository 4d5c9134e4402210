//! The limit on the work of parsing one file.
//!
//! Some text makes a grammar take quadratic time, so there must be a limit. It counts steps and
//! never reads a clock, which gives every machine the same verdict. A step is one call back from
//! tree-sitter: for the next piece of text, after a hundred operations of the parser, or after a
//! thousand of a query.

use std::cell::Cell;
use std::ops::ControlFlow;

use crate::syntax::Problem;

/// A tree takes about fifty times the size of its text.
pub(super) const LARGEST_CODE: usize = 4 << 20;
/// How many bytes the lexer gets at a time. Small pieces show how often it reads text again.
pub(super) const LEXER_PIECE: usize = 256;

const STEPS_FOR_ANY_FILE: usize = 10_000;
/// A file may take one more step for each this many bytes. Real code needs one for every 35 bytes
/// or more, and a file of nothing but `f();` one for every 15.
const BYTES_PER_STEP: usize = 8;

/// The work that one file may still cause.
pub struct Work {
    /// How many steps are left. It is absent once the limit is passed.
    left: Cell<Option<usize>>,
}

impl Work {
    pub fn for_file(text: &[u8]) -> Self {
        let allowed = STEPS_FOR_ANY_FILE + text.len() / BYTES_PER_STEP;
        Self { left: Cell::new(Some(allowed)) }
    }

    /// Counts one step, and tells tree-sitter whether to go on.
    pub(super) fn step(&self) -> ControlFlow<()> {
        self.left.update(|left| left?.checked_sub(1));
        if self.left.get().is_some() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// Fails if the limit was passed, in which case a tree or a query's matches are incomplete.
    pub(super) fn check(&self) -> Result<(), Problem> {
        self.left.get().map(drop).ok_or_else(too_much_work)
    }
}

pub(super) fn too_much_work() -> Problem {
    Problem::PastLimit("parsing it takes more steps than the limit for code of its size".to_owned())
}
