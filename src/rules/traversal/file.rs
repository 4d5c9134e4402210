//! What the readers of all syntaxes share: a chunk's text, and the search for its parts to read.

use bstr::ByteSlice;
use memchr::{memchr, memchr_iter};

use super::document::{Embedding, walk};
use super::text::TextReader;
use super::{Sink, Unparsed, Visitor, json_lines};
use crate::input::{Syntax, is_compressed, records};
use crate::location::Span;
use crate::syntax::escape::Escapes;
use crate::syntax::{Document, Problem, SyntaxError};

pub fn escapes_of(syntax: Syntax) -> Escapes {
    match syntax {
        Syntax::Json | Syntax::Text | Syntax::Code(_) => Escapes::Json,
        Syntax::Toml | Syntax::Yaml => Escapes::Toml,
        Syntax::Markdown => Escapes::Markdown,
    }
}

/// A chunk with its surroundings, and what was found in it so far.
pub(super) struct File<'a, V> {
    pub visitor: &'a V,
    pub text: &'a [u8],
    pub sink: Sink,
}

impl<V: Visitor> File<'_, V> {
    pub fn has_word(&self, text: &[u8]) -> bool {
        self.visitor.next_word(text, 0).is_some()
    }

    pub fn has_word_however_escaped(&self, syntax: Syntax, part: Span) -> bool {
        // The search itself knows the escapes of JSON.
        let escapes = Some(escapes_of(syntax)).filter(|escapes| *escapes != Escapes::Json);
        let text = &self.text[part];
        let unescaped = || escapes.and_then(|escapes| escapes.undo(text));
        self.has_word(text) || unescaped().is_some_and(|text| self.has_word(&text))
    }

    pub fn needs_parsing(&self, syntax: Syntax, part: Span) -> bool {
        self.visitor.needs_every_file()
            || self.has_word_however_escaped(syntax, part.clone())
            || memchr(0, &self.text[part]).is_some()
    }

    pub fn document(&mut self, parsed: Result<Document, SyntaxError>) {
        let embedding = Embedding::in_file(self.text, 0);
        let walked = parsed.and_then(|document| walk(self.visitor, &document, embedding));
        self.sink.add(0..self.text.len(), walked);
    }

    pub fn json_lines(&mut self, part: Span) {
        let mut records = self.records_with_words(part.clone());
        records.extend(self.records_with_nuls(part));
        records.sort_by_key(|record| record.start);
        records.dedup();
        for record in records {
            json_lines::read_record(self.visitor, self.text, record, &mut self.sink);
        }
    }

    pub fn text(&mut self, reader: &mut TextReader, part: Span) {
        for record in self.records_with_words(part.clone()) {
            let mut found = reader.read(self.visitor, record.clone());
            // A list may reach into another chunk, which reports its own items.
            found.iter_mut().for_each(|all| all.retain(|found| part.contains(&found.span.start)));
            self.sink.add(record, found);
        }
        if memchr(0, &self.text[part.clone()]).is_some() {
            self.report_appended_stream(part.clone());
            self.report_words_split_by_nuls(part);
        }
    }

    /// `gzip -c more >> run.log` leaves a stream at the start of a line, where no word shows.
    fn report_appended_stream(&mut self, part: Span) {
        let line_ends = memchr_iter(b'\n', &self.text[part.clone()]);
        let mut lines =
            [0].into_iter().chain(line_ends.map(|end| end + 1)).map(|at| part.start + at);
        if let Some(start) = lines.find(|start| is_compressed(&self.text[*start..part.end])) {
            let error = SyntaxError { problem: Problem::AppendedStream, span: start..start };
            self.sink.unparsed.push(Unparsed { extent: start..part.end, error });
        }
    }

    pub fn report_words_split_by_nuls(&mut self, part: Span) {
        for extent in self.records_with_nuls(part) {
            if self.has_word(&self.text[extent.clone()].replace("\0", "")) {
                let error =
                    SyntaxError { problem: Problem::NulsInWord, span: extent.start..extent.start };
                self.sink.unparsed.push(Unparsed { extent, error });
            }
        }
    }

    fn records_with_words(&self, part: Span) -> Vec<Span> {
        self.pieces_where(part, records::around, |text, start| self.visitor.next_word(text, start))
    }

    fn records_with_nuls(&self, part: Span) -> Vec<Span> {
        let next_nul = |text: &[u8], start| Some(start + memchr(0, &text[start..])?);
        self.pieces_where(part, records::around, next_nul)
    }

    /// The pieces of a part in which `find` stops. `find` gets the offset to search from, and
    /// `around` gives the piece that holds an offset.
    pub fn pieces_where(
        &self,
        part: Span,
        around: fn(&[u8], usize) -> Span,
        find: impl Fn(&[u8], usize) -> Option<usize>,
    ) -> Vec<Span> {
        let (offset, text) = (part.start, &self.text[part]);
        let piece_from = |start: usize| Some(around(text, find(text, start)?));
        let pieces = std::iter::successors(piece_from(0), |piece| piece_from(piece.end));
        pieces.map(|piece| offset + piece.start..offset + piece.end).collect()
    }
}
