//! A stream of YAML documents. Aliases stay as they are written, so nothing can expand.

use bstr::ByteSlice;
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::builder::Builder;
use super::{Document, MAX_DEPTH, Problem, SyntaxError};
use crate::location::Span;

/// What the next value of a container is.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Item,
    Key,
    Value,
}

pub fn parse(text: &str) -> Result<Document<'static>, SyntaxError> {
    // The parser takes a NUL for the end of the stream.
    if let Some(nul) = text.find('\0') {
        return Err(SyntaxError { problem: Problem::Expected("text"), span: nul..nul });
    }
    let mut builder = Builder::default();
    let mut offsets = ByteOffsets::new(text);
    let mut open: Vec<Next> = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, place) = event.map_err(|error| {
            let at = offsets.of(error.marker().index());
            SyntaxError { problem: Problem::Other(error.info().to_owned()), span: at..at }
        })?;
        let start = offsets.of(place.start.index());
        let span = start..offsets.of(place.end.index()).max(start);
        let is_key = open.last() == Some(&Next::Key);
        match event {
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() == MAX_DEPTH => {
                return Err(SyntaxError { problem: Problem::TooDeep, span });
            }
            Event::MappingStart(..) => {
                builder.open_object(span);
                open.push(Next::Key);
                continue;
            }
            Event::SequenceStart(..) => {
                builder.open_array(span);
                open.push(Next::Item);
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                builder.close();
                open.pop();
            }
            Event::Alias(_) => builder.alias(&text[span.clone()], span),
            Event::Scalar(content, ScalarStyle::Plain, _, tag)
                if !is_key && !is_string(tag.as_deref()) =>
            {
                add_plain(&mut builder, &content, span);
            }
            Event::Scalar(content, ..) => builder.string(content.as_bytes(), span),
            _ => continue,
        }
        if let Some(next @ (Next::Key | Next::Value)) = open.last_mut() {
            *next = if *next == Next::Key { Next::Value } else { Next::Key };
        }
    }
    Ok(builder.finish())
}

/// The part of a stream that holds the offset and is one document, with its directives.
/// A line that starts with `---` begins a document whatever surrounds it, so this needs no parse.
pub fn document_around(text: &[u8], at: usize) -> Span {
    let is_marker = |newline: &usize| text.get(newline + 4).is_none_or(u8::is_ascii_whitespace);
    let with_directives = |newline: usize| {
        let lines = text[..=newline].lines_with_terminator().rev();
        newline + 1
            - lines.take_while(|line| line.starts_with(b"%")).map(<[u8]>::len).sum::<usize>()
    };
    let later = text[at..].find_iter("\n---").map(|newline| at + newline).filter(is_marker);
    let end = later.map(with_directives).find(|end| *end > at).unwrap_or(text.len());
    let earlier = text[..end].rfind_iter("\n---").filter(is_marker);
    earlier.map(with_directives).find(|start| *start <= at).unwrap_or(0)..end
}

fn is_string(tag: Option<&Tag>) -> bool {
    tag.is_some_and(|tag| tag.is_yaml_core_schema() && tag.suffix == "str")
}

/// Gives a plain scalar its type by the core schema, so that it equals the same value in JSON.
fn add_plain(builder: &mut Builder, content: &str, span: Span) {
    let in_radix = |prefix, radix| i128::from_str_radix(content.strip_prefix(prefix)?, radix).ok();
    let is_decimal =
        || content.contains(|sign: char| sign.is_ascii_digit()) && content.parse::<f64>().is_ok();
    match content {
        "" | "~" | "null" | "Null" | "NULL" => builder.null(span),
        "true" | "True" | "TRUE" => builder.boolean(true, span),
        "false" | "False" | "FALSE" => builder.boolean(false, span),
        ".inf" | "-.inf" | ".nan" => builder.float(&content.replace('.', ""), span),
        _ if let Some(number) = in_radix("0x", 16).or_else(|| in_radix("0o", 8)) => {
            builder.integer(number, span)
        }
        _ if is_decimal() => builder.float(content, span),
        _ => builder.string(content, span),
    }
}

/// The parser counts characters. Its places come nearly in order, so each is a short way from the
/// last.
struct ByteOffsets<'a> {
    text: &'a str,
    is_ascii: bool,
    characters: usize,
    bytes: usize,
}

impl<'a> ByteOffsets<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, is_ascii: text.is_ascii(), characters: 0, bytes: 0 }
    }

    fn of(&mut self, characters: usize) -> usize {
        if self.is_ascii {
            return characters.min(self.text.len());
        }
        let (before, after) = self.text.split_at(self.bytes);
        for character in after.chars().take(characters.saturating_sub(self.characters)) {
            (self.characters, self.bytes) =
                (self.characters + 1, self.bytes + character.len_utf8());
        }
        for character in before.chars().rev().take(self.characters.saturating_sub(characters)) {
            (self.characters, self.bytes) =
                (self.characters - 1, self.bytes - character.len_utf8());
        }
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::{document_around, parse};
    use crate::syntax::{Digester, Document, json};

    fn digests(document: &Document) -> Vec<u128> {
        document.roots().map(|root| Digester::default().digest(root)).collect()
    }

    #[test]
    fn values_equal_their_json() {
        for (yaml, json) in [
            ("a: [1, 0x10, +1.50, 1e3, -.inf]", r#"{"a": [1, 16, 1.5, 1000, -Infinity]}"#),
            (
                "- ~\n- True\n- '1'\n- !!str 2\n- no\n- inf",
                r#"[null, true, "1", "2", "no", "inf"]"#,
            ),
            ("1: {null: }\n---\nb: |\n  x\r\n  y\n", r#"{"1": {"null": null}} {"b": "x\ny\n"}"#),
        ] {
            assert_eq!(
                digests(&parse(yaml).unwrap()),
                digests(&json::parse(json.as_bytes()).unwrap()),
                "{yaml}"
            );
        }
    }

    #[test]
    fn every_offset_gives_the_same_documents() {
        let documents =
            ["a: 1\n----: 2\n", "--- b\n...\n", "%YAML 1.2\n%TAG ! x\n---\r\nc: 1\n", "---"];
        let (text, mut start) = (documents.concat(), 0);
        for document in documents {
            let span = start..start + document.len();
            span.clone()
                .for_each(|at| assert_eq!(document_around(text.as_bytes(), at), span, "at {at}"));
            start = span.end;
        }
    }

    #[test]
    fn spans_count_bytes() {
        let text = "# é\né: |\n  ü😀\n'ö': \"ß\" # é\nkey: é\n";
        let document = parse(text).unwrap();
        let keys =
            document.roots().flat_map(|root| root.members()).map(|(key, _)| &text[key.span()]);
        assert_eq!(Vec::from_iter(keys), ["é", "'ö'", "key"]);
    }
}
