//! Source code: where keys are written, and which names its strings stand under.

mod grammars;
mod tree;

use std::collections::BTreeMap;

use bstr::ByteSlice;
use tree_sitter::{Node, QueryCursor, QueryCursorOptions, StreamingIterator};

use self::grammars::Grammar;
use self::tree::Deadline;
use super::Problem;
use crate::input::Language;
use crate::location::Span;

/// A name or a string literal.
pub struct Site {
    pub span: Span,
    /// Without its quotes.
    pub content: Span,
    pub is_write: bool,
    pub is_string: bool,
    /// The names, keys and types that a string is assigned to or passed under.
    pub names: Vec<Span>,
}

/// The sites whose content is one of the `wanted` spans, which are in order.
pub fn sites(language: Language, text: &[u8], wanted: &[Span]) -> Result<Vec<Site>, Problem> {
    let grammar = Grammar::of(language).ok_or(Problem::Expected("a known language"))?;
    let deadline = Deadline::start();
    let tree = tree::parse(grammar, text, deadline)?;
    let query = grammar.query().map_err(|error| Problem::Other(error.to_string()))?;
    let mut found = Sites { text, wanted, grammar, by_start: BTreeMap::new() };

    let mut cursor = QueryCursor::new();
    cursor.set_byte_range(
        wanted.first().map_or(0, |span| span.start)..wanted.last().map_or(0, |span| span.end),
    );
    let mut progress = |_: &_| deadline.progress();
    let options = QueryCursorOptions::new().progress_callback(&mut progress);
    let mut matches = cursor.matches_with_options(query, tree.root_node(), text, options);
    while let Some(matched) = matches.next() {
        let role = |index: u32| query.capture_names()[index as usize];
        for capture in matched.captures() {
            let span = capture.node.byte_range();
            match role(capture.index) {
                "write" => {
                    found.mark(span.clone(), unquoted(text, span), |site| site.is_write = true)
                }
                "string" => {
                    found.mark(span.clone(), unquoted(text, span), |site| site.is_string = true)
                }
                "tag" => {
                    let name = json_name(text, span).unwrap_or_default();
                    found.mark(name.clone(), name, |site| site.is_write = true);
                }
                "value" => {
                    let names =
                        matched.captures().iter().filter(|other| role(other.index) == "name");
                    found.bind(
                        capture.node,
                        names.map(|name| unquoted(text, name.node.byte_range())).collect(),
                    );
                }
                _ => {}
            }
        }
    }
    deadline.check()?;
    Ok(found.by_start.into_values().collect())
}

struct Sites<'a> {
    text: &'a [u8],
    wanted: &'a [Span],
    grammar: &'a Grammar,
    by_start: BTreeMap<usize, Site>,
}

impl Sites<'_> {
    fn first_wanted_from(&self, start: usize) -> Option<&Span> {
        self.wanted.get(self.wanted.partition_point(|span| span.start < start))
    }

    fn mark(&mut self, span: Span, content: Span, set: impl FnOnce(&mut Site)) {
        if self.first_wanted_from(content.start) == Some(&content) {
            let start = content.start;
            let new = Site { span, content, is_write: false, is_string: false, names: Vec::new() };
            set(self.by_start.entry(start).or_insert(new));
        }
    }

    fn bind(&mut self, value: Node, names: Vec<Span>) {
        let mut nodes = vec![value];
        while let Some(node) = nodes.pop() {
            let span = node.byte_range();
            if self.first_wanted_from(span.start).is_none_or(|wanted| wanted.end > span.end) {
                continue;
            }
            if self.grammar.wrappers.contains(&node.kind()) {
                nodes.extend(node.named_children(&mut node.walk()));
            } else {
                self.mark(span.clone(), unquoted(self.text, span), |site| {
                    site.names.extend_from_slice(&names)
                });
            }
        }
    }
}

/// Without a string's quotes, and a prefix such as Python's `rb`. Any other span stays as it is.
pub fn unquoted(text: &[u8], span: Span) -> Span {
    let spelled = &text[span.clone()];
    let prefix = spelled.iter().take(2).take_while(|byte| byte.is_ascii_alphabetic()).count();
    let quotes = match spelled[prefix..] {
        [a @ (b'"' | b'\''), b, c, _, _, _, ..] if a == b && b == c => 3,
        [first @ (b'"' | b'\'' | b'`'), .., last] if first == last => 1,
        _ => return span,
    };
    span.start + prefix + quotes..span.end - quotes
}

/// The name in a Go struct tag such as `yaml:"a" json:"b,omitempty"`.
fn json_name(text: &[u8], tag: Span) -> Option<Span> {
    let spelled = &text[tag.clone()];
    let key = spelled.find_iter("json:").find(|at| *at == 1 || spelled[..*at].ends_with(b" "))?;
    let value = key + "json:".len();
    let start = value + spelled[value..].find_not_byteset(r#"\""#)?;
    Some(tag.start + start..tag.start + start + spelled[start..].find_byteset(r#",\""#)?)
}

#[cfg(test)]
mod tests {
    use super::{json_name, unquoted};

    #[test]
    fn quotes_and_prefixes_are_not_content() {
        for (spelled, content) in [
            ("'a'", "a"),
            (r#"rb"""a""""#, "a"),
            ("`a`", "a"),
            ("\"\"", ""),
            ("ab", "ab"),
            ("'a", "'a"),
        ] {
            assert_eq!(&spelled[unquoted(spelled.as_bytes(), 0..spelled.len())], content);
        }
    }

    #[test]
    fn only_the_json_key_of_a_tag_gives_a_name() {
        for (tag, name) in [
            (r#"`bson:"a" json:"b,omitempty"`"#, Some("b")),
            (r#""json:\"a\"""#, Some("a")),
            (r#"`geojson:"a"`"#, None),
        ] {
            assert_eq!(json_name(tag.as_bytes(), 0..tag.len()).map(|span| &tag[span]), name);
        }
    }
}
