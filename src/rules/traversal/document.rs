//! Walks one document, and enters only the values that hold a word.

use super::cursor::{Cursor, Step};
use super::{Sink, Visitor};
use crate::location::Span;
use crate::rules::Match;
use crate::syntax::embedded::fragments;
use crate::syntax::escape::RawOffsets;
use crate::syntax::{Document, Kind, MAX_DEPTH, Problem, SyntaxError, Value};

const IN_STRING: &str = " (in JSON held in a string)";

/// How a document lies in its file.
#[derive(Clone, Copy)]
pub struct Nesting {
    depth_left: usize,
}

impl Nesting {
    pub const FILE: Self = Self { depth_left: MAX_DEPTH };
}

/// Fails only where documents in strings nest past the limit.
pub fn walk<V: Visitor>(
    visitor: &V,
    document: &Document,
    nesting: Nesting,
) -> Result<Vec<Match>, SyntaxError> {
    let mut walk = Walk {
        visitor,
        text: document.text(),
        nesting,
        next_word: visitor.next_word(document.text(), 0),
        cursor: Cursor::default(),
        state: V::State::default(),
        sink: Sink::default(),
    };
    for root in document.roots() {
        if nesting.depth_left == MAX_DEPTH {
            visitor.file_root(root, &walk.cursor, &mut walk.state, &mut walk.sink);
        }
        if walk.has_word(root.extent()) {
            walk.visit(root)?;
        }
    }
    Ok(walk.sink.matches)
}

struct Walk<'a, V: Visitor> {
    visitor: &'a V,
    text: &'a [u8],
    nesting: Nesting,
    next_word: Option<usize>,
    cursor: Cursor<'a>,
    state: V::State,
    sink: Sink,
}

impl<'a, V: Visitor> Walk<'a, V> {
    /// Spans must come in the order of their starts, so that the text is searched once.
    fn has_word(&mut self, span: Span) -> bool {
        if self.next_word.is_some_and(|word| word < span.start) {
            self.next_word = self.visitor.next_word(self.text, span.start);
        }
        self.next_word.is_some_and(|word| word < span.end)
    }

    fn visit(&mut self, value: Value<'a>) -> Result<(), SyntaxError> {
        match value.kind() {
            Kind::Object => {
                self.visitor.object(value, &self.cursor, &mut self.state, &mut self.sink);
                let mut members = value.members().enumerate();
                members.try_for_each(|(index, (key, child))| {
                    self.visit_child(value, index, Some(key), child)
                })
            }
            Kind::Array => {
                let mut items = value.items().enumerate();
                items.try_for_each(|(index, item)| self.visit_child(value, index, None, item))
            }
            Kind::String => self.visit_string(value),
            _ => Ok(()),
        }
    }

    #[inline]
    fn visit_child(
        &mut self,
        container: Value<'a>,
        index: usize,
        key: Option<Value<'a>>,
        child: Value<'a>,
    ) -> Result<(), SyntaxError> {
        let key_with_word = key.filter(|key| self.has_word(key.extent()));
        let child_has_word = self.has_word(child.extent());
        if key_with_word.is_none() && !child_has_word {
            return Ok(());
        }
        self.cursor.steps.push(Step { container, key: key.and_then(Value::text), index });
        if let Some(key) = key_with_word {
            self.visitor.member(key, child, &self.cursor, &mut self.state, &mut self.sink);
        }
        if child_has_word {
            self.visit(child)?;
        }
        self.cursor.steps.pop();
        Ok(())
    }

    fn visit_string(&mut self, string: Value<'a>) -> Result<(), SyntaxError> {
        let text = string.text().unwrap_or_default();
        self.visitor.string(string, &text, &self.cursor, &mut self.state, &mut self.sink);
        // Brackets alone, as in ASCII art, hold nothing and should not count as nesting.
        if !text.contains(&b'"') {
            return Ok(());
        }
        let at_string = |error| SyntaxError { span: string.span(), ..error };
        // Being in a string counts as a level, or strings in strings would have no limit.
        let too_deep = || SyntaxError { problem: Problem::TooDeep, span: string.span() };
        let depth = self.cursor.steps.len().max(1);
        let depth_left = self.nesting.depth_left.checked_sub(depth).ok_or_else(too_deep)?;
        let mut inside = Vec::new();
        for fragment in fragments(&text, depth_left) {
            let (offset, document) = fragment.map_err(at_string)?;
            let matches =
                walk(self.visitor, &document, Nesting { depth_left }).map_err(at_string)?;
            inside.extend(matches.into_iter().map(|found| found.shifted(offset)));
        }
        self.report_from_string(string, inside);
        Ok(())
    }

    /// Moves matches from a string's content to where the file spells them.
    fn report_from_string(&mut self, string: Value<'a>, mut inside: Vec<Match>) {
        inside.sort_by_key(|found| found.span.start);
        let mut offsets = RawOffsets::new(string.raw());
        for mut found in inside {
            let Span { start, end } = found.span;
            found.span = string.span();
            if string.is_verbatim() {
                let opening_quote = found.span.start;
                let start = opening_quote + offsets.advance_to(start);
                found.span = start..opening_quote + offsets.clone().advance_to(end);
            }
            if !found.message.ends_with(IN_STRING) {
                found.message = format!("{}{IN_STRING}", found.message).into();
            }
            self.sink.report(&self.cursor, &[], found);
        }
    }
}
