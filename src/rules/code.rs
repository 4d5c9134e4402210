//! Runs the rules on source code.
//!
//! Parsing is slow, so a file is parsed only if some name or string in it could be a violation.

use super::rule::FileContext;
use super::traversal::{Sink, Unparsed};
use super::words::Words;
use crate::input::Language;
use crate::location::Span;
use crate::syntax::SyntaxError;
use crate::syntax::code::{Section, sites};

/// No field or token is longer than this.
const LONGEST_WORD: usize = 256;

pub(super) fn check(file: FileContext, words: &Words, language: Language, text: &[u8]) -> Sink {
    let mut sink = Sink::default();
    let candidates = candidates(file, words, text);
    let Some((first, _)) = candidates.first().cloned() else { return sink };
    match sites(language, text, &candidates) {
        Ok(sites) => {
            for site in &sites {
                sink.violations
                    .extend(file.rules().filter_map(|rule| rule.check_code(file, site, text)));
            }
        }
        Err(problem) => {
            let error = SyntaxError { problem, span: first };
            sink.unparsed.push(Unparsed { extent: 0..text.len(), error });
        }
    }
    sink
}

/// The whole names and string contents that some rule looks for, in order.
fn candidates(file: FileContext, words: &Words, text: &[u8]) -> Vec<(Span, Section)> {
    let is_wanted = |span: &Span, section| {
        file.rules().any(|rule| rule.looks_for_in_code(file, &text[span.clone()], section))
    };
    let mut candidates = Vec::new();
    let mut from = 0;
    while let Some(at) = words.find(text, from) {
        let quoted = run_around(text, at, |byte| !b"\"'`\n".contains(byte));
        let is_quoted = quoted.start > 0 && text.get(quoted.end) == Some(&text[quoted.start - 1]);
        let quoted = Some(quoted).filter(|span| is_quoted && span.len() <= LONGEST_WORD);
        let name = run_around(text, at, |byte| {
            byte.is_ascii_alphanumeric() || b"_$".contains(byte) || !byte.is_ascii()
        });
        let in_tag = run_around(text, at, |byte| !b"\",\\\n".contains(byte));
        let keys = [quoted.clone(), Some(name), Some(in_tag)];
        let key = keys.into_iter().flatten().find(|span| is_wanted(span, Section::Writes));
        candidates.extend(key.map(|span| (span, Section::Writes)));
        let string = quoted.filter(|span| is_wanted(span, Section::Strings));
        candidates.extend(string.map(|span| (span, Section::Strings)));
        from = at + 1;
    }
    candidates.sort_by_key(|(span, _)| (span.start, span.end));
    candidates.dedup();
    candidates
}

/// The bytes on both sides of `at` that belong together.
fn run_around(text: &[u8], at: usize, belongs: impl Fn(&u8) -> bool) -> Span {
    let before =
        text[..at].iter().rev().take(LONGEST_WORD).take_while(|byte| belongs(byte)).count();
    at - before..at + text[at..].iter().take(LONGEST_WORD).take_while(|byte| belongs(byte)).count()
}
