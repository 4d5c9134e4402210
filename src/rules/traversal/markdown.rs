//! Reads documentation, and tells the examples in it from pasted output.

use std::cell::LazyCell;

use memchr::memchr;

use super::document::{Embedding, walk};
use super::file::File;
use super::passages::{Unit, line_around};
use super::text::{Mentions, TextReader, TextStyle};
use super::{Sink, Visitor, yaml};
use crate::finding::Violation;
use crate::input::Syntax;
use crate::input::blocks::{front_matter, parts_around};
use crate::location::Span;
use crate::syntax::markdown::{self, is_in_any};
use crate::syntax::text::Documents;
use crate::syntax::{MAX_DEPTH, ROW_KEYS, with_stray_bytes_replaced};

/// A longer JSON document is output that was pasted into the page.
const LONGEST_EXAMPLE: usize = 2 << 10;
/// A reason table has a token column and at least one more.
const FEWEST_COLUMNS: usize = 2;

pub(super) fn read_page<V: Visitor>(file: &mut File<V>, chunk: Span) {
    let text = file.text;
    let front_matter = (chunk.start == 0).then(|| front_matter(&text[..chunk.end])).flatten();
    let body = front_matter.as_ref().map_or(chunk.start, |part| part.end)..chunk.end;
    let Prose { found, pasted } = read_prose(file, body.clone());
    let rows = rows_with_words(file, body.clone());
    let places = rows.iter().chain(found.iter().map(|found| &found.span));
    let mut places = Vec::from_iter(places.map(|span| span.start - body.start));
    places.sort_unstable();
    let mut found = found.into_iter().peekable();
    for part in parts_around(&text[body.clone()], places.into_iter()) {
        let part = body.start + part.start..body.start + part.end;
        let page = markdown::parse(&with_stray_bytes_replaced(&text[part.clone()]), FEWEST_COLUMNS);
        let pasted_in_quotes = LazyCell::new(|| pasted_in_quotes(text, part.clone()));
        while let Some(found) = found.next_if(|found| found.span.start < part.end) {
            let at = found.span.start - part.start;
            if page.is_code_block(at) {
                let is_pasted =
                    is_in_any(&pasted, found.span.start) || is_in_any(&pasted_in_quotes, at);
                add_from_code_block(&mut file.sink, found, is_pasted);
            } else if !page.is_inline_code(at) {
                file.sink.violations.push(found);
            }
        }
        let embedding = Embedding { string_style: None, ..Embedding::in_file(text, part.start) };
        file.sink.add(part.clone(), walk(file.visitor, &page.tables, embedding));
    }
    if let Some(part) = front_matter {
        yaml::read_front_matter(file, part);
    }
}

/// Reads reStructuredText or AsciiDoc. With no parser for them, all of it counts as a code block.
pub(super) fn read_other_markup<V: Visitor>(file: &mut File<V>, part: Span) {
    let Prose { found, pasted } = read_prose(file, part);
    for found in found {
        let is_pasted = is_in_any(&pasted, found.span.start);
        add_from_code_block(&mut file.sink, found, is_pasted);
    }
}

/// The long documents that appear once the `>` of block quotes are blanked. Their spans count from
/// the start of the part.
fn pasted_in_quotes(text: &[u8], part: Span) -> Vec<Span> {
    let mut text = text[part].to_vec();
    for line in text.split_mut(|byte| *byte == b'\n') {
        line.iter_mut().take_while(|byte| b"> \t".contains(byte)).for_each(|byte| *byte = b' ');
    }
    let documents = Documents::new(&text, 0..text.len(), MAX_DEPTH).map(|(span, _)| span);
    documents.filter(|span| span.len() > LONGEST_EXAMPLE).collect()
}

fn add_from_code_block(sink: &mut Sink, found: Violation, is_pasted: bool) {
    if is_pasted {
        sink.pasted.push(found);
    } else {
        sink.examples.push(found);
    }
}

struct Prose {
    /// In the order of their places.
    found: Vec<Violation>,
    /// The documents that are too long to be examples.
    pasted: Vec<Span>,
}

/// The sink must have no violations yet.
fn read_prose<V: Visitor>(file: &mut File<V>, part: Span) -> Prose {
    let style = TextStyle { mentions: Mentions::All, ..TextStyle::PLAIN };
    let mut reader = TextReader::of_file(file.text, style, Unit::Paragraph);
    file.text(&mut reader, part);
    let mut found = std::mem::take(&mut file.sink.violations);
    found.sort_by_key(|found| found.span.start);
    reader.documents.retain(|span| span.len() > LONGEST_EXAMPLE);
    Prose { found, pasted: reader.documents }
}

/// The lines that could be rows of a table with a word. A cell may spell it as `RELAY\_ARMED`.
fn rows_with_words<V: Visitor>(file: &File<V>, part: Span) -> Vec<Span> {
    // A column's heading becomes a key in lower case, however the page writes it.
    if ROW_KEYS.iter().any(|key| file.has_word(key.as_bytes())) {
        let next_bar = |text: &[u8], start| Some(start + memchr(b'|', &text[start..])?);
        return file.pieces_where(part, line_around, next_bar);
    }
    let next_escape = |text: &[u8], start| Some(start + memchr(b'\\', &text[start..])?);
    let next_word = |text: &[u8], start| file.visitor.next_word(text, start);
    let mut lines = file.pieces_where(part.clone(), line_around, next_escape);
    lines.retain(|line| file.has_word_however_escaped(Syntax::Markdown, line.clone()));
    lines.extend(file.pieces_where(part, line_around, next_word));
    lines.retain(|line| file.text[line.clone()].contains(&b'|'));
    lines
}
