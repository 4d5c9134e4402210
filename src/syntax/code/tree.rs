//! Parses source code within limits, as generated files can be of any size and shape.

use tree_sitter::{ParseOptions, Parser, Tree};

use super::grammars::Grammar;
use super::work::{LARGEST_CODE, LEXER_PIECE, Work, too_much_work};
use crate::syntax::Problem;

/// A query slows down with depth, and silently misses what lies past 65,535 levels.
const DEEPEST: usize = 2000;
const MOST_UNCLOSED: usize = 10_000;

pub(super) fn parse(grammar: &Grammar, text: &[u8], work: &Work) -> Result<Tree, Problem> {
    if text.len() > LARGEST_CODE {
        let why = format!("it is source code of over {} MiB", LARGEST_CODE >> 20);
        return Err(Problem::PastLimit(why));
    }
    let mut parser = Parser::new();
    parser
        .set_language(&(grammar.language)())
        .map_err(|error| Problem::Other(error.to_string()))?;
    // Past the limit, the text seems to end. Nothing else stops a lexer in the middle of a token.
    let mut next_piece = |start: usize, _| {
        let piece = text.get(start..text.len().min(start + LEXER_PIECE));
        piece.filter(|_| work.step().is_continue()).unwrap_or_default()
    };
    let mut progress = |_: &_| work.step();
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut next_piece, None, Some(options));
    work.check()?;
    let tree = tree.ok_or_else(too_much_work)?;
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
