//! Picks the reader for a chunk's syntax, if the chunk needs reading at all.

use bstr::ByteSlice;
use memchr::memchr;

use super::document::{Embedding, walk};
use super::text::{TextReader, Unit};
use super::{Sink, Unparsed, Visitor, json_lines};
use crate::input::{Chunk, FileKind, Syntax, records};
use crate::location::Span;
use crate::syntax::escape::Escapes;
use crate::syntax::text::Dialect;
use crate::syntax::{
    Document, Problem, SyntaxError, json, markdown, toml, with_stray_bytes_replaced, yaml,
};

/// The spans of what it finds are in the chunk's text.
pub fn traverse(visitor: &impl Visitor, kind: FileKind, chunk: &Chunk) -> Sink {
    let (text, part) = chunk.in_context();
    let start = part.start;
    let mut file = File { visitor, text, part, sink: Sink::default() };
    match kind.syntax {
        Syntax::Json if kind.is_log() => file.json_lines(),
        Syntax::Text if kind.is_log() => file.text(Unit::Line, Dialect::Plain),
        Syntax::Text => file.text(Unit::Paragraph, Dialect::Plain),
        // Source code holds no documents. Its check is of another shape.
        Syntax::Code(_) => {}
        Syntax::Yaml => file.yaml(),
        syntax if !file.needs_parsing(syntax) => {}
        Syntax::Json => file.document(json::parse(text)),
        Syntax::Toml => file.document(toml::parse(&with_stray_bytes_replaced(text))),
        Syntax::Markdown => file.markdown(),
    }
    let mut sink = file.sink;
    let violations = sink.violations.iter_mut().map(|found| &mut found.span);
    let unparsed =
        sink.unparsed.iter_mut().flat_map(|text| [&mut text.extent, &mut text.error.span]);
    violations.chain(unparsed).for_each(|span| *span = span.start - start..span.end - start);
    sink
}

pub fn escapes_of(syntax: Syntax) -> Escapes {
    match syntax {
        Syntax::Json | Syntax::Text | Syntax::Code(_) => Escapes::Json,
        Syntax::Toml | Syntax::Yaml => Escapes::Toml,
        Syntax::Markdown => Escapes::Markdown,
    }
}

struct File<'a, V> {
    visitor: &'a V,
    text: &'a [u8],
    /// What is being read: the chunk, or one document of a YAML stream.
    part: Span,
    sink: Sink,
}

impl<V: Visitor> File<'_, V> {
    fn has_word(&self, text: &[u8]) -> bool {
        self.visitor.next_word(text, 0).is_some()
    }

    fn needs_parsing(&self, syntax: Syntax) -> bool {
        // The search itself knows the escapes of JSON.
        let escapes = Some(escapes_of(syntax)).filter(|escapes| *escapes != Escapes::Json);
        let text = &self.text[self.part.clone()];
        self.visitor.needs_every_file()
            || self.has_word(text)
            || memchr(0, text).is_some()
            || escapes
                .and_then(|escapes| escapes.undo(text))
                .is_some_and(|text| self.has_word(&text))
    }

    fn document(&mut self, parsed: Result<Document, SyntaxError>) {
        let embedding = Embedding::in_file(self.text, self.part.start);
        let walked = parsed.and_then(|document| walk(self.visitor, &document, embedding));
        self.sink.add(self.part.clone(), walked);
    }

    fn json_lines(&mut self) {
        let mut records = self.records_with_words();
        records.extend(self.records_with_nuls());
        records.sort_by_key(|record| record.start);
        records.dedup();
        for record in records {
            json_lines::read_record(self.visitor, self.text, record, &mut self.sink);
        }
    }

    fn text(&mut self, unit: Unit, dialect: Dialect) {
        let mut reader = TextReader::of_file(self.text, unit, dialect);
        // A list of YAML has no commas to hold its lines together as one record.
        let records = match dialect {
            Dialect::Plain => self.records_with_words(),
            Dialect::BrokenYaml => vec![self.part.clone()],
        };
        for record in records {
            self.sink.add(record.clone(), reader.read(self.visitor, record));
        }
        for extent in self.records_with_nuls() {
            if self.has_word(&self.text[extent.clone()].replace("\0", "")) {
                let error =
                    SyntaxError { problem: Problem::NulsInWord, span: extent.start..extent.start };
                self.sink.unparsed.push(Unparsed { extent, error });
            }
        }
    }

    fn yaml(&mut self) {
        let text = self.text;
        let from = |start: usize| (start < text.len()).then(|| yaml::document_around(text, start));
        for part in std::iter::successors(from(0), |part| from(part.end)) {
            self.part = part.clone();
            if !self.needs_parsing(Syntax::Yaml) {
                continue;
            }
            match yaml::parse(&with_stray_bytes_replaced(&text[part])) {
                Ok(document) => self.document(Ok(document)),
                // Templates are often no YAML until they are filled in.
                Err(_) => self.text(Unit::Paragraph, Dialect::BrokenYaml),
            }
        }
    }

    fn markdown(&mut self) {
        let page = markdown::parse(&with_stray_bytes_replaced(self.text), 2);
        self.text(Unit::Paragraph, Dialect::Plain);
        let Sink { violations, examples, .. } = &mut self.sink;
        violations.retain(|found| !page.is_inline_code(found.span.start));
        examples.extend(violations.extract_if(.., |found| page.is_code_block(found.span.start)));

        let embedding = Embedding { reads_strings: false, ..Embedding::in_file(self.text, 0) };
        self.sink.add(self.part.clone(), walk(self.visitor, &page.tables, embedding));
    }

    fn records_with_words(&self) -> Vec<Span> {
        self.records_where(|text, start| self.visitor.next_word(text, start))
    }

    /// A NUL could break up a word.
    fn records_with_nuls(&self) -> Vec<Span> {
        self.records_where(|text, start| Some(start + memchr(0, &text[start..])?))
    }

    /// Each record of the chunk in which `find` stops, given the offset to search from.
    fn records_where(&self, find: impl Fn(&[u8], usize) -> Option<usize>) -> Vec<Span> {
        let (text, offset) = (&self.text[self.part.clone()], self.part.start);
        let record_from = |start: usize| Some(records::around(text, find(text, start)?));
        let records = std::iter::successors(record_from(0), |record| record_from(record.end));
        records.map(|record| offset + record.start..offset + record.end).collect()
    }
}
