//! Reads the documents of a YAML stream that could hold a word.

use bstr::ByteSlice;

use super::document::{Embedding, walk};
use super::file::File;
use super::passages::{Passages, Unit};
use super::text::{TextReader, TextStyle};
use super::{Unparsed, Visitor, version_1};
use crate::finding::Violation;
use crate::input::{Syntax, documents};
use crate::location::Span;
use crate::syntax::text::{Dialect, Documents};
use crate::syntax::yaml::{self, Gap};
use crate::syntax::{MAX_DEPTH, SyntaxError, with_stray_bytes_replaced};

pub(super) fn read_stream<V: Visitor>(file: &mut File<V>, stream: Span) {
    let (visitor, text) = (file.visitor, file.text);
    let mut reader = YamlReader::new(text);
    for part in documents_to_parse(file, stream) {
        let (mut found, is_plain) = reader.read(file, part.clone());
        if !found.is_empty() && !is_plain {
            version_1::was_plain_yaml(&mut found, visitor, (text, part), &mut reader.paragraphs);
        }
        file.sink.violations.append(&mut found);
    }
}

/// The front matter of a Markdown page.
pub(super) fn read_front_matter<V: Visitor>(file: &mut File<V>, part: Span) {
    if needs_parsing(file, part.clone()) {
        let mut reader = YamlReader::new(file.text);
        let (mut found, _) = reader.read(file, part.clone());
        version_1::was_text(&mut found, file.text, part, &mut reader.paragraphs);
        file.sink.violations.append(&mut found);
    }
}

fn documents_to_parse<V: Visitor>(file: &File<V>, stream: Span) -> Vec<Span> {
    let visitor = file.visitor;
    let next_word = |text: &[u8], start| match visitor.needs_every_file() {
        true => (start < text.len()).then_some(start),
        false => visitor.next_word(text, start),
    };
    // A NUL, an escape or a tag can each hide a word from the search.
    let next_disguise =
        |text: &[u8], start| Some(start + memchr::memchr3(0, b'\\', b'!', &text[start..])?);
    let mut parts = file.pieces_where(stream.clone(), documents::around, next_disguise);
    parts.retain(|part| needs_parsing(file, part.clone()));
    parts.extend(file.pieces_where(stream, documents::around, next_word));
    parts.sort_by_key(|part| part.start);
    parts.dedup();
    parts
}

fn needs_parsing<V: Visitor>(file: &File<V>, part: Span) -> bool {
    let text = &file.text[part.clone()];
    let is_tag = |at: usize| text[..at].ends_with(b"!") || text[..at].ends_with(b"2002:");
    file.needs_parsing(Syntax::Yaml, part) || text.find_iter("binary").any(is_tag)
}

struct YamlReader<'a> {
    /// Reads the gaps, which are the parts that do not parse.
    gap_reader: TextReader<'a>,
    paragraphs: Passages<'a>,
}

impl<'a> YamlReader<'a> {
    fn new(text: &'a [u8]) -> Self {
        let style = TextStyle { dialect: Dialect::Yaml, ..TextStyle::PLAIN };
        Self {
            gap_reader: TextReader::of_file(text, style, Unit::Paragraph),
            paragraphs: Passages::new(text, Unit::Paragraph),
        }
    }

    /// Gives the violations of one document, and whether it is valid and has no alias or tag.
    fn read<V: Visitor>(&mut self, file: &mut File<V>, part: Span) -> (Vec<Violation>, bool) {
        let text = &file.text[part.clone()];
        let yaml::Reading { document, is_valid, gaps } =
            yaml::read(&with_stray_bytes_replaced(text));
        let walked = walk(file.visitor, &document, Embedding::in_file(file.text, part.start));
        let past_limit = document.check_alias_limit().map_err(|error| error.shifted(part.start));
        let error = walked.as_ref().err().cloned().or(past_limit.err());
        file.sink.unparsed.extend(error.map(|error| Unparsed { extent: part.clone(), error }));

        let mut found = walked.unwrap_or_default();
        // An alias in a gap could put any word of the document under any key.
        if let Some(gap) = gaps.iter().find(|gap| gap.has_alias) {
            let error = SyntaxError { problem: gap.problem.clone(), span: gap.span.clone() }
                .shifted(part.start);
            file.sink.unparsed.push(Unparsed { extent: part.clone(), error });
        }
        for gap in gaps {
            found.append(&mut self.read_gap(file, gap, part.start));
        }
        if !is_valid {
            file.report_words_split_by_nuls(part);
        }
        (found, is_valid && !document.has_indirect_values() && !text.contains(&b'!'))
    }

    /// Reads a gap as text. If that explains none of its words, the gap could hide a violation.
    fn read_gap<V: Visitor>(
        &mut self,
        file: &mut File<V>,
        gap: Gap,
        offset: usize,
    ) -> Vec<Violation> {
        let span = offset + gap.span.start..offset + gap.span.end;
        let mut found = self.gap_reader.read(file.visitor, span.clone()).unwrap_or_default();
        // The key just before the gap was checked as a part of the document.
        found.retain(|found| span.contains(&found.span.start));
        if !found.is_empty() || gap.has_alias {
            return found;
        }
        // The JSON documents in the gap were parsed, so only the text between them is in doubt.
        let documents = Documents::new(file.text, span.clone(), MAX_DEPTH);
        let documents = Vec::from_iter(documents.map(|(span, _)| span));
        let starts = [span.start].into_iter().chain(documents.iter().map(|span| span.end));
        let ends = documents.iter().map(|span| span.start).chain([span.end]);
        for (start, end) in starts.zip(ends) {
            if file.has_word_however_escaped(Syntax::Yaml, start..end) {
                let error = SyntaxError { problem: gap.problem.clone(), span: start..start };
                file.sink.unparsed.push(Unparsed { extent: start..end, error });
            }
        }
        Vec::new()
    }
}
