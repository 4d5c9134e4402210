//! Runs the queries of a language, and turns what they capture into sites.
//!
//! | Capture | The node is |
//! |---|---|
//! | `@write` | A name or a string that is a written key |
//! | `@key` | An expression that is a written key if it is a string |
//! | `@target` | What is assigned to |
//! | `@tag` | A Go struct tag |
//! | `@string` | A string literal |
//! | `@value` | An expression or a function that stands under each `@name` of the same match |
//!
//! A pattern with `(#calls? @callee "f" ".g")` holds only for the function `f` or a method `g`.

use std::collections::BTreeMap;

use tree_sitter::{
    Node, Query, QueryCapture, QueryCursor, QueryCursorOptions, QueryMatch, QueryPredicateArg,
    StreamingIterator, Tree,
};

use super::expression::{
    argument_of_cast, as_string, called_name, is_result_type, key_of, operands,
};
use super::grammars::Grammar;
use super::site::{Section, Site};
use super::spelling::{json_name, unquoted};
use super::work::Work;
use crate::location::Span;
use crate::syntax::Problem;

pub(super) struct Captures<'a> {
    grammar: &'a Grammar,
    text: &'a [u8],
    wanted: &'a [(Span, Section)],
    /// Each under the start and the end of its content.
    sites: BTreeMap<(usize, usize), Site>,
    /// The end of each comment that holds a wanted span, under its start.
    comments: BTreeMap<usize, usize>,
}

/// How a node inside a value relates to the names that the value stands under.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Assigned,
    Returned,
    /// It is in the body of a function, and may hold a `return`.
    InBody,
}

impl<'a> Captures<'a> {
    pub fn new(grammar: &'a Grammar, text: &'a [u8], wanted: &'a [(Span, Section)]) -> Self {
        Self { grammar, text, wanted, sites: BTreeMap::new(), comments: BTreeMap::new() }
    }

    pub fn run_query(&mut self, tree: &Tree, section: Section, work: &Work) -> Result<(), Problem> {
        let spans = self.wanted.iter().filter(|(_, own)| *own == section);
        let spans = spans.map(|(span, _)| span.clone());
        let Some(extent) = spans.reduce(|first, later| first.start..later.end.max(first.end))
        else {
            return Ok(());
        };
        let query =
            self.grammar.query(section).map_err(|error| Problem::Other(error.to_string()))?;
        let mut progress = |_: &_| work.step();
        let options = QueryCursorOptions::new().progress_callback(&mut progress);
        QueryCursor::new()
            .set_byte_range(extent)
            .matches_with_options(query, tree.root_node(), self.text, options)
            .for_each(|matched| self.take_match(query, matched));
        work.check()
    }

    /// The wanted spans, each once, that are not in a comment.
    pub fn wanted_outside_comments(&self) -> impl Iterator<Item = Span> {
        let distinct = self.wanted.chunk_by(|one, other| one.0 == other.0);
        distinct.map(|equal| equal[0].0.clone()).filter(|span| {
            self.comments.range(..=span.start).next_back().is_none_or(|(_, end)| *end < span.end)
        })
    }

    pub fn comments(&self) -> Vec<Span> {
        self.comments.iter().map(|(start, end)| *start..*end).collect()
    }

    pub fn into_sites(self) -> Vec<Site> {
        self.sites.into_values().collect()
    }

    fn take_match(&mut self, query: &Query, matched: &QueryMatch) {
        let (grammar, text, captures) = (self.grammar, self.text, matched.captures());
        let role = |capture: &QueryCapture| query.capture_names()[capture.index as usize];
        for capture in captures {
            let (node, span) = (capture.node, capture.node.byte_range());
            if !self.holds_wanted(&span) || !self.has_right_callee(query, matched) {
                continue;
            }
            match role(capture) {
                "write" => self.mark_write(Some(span)),
                "key" => self.mark_write(as_string(grammar, text, node)),
                "target" => self.mark_write(key_of(grammar, text, node)),
                "tag" => self.mark_write(json_name(text, span)),
                "string" => self.mark(span, |site| site.is_string = true),
                "comment" => self.comments.extend([(span.start, span.end)]),
                "value" => {
                    let names = captures.iter().filter(|other| role(other) == "name");
                    let names = names.map(|name| unquoted(text, name.node.byte_range()));
                    self.give_names(node, &Vec::from_iter(names));
                }
                _ => {}
            }
        }
    }

    /// Whether each `#calls?` of the pattern holds.
    fn has_right_callee(&self, query: &Query, matched: &QueryMatch) -> bool {
        query.general_predicates(matched.pattern_index).iter().all(|predicate| {
            let [QueryPredicateArg::Capture(index), names @ ..] = &*predicate.args else {
                return false;
            };
            matched.nodes_for_capture_index(*index).all(|callee| {
                let called = called_name(self.grammar, self.text, callee);
                names.iter().any(|name| matches!(name, QueryPredicateArg::String(name) if name.as_bytes() == called))
            })
        })
    }

    fn holds_wanted(&self, outer: &Span) -> bool {
        let first = self.wanted.partition_point(|(span, _)| span.start < outer.start);
        self.wanted.get(first).is_some_and(|(span, _)| span.end <= outer.end)
    }

    fn mark_write(&mut self, key: Option<Span>) {
        if let Some(key) = key {
            self.mark(key, |site| site.is_write = true);
        }
    }

    /// Changes the site at `span`, if its content is wanted.
    fn mark(&mut self, span: Span, change: impl FnOnce(&mut Site)) {
        let content = unquoted(self.text, span.clone());
        let ends = (content.start, content.end);
        if self.wanted.binary_search_by_key(&ends, |(span, _)| (span.start, span.end)).is_ok() {
            change(self.sites.entry(ends).or_insert(Site { span, content, ..Site::default() }));
        }
    }

    /// Gives the names to each string that the value may be or list, or that it returns.
    fn give_names(&mut self, value: Node, names: &[Span]) {
        let mut pending = vec![(value, Relation::Assigned)];
        while let Some((node, relation)) = pending.pop() {
            if !self.holds_wanted(&node.byte_range()) {
                continue;
            }
            let mut enter = |relation| {
                pending.extend(operands(node).into_iter().map(|operand| (operand, relation)));
            };
            let is_function = self.grammar.functions.contains(&node.kind());
            // A call such as `getenv("X")` does not give its argument, so only a known type counts.
            let is_type = |name: &[u8]| is_result_type(self.text, value, name);
            match relation {
                // What an inner function returns is its own.
                Relation::InBody if is_function => {}
                Relation::InBody if node.kind() == "return_statement" => enter(Relation::Returned),
                Relation::InBody => enter(Relation::InBody),
                _ if is_function => pending.extend(node.child_by_field_name("body").map(body_of)),
                _ if self.grammar.passes_names_on(node) => enter(relation),
                _ if let Some(inner) = argument_of_cast(self.grammar, self.text, node, is_type) => {
                    pending.push((inner, relation));
                }
                Relation::Assigned => {
                    self.mark(node.byte_range(), |site| site.names.extend_from_slice(names));
                }
                Relation::Returned => {
                    self.mark(node.byte_range(), |site| site.returned_from.extend_from_slice(names))
                }
            }
        }
    }
}

/// The body of a function is a block, or else the one expression that it returns.
fn body_of(body: Node) -> (Node, Relation) {
    (body, if body.kind().ends_with("block") { Relation::InBody } else { Relation::Returned })
}
