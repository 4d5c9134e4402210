//! The limit on the work of parsing one file.
//!
//! Recovering from syntax errors can take quadratic time, so there must be a limit. It counts the
//! parser's steps and never reads a clock, which gives every machine the same verdict.

use std::cell::Cell;
use std::ops::ControlFlow;

use crate::syntax::Problem;

/// A tree takes about fifty times the size of its text.
pub(super) const LARGEST_CODE: usize = 4 << 20;
/// How many bytes the lexer gets at a time. Small pieces show how often it reads text again.
pub(super) const LEXER_PIECE: usize = 256;

const WORK_FOR_ANY_FILE: usize = 1_000_000;
const WORK_PER_BYTE: usize = 16;

/// What tree-sitter has done when it calls back.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// The lexer has used up one piece of text.
    Lex,
    /// The parser has done a hundred operations.
    Parse,
    /// The same, while it is recovering from a syntax error.
    Recover,
    /// A query has advanced its states about a thousand times.
    Query,
}

impl Step {
    /// The costs are roughly in proportion to the time that each step takes.
    fn cost(self) -> usize {
        match self {
            Self::Lex => 8,
            Self::Parse => 100,
            Self::Recover => 1000,
            Self::Query => 100,
        }
    }
}

/// The work that one file may still cause.
pub struct Work {
    /// Absent once the limit is passed.
    left: Cell<Option<usize>>,
}

impl Work {
    pub fn for_file(text: &[u8]) -> Self {
        let allowed = WORK_FOR_ANY_FILE + WORK_PER_BYTE * text.len().min(LARGEST_CODE);
        Self { left: Cell::new(Some(allowed)) }
    }

    /// Tells tree-sitter whether to go on.
    pub(super) fn spend(&self, step: Step) -> ControlFlow<()> {
        self.left.update(|left| left?.checked_sub(step.cost()));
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
