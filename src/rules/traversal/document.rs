//! Walks one document, and enters only the values that hold a word.

use bstr::ByteSlice;

use super::cursor::{Cursor, Fragment, Step};
use super::strings::relocate;
use super::text::TextReader;
use super::{Checker, Sink, Visit, Visitor, WordSearch};
use crate::finding::Violation;
use crate::syntax::{Document, Kind, MAX_DEPTH, Problem, SyntaxError, Value};

/// How a document lies in the text around it.
pub struct Embedding<'a> {
    pub source: &'a [u8],
    /// Where in the source the document's spans count from.
    pub offset: usize,
    pub depth_left: usize,
    /// It is the file's own content, and was not found in text.
    pub is_file: bool,
    /// False where the same text is also read as a whole.
    pub reads_strings: bool,
    /// The key that the text shows it to stand under.
    pub outer_key: Option<Vec<u8>>,
    pub fragment: Option<Fragment>,
    pub is_cut_out: bool,
}

impl<'a> Embedding<'a> {
    pub fn in_file(source: &'a [u8], offset: usize) -> Self {
        Self {
            source,
            offset,
            depth_left: MAX_DEPTH,
            is_file: true,
            reads_strings: true,
            outer_key: None,
            fragment: None,
            is_cut_out: false,
        }
    }
}

/// Gives spans in the source. Fails only where documents in strings nest past the limit.
pub fn walk<'a, V: Visitor>(
    visitor: &'a V,
    document: &'a Document,
    mut embedding: Embedding<'a>,
) -> Result<Vec<Violation>, SyntaxError> {
    let offset = embedding.offset;
    let mut walk = DocumentWalk {
        visitor,
        words: WordSearch::new(visitor, document.text(), 0),
        cursor: Cursor::new(embedding.outer_key.take(), embedding.fragment, embedding.is_cut_out),
        embedding,
        checkers: visitor.checkers(),
        sink: Sink::default(),
    };
    for root in document.roots() {
        if walk.embedding.is_file {
            walk.show(Visit::FileRoot(root));
        }
        if walk.words.is_in(root.extent()) {
            walk.visit(root).map_err(|error| error.shifted(offset))?;
        }
    }
    Ok(walk.sink.violations.into_iter().map(|found| found.shifted(offset)).collect())
}

struct DocumentWalk<'a, V: Visitor> {
    visitor: &'a V,
    words: WordSearch<'a, V>,
    embedding: Embedding<'a>,
    cursor: Cursor<'a>,
    checkers: Vec<Box<dyn Checker + 'a>>,
    sink: Sink,
}

impl<'a, V: Visitor> DocumentWalk<'a, V> {
    fn show(&mut self, visit: Visit<'a, '_>) {
        for checker in &mut self.checkers {
            checker.visit(visit, &self.cursor, &mut self.sink);
        }
    }

    fn visit(&mut self, value: Value<'a>) -> Result<(), SyntaxError> {
        match value.kind() {
            Kind::Object => {
                self.show(Visit::Object(value));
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
        let key_with_word = key.filter(|key| self.words.is_in(key.extent()));
        let child_has_word = self.words.is_in(child.extent());
        if key_with_word.is_none() && !child_has_word {
            return Ok(());
        }
        self.cursor.steps.push(Step { container, key: key.and_then(Value::text), index });
        if let Some(key) = key_with_word {
            self.show(Visit::Member { key, value: child });
        }
        if child_has_word {
            self.visit(child)?;
        }
        self.cursor.steps.pop();
        Ok(())
    }

    fn visit_string(&mut self, string: Value<'a>) -> Result<(), SyntaxError> {
        let text = string.text().unwrap_or_default();
        self.show(Visit::String { string, text: &text });
        // With no key, and no string that could be a token, there is nothing to find.
        if !self.embedding.reads_strings || text.find_byteset(":\"").is_none() {
            return Ok(());
        }
        let at_string = |error| SyntaxError { span: string.span(), ..error };
        // Being in a string counts as a level, or strings in strings would have no limit.
        let too_deep = || SyntaxError { problem: Problem::TooDeep, span: string.span() };
        let depth = self.cursor.steps.len().max(1);
        let depth_left = self.embedding.depth_left.checked_sub(depth).ok_or_else(too_deep)?;
        let mut reader = TextReader::of_string(&text, self.source_above(string), depth_left);
        let mut inside = reader.read(self.visitor, 0..text.len()).map_err(at_string)?;

        inside.sort_by_key(|found| found.span.start);
        let spelled =
            self.embedding.source[self.embedding.offset..].get(string.span()).unwrap_or_default();
        relocate(string, &text, spelled, &mut inside);
        for mut found in inside {
            found.is_in_string = true;
            self.sink.report(&self.cursor, &[], found);
        }
        Ok(())
    }

    /// Up to the string, or up to the object that a logger wrapped it in.
    fn source_above(&self, string: Value<'a>) -> &'a [u8] {
        let wrapper = self.cursor.container().filter(|container| container.kind() == Kind::Object);
        let end = self.embedding.offset + wrapper.unwrap_or(string).span().start;
        self.embedding.source.get(..end).unwrap_or_default()
    }
}
