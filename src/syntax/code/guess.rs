//! Says what a name or a string may be, where the grammar could not parse the code around it.
//!
//! The code may well be valid, as grammars lag behind their languages. The tree says nothing
//! reliable there, so this goes by the nearby `punctuation`.

use bstr::ByteSlice;
use tree_sitter::{Node, Tree};

use super::punctuation::{is_quote, may_be_written};
use super::site::Site;
use crate::location::Span;

/// How far to look before and after a name.
const REACH: usize = 200;

pub struct Guess {
    /// The most that the name or string could be.
    pub site: Site,
    /// Its line, or the near part of a long line.
    pub line: Span,
    /// Where the grammar failed.
    pub error_start: usize,
}

/// The `wanted` spans must be in order.
pub(super) fn in_unparsed_code(
    tree: &Tree,
    text: &[u8],
    wanted: impl Iterator<Item = Span>,
) -> Vec<Guess> {
    let regions = unreliable_regions(tree.root_node(), text.len());
    let guess_at = |content: Span| {
        let first = regions.partition_point(|(region, _)| region.end <= content.start);
        let (region, error_start) = regions.get(first)?;
        region.contains(&content.start).then(|| guess(text, content, *error_start))
    };
    wanted.filter_map(guess_at).collect()
}

/// Each top-level statement that has an error, with the place of the error. Recovery can split a
/// statement, and the pieces can pass for valid ones, so the statements on both sides count too.
fn unreliable_regions(root: Node, text_length: usize) -> Vec<(Span, usize)> {
    if !root.has_error() {
        return Vec::new();
    } else if root.is_error() {
        return vec![(0..text_length, first_error(root))];
    }
    let mut statements: Vec<_> = root.children(&mut root.walk()).collect();
    statements.retain(|node| node.kind() != "comment");
    let region_around = |index: usize| {
        let start = index.checked_sub(1).map_or(0, |before| statements[before].start_byte());
        let end = statements.get(index + 1).map_or(text_length, Node::end_byte);
        (start..end, first_error(statements[index]))
    };
    (0..statements.len())
        .filter(|index| statements[*index].has_error())
        .map(region_around)
        .collect()
}

fn first_error(mut node: Node) -> usize {
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    node.start_byte()
}

fn guess(text: &[u8], content: Span, error_start: usize) -> Guess {
    let near = content.start.saturating_sub(REACH)..text.len().min(content.end + REACH);
    let (before, after) = (&text[near.start..content.start], &text[content.end..near.end]);
    let line_start = before.rfind_byte(b'\n').map_or(near.start, |at| near.start + at + 1);
    let line_end = after.find_byte(b'\n').map_or(near.end, |at| content.end + at);
    let is_string =
        after.first().is_some_and(|quote| is_quote(*quote) && before.ends_with(&[*quote]));
    let site = Site {
        span: content.clone(),
        is_write: may_be_written(before, after),
        is_string,
        names: names_in(text, line_start..content.start),
        returned_from: Vec::new(),
        content,
    };
    Guess { site, line: line_start..line_end, error_start }
}

fn names_in(text: &[u8], part: Span) -> Vec<Span> {
    let mut start = part.start;
    let pieces = text[part].split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    let spans = pieces.map(|piece| {
        let span = start..start + piece.len();
        start = span.end + 1;
        span
    });
    spans.filter(|span| !span.is_empty()).collect()
}
