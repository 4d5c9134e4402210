//! Parses source code within limits, as generated files can be of any size and shape.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, Parser, Tree};

use super::grammars::Grammar;
use crate::syntax::Problem;

/// A tree takes about fifty times the size of its text.
const LARGEST: usize = 4 << 20;
/// A query slows down with depth, and silently misses what lies past 65,535 levels.
const DEEPEST: usize = 2000;
const MOST_UNCLOSED: usize = 10_000;
/// Recovering from errors can take quadratic time. Honest code of the largest size needs a fraction
/// of this.
const LONGEST: Duration = Duration::from_secs(8);

#[derive(Clone, Copy)]
pub(super) struct Deadline(Instant);

impl Deadline {
    pub fn start() -> Self {
        Self(Instant::now() + LONGEST)
    }

    pub fn progress(self) -> ControlFlow<()> {
        if Instant::now() < self.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    pub fn check(self) -> Result<(), Problem> {
        if self.progress().is_break() { Err(too_slow()) } else { Ok(()) }
    }
}

fn too_slow() -> Problem {
    Problem::PastLimit(format!("it takes over {} seconds to parse", LONGEST.as_secs()))
}

pub(super) fn parse(grammar: &Grammar, text: &[u8], deadline: Deadline) -> Result<Tree, Problem> {
    if text.len() > LARGEST {
        return Err(Problem::PastLimit(format!("it is source code of over {} MiB", LARGEST >> 20)));
    }
    let mut parser = Parser::new();
    parser
        .set_language(&(grammar.language)())
        .map_err(|error| Problem::Other(error.to_string()))?;
    let mut progress = |_: &_| deadline.progress();
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(
        &mut |at, _| text.get(at..).unwrap_or_default(),
        None,
        Some(options),
    );
    let tree = tree.ok_or_else(too_slow)?;
    if is_too_deep(&tree) {
        return Err(Problem::PastLimit(format!("its code nests deeper than {DEEPEST}")));
    }
    Ok(tree)
}

fn is_too_deep(tree: &Tree) -> bool {
    let mut nodes = vec![(tree.root_node(), 0)];
    while let Some((node, depth)) = nodes.pop() {
        // Brackets that never close pile up in one error, where a query takes quadratic time.
        let unclosed = if node.is_error() {
            node.child_count() as usize - node.named_child_count()
        } else {
            0
        };
        if depth > DEEPEST || unclosed > MOST_UNCLOSED {
            return true;
        }
        if depth + node.descendant_count() > DEEPEST {
            nodes.extend(node.children(&mut node.walk()).map(|child| (child, depth + 1)));
        }
    }
    false
}
