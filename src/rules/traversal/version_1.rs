//! Gives a violation the digest that version 1 of the baseline has for it, where that differs.
//!
//! Stored baselines must keep waiving what they waived. docs/baseline.md defines both versions.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::Visitor;
use super::document::{Embedding, place_and_code, walk};
use super::passages::Passages;
use crate::digest::Digest;
use crate::finding::Violation;
use crate::input::file_name;
use crate::location::Span;
use crate::syntax::escape::unescape;
use crate::syntax::text::Documents;
use crate::syntax::{MAX_DEPTH, with_stray_bytes_replaced, yaml};

fn digest(found: &Violation) -> Digest {
    found.version_1_digest().unwrap_or(found.digest())
}

fn set(found: &mut Violation, old: Digest) {
    if old != digest(found) {
        found.details_mut().version_1_digest = Some(old);
    }
}

/// The violation had another record. Its span is in `text`.
pub fn had_record(found: &mut Violation, text: &[u8], record: Digest) {
    let name = unescape(text[found.span.clone()].trim_with(|sign| r#""'\"#.contains(sign)));
    set(found, Violation::digest_of(&found.code.name, &name, record));
}

/// The violation is in a code block of the file at `path`, so its code may now be another. Only
/// `.md` was read as Markdown, and there every such violation was `docs/example`.
pub fn was_in_code_block(found: &mut Violation, path: &[u8]) {
    let name = file_name(path).to_ascii_lowercase();
    let was_markdown = name.split(|byte| b".-".contains(byte)).skip(1).any(|part| part == b"md");
    let old = match was_markdown {
        true => Violation::digest_of("docs/example", b"", digest(found)),
        false => digest(found),
    };
    found.details_mut().version_1_digest = Some(old);
}

/// The part was read as text, where only a JSON document was a record of its own.
pub fn was_text(all: &mut [Violation], text: &[u8], part: Span, paragraphs: &mut Passages) {
    all.sort_by_key(|found| found.span.start);
    let mut documents = Documents::new(text, part, MAX_DEPTH).map(|(span, _)| span).peekable();
    for found in all {
        let at = found.span.start;
        while documents.next_if(|span| span.end <= at).is_some() {}
        if documents.peek().is_none_or(|span| at <= span.start) {
            had_record(found, text, paragraphs.digest_at(at));
        }
    }
}

/// The part is a YAML document, which was parsed without aliases, tags or templates. If that
/// failed, it was read as text.
pub fn was_plain_yaml(
    all: &mut [Violation],
    visitor: &impl Visitor,
    (text, part): (&[u8], Span),
    paragraphs: &mut Passages,
) {
    let parsed = yaml::parse_as_version_1(&with_stray_bytes_replaced(&text[part.clone()]));
    let Ok(document) = parsed else { return was_text(all, text, part, paragraphs) };
    let walked = walk(visitor, &document, Embedding::in_file(text, part.start));
    let old = walked.iter().flatten().map(|old| (place_and_code(old), digest(old)));
    let old: HashMap<_, _> = old.collect();
    for found in all {
        if let Some(old) = old.get(&place_and_code(found)) {
            set(found, *old);
        }
    }
}
