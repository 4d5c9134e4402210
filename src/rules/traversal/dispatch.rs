//! Picks the reader for a chunk's syntax, if the chunk needs reading at all.

use super::file::File;
use super::passages::Unit;
use super::text::{TextReader, TextStyle};
use super::{Sink, Visitor, markdown, yaml};
use crate::input::{Chunk, FileKind, Syntax};
use crate::syntax::{json, toml, with_stray_bytes_replaced};

/// The spans of what it finds are in the chunk's text.
pub fn traverse(visitor: &impl Visitor, kind: FileKind, chunk: &Chunk) -> Sink {
    let (text, part) = chunk.in_context();
    let start = part.start;
    let mut file = File { visitor, text, sink: Sink::default() };
    match kind.syntax {
        Syntax::Json if kind.is_log() => file.json_lines(part),
        Syntax::Text if kind.is_documentation() => markdown::read_other_markup(&mut file, part),
        Syntax::Text => {
            let unit = if kind.is_log() { Unit::Line } else { Unit::Paragraph };
            file.text(&mut TextReader::of_file(text, TextStyle::of(kind), unit), part);
        }
        // Source code holds no documents, and `rules::code` checks it.
        Syntax::Code(_) => {}
        Syntax::Yaml => yaml::read_stream(&mut file, part),
        Syntax::Markdown => markdown::read_page(&mut file, part),
        syntax if !file.needs_parsing(syntax, part.clone()) => {}
        Syntax::Json => file.document(json::parse(text)),
        Syntax::Toml => file.document(toml::parse(&with_stray_bytes_replaced(text))),
    }
    let mut sink = file.sink;
    let violations = sink
        .violations
        .iter_mut()
        .chain(&mut sink.examples)
        .chain(&mut sink.pasted)
        .map(|found| &mut found.span);
    let unparsed =
        sink.unparsed.iter_mut().flat_map(|text| [&mut text.extent, &mut text.error.span]);
    violations.chain(unparsed).for_each(|span| *span = span.start - start..span.end - start);
    sink
}
