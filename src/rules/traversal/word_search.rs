//! Says which parts of a text, or which values of a document, hold one of a visitor's words.

use super::Visitor;
use crate::location::Span;
use crate::syntax::{Document, Value};

pub struct WordSearch<'a, V> {
    visitor: &'a V,
    text: &'a [u8],
    next: Option<usize>,
}

impl<'a, V: Visitor> WordSearch<'a, V> {
    pub fn new(visitor: &'a V, text: &'a [u8]) -> Self {
        Self { visitor, text, next: visitor.next_word(text, 0) }
    }

    /// Spans must come in the order of their starts, so that the text is searched once.
    pub fn is_in(&mut self, span: Span) -> bool {
        if self.next.is_some_and(|word| word < span.start) {
            self.next = self.visitor.next_word(self.text, span.start);
        }
        self.next.is_some_and(|word| word < span.end)
    }
}

pub enum ValuesWithWords<'a, V> {
    /// The values are visited in the order of the text, so the search keeps pace with them.
    InOrder(WordSearch<'a, V>),
    /// Aliases lead back to earlier values. For each id, this has the number of scalars before it
    /// that hold a word, stand for a value that does, or hide their content in base64.
    Counted(Vec<u32>),
}

impl<'a, V: Visitor> ValuesWithWords<'a, V> {
    pub fn new(visitor: &'a V, document: &'a Document) -> Self {
        let mut search = WordSearch::new(visitor, document.text());
        if !document.has_indirect_values() {
            return Self::InOrder(search);
        }
        let mut counts = vec![0];
        for value in document.values() {
            let has_word = match value.alias_target() {
                Some(target) => has_any(&counts, target),
                None => value.is_binary() || search.is_in(value.token()),
            };
            counts.push(counts[value.id()] + u32::from(has_word));
        }
        Self::Counted(counts)
    }

    #[inline]
    pub fn has(&mut self, value: Value) -> bool {
        match self {
            Self::InOrder(search) => search.is_in(value.extent()),
            Self::Counted(counts) => has_any(counts, value),
        }
    }
}

fn has_any(counts: &[u32], value: Value) -> bool {
    counts[value.ids().start] < counts[value.ids().end]
}
