//! Source code: where keys are written, and which names its strings stand under.

mod grammars;
mod tree;

use std::collections::BTreeMap;

use bstr::ByteSlice;
use tree_sitter::{Node, Query, QueryCapture, QueryCursor, QueryCursorOptions, StreamingIterator};

use self::grammars::Grammar;
pub use self::grammars::Section;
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

/// The sites whose content is one of the `wanted` spans. Those are in order, each with what it
/// could be.
pub fn sites(
    language: Language,
    text: &[u8],
    wanted: &[(Span, Section)],
) -> Result<Vec<Site>, Problem> {
    let grammar = Grammar::of(language).ok_or(Problem::Expected("a known language"))?;
    let deadline = Deadline::start();
    let tree = tree::parse(grammar, text, deadline)?;
    let mut found = Sites { text, wanted, grammar, by_start: BTreeMap::new() };
    for section in [Section::Writes, Section::Strings] {
        let spans = wanted.iter().filter(|(_, own)| *own == section).map(|(span, _)| span.clone());
        let Some(extent) = spans.reduce(|first, later| first.start..later.end) else { continue };
        let query = grammar.query(section).map_err(|error| Problem::Other(error.to_string()))?;
        let mut cursor = QueryCursor::new();
        let mut progress = |_: &_| deadline.progress();
        let options = QueryCursorOptions::new().progress_callback(&mut progress);
        let matches = cursor.set_byte_range(extent).matches_with_options(
            query,
            tree.root_node(),
            text,
            options,
        );
        matches.for_each(|matched| found.take(query, matched.captures()));
    }
    deadline.check()?;
    Ok(found.by_start.into_values().collect())
}

struct Sites<'a> {
    text: &'a [u8],
    wanted: &'a [(Span, Section)],
    grammar: &'a Grammar,
    by_start: BTreeMap<usize, Site>,
}

impl Sites<'_> {
    fn take(&mut self, query: &Query, captures: &[QueryCapture]) {
        let text = self.text;
        let role = |capture: &QueryCapture| query.capture_names()[capture.index as usize];
        for capture in captures {
            let span = capture.node.byte_range();
            match role(capture) {
                "write" => {
                    self.mark(span.clone(), unquoted(text, span), |site| site.is_write = true)
                }
                "string" => {
                    self.mark(span.clone(), unquoted(text, span), |site| site.is_string = true)
                }
                "target" => {
                    if let Some(key) = key_of(capture.node, text) {
                        self.mark(key.clone(), unquoted(text, key), |site| site.is_write = true);
                    }
                }
                "tag" => {
                    let name = json_name(text, span).unwrap_or_default();
                    self.mark(name.clone(), name, |site| site.is_write = true);
                }
                "value" => {
                    let names = captures.iter().filter(|other| role(other) == "name");
                    self.bind(
                        capture.node,
                        names.map(|name| unquoted(text, name.node.byte_range())).collect(),
                    );
                }
                _ => {}
            }
        }
    }

    fn first_wanted_from(&self, start: usize) -> Option<&Span> {
        Some(&self.wanted.get(self.wanted.partition_point(|(span, _)| span.start < start))?.0)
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

/// The key in a target that ends with `.key` or `["key"]`. Every language spells these alike, and
/// a query that told them apart would take several times as long to compile.
fn key_of(target: Node, text: &[u8]) -> Option<Span> {
    let children: Vec<_> =
        target.children(&mut target.walk()).map(|child| child.byte_range()).collect();
    let is = |span: &Span, sign: &[u8]| text[span.clone()] == *sign;
    match &children[..] {
        [.., dot, key] if is(dot, b".") => Some(key.clone()),
        [_, open, key, _] if is(open, b"[") && unquoted(text, key.clone()) != *key => {
            Some(key.clone())
        }
        _ => None,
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
