//! Reads one record of a JSON Lines file. A line that was cut off hides no other line.

use std::collections::HashSet;

use super::document::{Embedding, walk};
use super::{Sink, Visitor};
use crate::input::records::is_blank;
use crate::location::Span;
use crate::syntax::{Document, MAX_DEPTH, SyntaxError, json};

/// A crash can leave a run of NULs in a log. It takes four to count, as UTF-32 has three in a row.
const PADDING: &[u8] = &[0; 4];

pub fn read_record(visitor: &impl Visitor, text: &[u8], record: Span, sink: &mut Sink) {
    let mut read = |part: Span, parsed: Result<Document, SyntaxError>| {
        let parsed = parsed.map_err(|error| error.shifted(part.start));
        let embedding = Embedding::in_file(text, part.start);
        sink.add(part, parsed.and_then(|document| walk(visitor, &document, embedding)));
    };
    match json::parse(&text[record.clone()]) {
        Ok(document) => read(record, Ok(document)),
        Err(_) => {
            for part in split_torn(&text[..record.end], record.start) {
                read(part.clone(), json::parse(&text[part]));
            }
        }
    }
}

/// Divides text that does not parse into the values that do, and the torn parts between them.
fn split_torn(text: &[u8], mut start: usize) -> Vec<Span> {
    let mut parts: Vec<Span> = Vec::new();
    let mut last_is_torn = false;
    // Where brackets are known never to close. Trying each again would take quadratic time.
    let mut unclosed = HashSet::new();
    while let Some(blanks) = text[start..].iter().position(|byte| !is_blank(*byte)) {
        start += blanks;
        let mut value_end = None;
        if matches!(text[start], b'{' | b'[') && !unclosed.contains(&start) {
            match json::parse_first(&text[start..], MAX_DEPTH) {
                Ok((_, length)) => value_end = Some(start + length),
                Err(open) => unclosed.extend(open.into_iter().map(|offset| start + offset)),
            }
        }
        let end = line_end(text, value_end.unwrap_or(start));
        let is_indented = start > 0 && matches!(text[start - 1], b' ' | b'\t');
        let continues = value_end.is_none() && (is_indented || matches!(text[start], b'}' | b']'));
        match parts.last_mut() {
            Some(torn) if last_is_torn && continues => torn.end = end,
            _ => parts.push(start..end),
        }
        (start, last_is_torn) = (end, value_end.is_none());
    }
    parts
}

/// A line also ends at the record separator of RFC 7464, and at the NULs that a crash leaves.
fn line_end(text: &[u8], from: usize) -> usize {
    let mut stops = memchr::memchr3_iter(b'\n', 0x1e, 0, &text[from..]).map(|at| from + at);
    stops.find(|at| text[*at] != 0 || text[*at..].starts_with(PADDING)).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::split_torn;

    #[test]
    fn whole_values_are_set_apart_from_torn_text() {
        for (text, expected) in [
            ("{\"torn\": [\n{\"a\": 1}\n", &["{\"torn\": [", "{\"a\": 1}"][..]),
            ("{\"cut\0\0\0\0{\"a\": 1}", &["{\"cut", "{\"a\": 1}"]),
            ("\x1e{\"cut\x1e{}", &["{\"cut", "{}"]),
            (
                "{\n \"a\": {\n  \"b\": 1,\n{\n \"c\": 1\n}\n",
                &["{\n \"a\": {\n  \"b\": 1,", "{\n \"c\": 1\n}"],
            ),
        ] {
            let parts: Vec<_> =
                split_torn(text.as_bytes(), 0).into_iter().map(|part| &text[part]).collect();
            assert_eq!(parts, expected);
        }
    }
}
