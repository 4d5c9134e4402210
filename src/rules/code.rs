//! Checks source code. A file is parsed only if a word of a rule stands where it could be a
//! finding.

use bstr::ByteSlice;

use super::traversal::{Sink, Unparsed, Visitor};
use super::{FileRules, Violation};
use crate::digest::{Digest, digest_bytes, digest_without_spaces};
use crate::finding::{Subject, Surroundings};
use crate::input::Language;
use crate::location::Span;
use crate::syntax::SyntaxError;
use crate::syntax::code::{Section, Site, sites};

/// No field or token is longer than this.
const LONGEST_WORD: usize = 256;
/// How much of a line, and of the lines around it, tells one site from another.
const REACH: usize = 200;

pub(super) fn check(file: &FileRules, language: Language, text: &[u8]) -> Sink {
    let mut sink = Sink::default();
    let candidates = candidates(file, text);
    let Some((first, _)) = candidates.first().cloned() else { return sink };
    match sites(language, text, &candidates) {
        Ok(sites) => sites.iter().for_each(|site| sink.matches.extend(judge(file, text, site))),
        Err(problem) => sink
            .unparsed
            .push(Unparsed { extent: 0..text.len(), error: SyntaxError { problem, span: first } }),
    }
    sink
}

/// Whole names and string contents that are a retired field, or have a prefix and are no member.
fn candidates(file: &FileRules, text: &[u8]) -> Vec<(Span, Section)> {
    let is_field = |span: &Span| file.retired().any(|(_, rule)| rule.retires(&text[span.clone()]));
    let is_unknown_token = |span: &Span| {
        let content = &text[span.clone()];
        file.vocabulary_of(content).is_some_and(|vocabulary| vocabulary.is_unknown_token(content))
    };
    let mut candidates = Vec::new();
    let mut from = 0;
    while let Some(at) = file.next_word(text, from) {
        let quoted = run_around(text, at, |byte| !b"\"'`\n".contains(byte));
        let is_quoted = quoted.start > 0 && text.get(quoted.end) == Some(&text[quoted.start - 1]);
        let name = run_around(text, at, |byte| {
            byte.is_ascii_alphanumeric() || b"_$".contains(byte) || !byte.is_ascii()
        });
        let in_tag = run_around(text, at, |byte| !b"\",\\\n".contains(byte));
        let quoted = Some(quoted).filter(|span| is_quoted && span.len() <= LONGEST_WORD);
        let field = quoted.iter().chain([&name, &in_tag]).find(|span| is_field(span)).cloned();
        let stranger = quoted.filter(is_unknown_token);
        let found = [
            field.map(|span| (span, Section::Writes)),
            stranger.map(|span| (span, Section::Strings)),
        ];
        candidates.extend(found.into_iter().flatten());
        from = at + 1;
    }
    candidates.sort_by_key(|(span, _)| span.start);
    candidates.dedup();
    candidates
}

fn run_around(text: &[u8], at: usize, belongs: impl Fn(&u8) -> bool) -> Span {
    let before =
        text[..at].iter().rev().take(LONGEST_WORD).take_while(|byte| belongs(byte)).count();
    at - before..at + text[at..].iter().take(LONGEST_WORD).take_while(|byte| belongs(byte)).count()
}

fn judge(file: &FileRules, text: &[u8], site: &Site) -> Vec<Violation> {
    // Every site has the same record, so a change is judged by how many there are.
    let record: Digest = digest_bytes(b"code");
    let content = &text[site.content.clone()];
    let mut matches = Vec::new();
    if site.is_write {
        matches.extend(
            file.retired().filter_map(|(_, rule)| rule.written(site.span.clone(), content, record)),
        );
    }
    if let Some(vocabulary) = file.vocabulary_of(content).filter(|_| site.is_string) {
        let names = site.names.iter().map(|name| &text[name.clone()]);
        matches.extend(vocabulary.unknown_in_code(site.span.clone(), content, names, record));
    }
    for found in &mut matches {
        found.subject = Subject::Code(Box::new(surroundings(text, site.span.clone())));
    }
    matches
}

fn surroundings(text: &[u8], span: Span) -> Surroundings {
    let near = span.start.saturating_sub(REACH)..text.len().min(span.end + REACH);
    let mut above = text[near.start..span.start].rsplit_str("\n");
    let mut below = text[span.end..near.end].split_str("\n");
    let line = [above.next(), below.next()].map(Option::unwrap_or_default).join(&0);
    let is_filled = |line: &&[u8]| !line.trim_ascii().is_empty();
    let previous = above.find(is_filled).unwrap_or_default();
    let next = below.find(is_filled).unwrap_or_default();
    Surroundings {
        line: digest_without_spaces(&line),
        with_line_above: digest_without_spaces(&[previous, &line].concat()),
        with_both_neighbours: digest_without_spaces(&[previous, &line, next].concat()),
    }
}
