//! Runs the rules on source code.
//!
//! Parsing is slow, so a file is parsed only if some name or string in it could be a violation.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::rule::FileContext;
use super::traversal::{Sink, Unparsed};
use super::words::Words;
use crate::finding::{Violation, quote};
use crate::input::Program;
use crate::location::Span;
use crate::syntax::code::{Excerpt, Guess, Section, Site, Work, excerpts, sites};
use crate::syntax::{Problem, SyntaxError};

/// No field or token is longer than this.
const LONGEST_WORD: usize = 256;

/// Adds what the code in `text` gives to the `sink`. For a notebook, the sink already has what its
/// JSON gives. Where that turns out to be a write, a token or a comment in a cell, the code decides.
pub(super) fn check(
    file: FileContext,
    words: &Words,
    program: Program,
    text: &[u8],
    sink: &mut Sink,
) {
    if program != Program::Notebook && memchr::memchr(0, text).is_some() {
        // A part of the file may be in UTF-16, in which the search finds no word.
        let error = SyntaxError { problem: Problem::NulsInWord, span: 0..0 };
        sink.unparsed.push(Unparsed { extent: 0..text.len(), error });
    }
    if words.find(text, 0).is_none() {
        return;
    }
    let in_json = JsonViolations::new(std::mem::take(&mut sink.violations));
    let (work, reported) = (Work::for_file(text), Reported::default());
    let mut check = CodeCheck { file, work, reported, in_json, sink };
    for excerpt in excerpts(program, text) {
        check.excerpt(&excerpt, &candidates(file, words, excerpt.text()));
    }
    check.sink.violations.extend(check.in_json.0.into_values());
}

struct CodeCheck<'a> {
    file: FileContext<'a>,
    work: Work,
    reported: Reported,
    in_json: JsonViolations,
    sink: &'a mut Sink,
}

impl CodeCheck<'_> {
    fn excerpt(&mut self, excerpt: &Excerpt, candidates: &[(Span, Section)]) {
        self.pass_over_comments(excerpt, &excerpt.blanked_comments);
        let Some((first, _)) = candidates.first() else { return };
        let sites = match sites(excerpt, candidates, &self.work) {
            Ok(sites) => sites,
            Err(problem) => {
                return self.unparsed(excerpt, 0..excerpt.text().len(), first.clone(), problem);
            }
        };
        self.pass_over_comments(excerpt, &sites.comments);
        for site in &sites.parsed {
            for mut found in self.violations(excerpt, site) {
                self.in_json.replace_with(&mut found);
                self.reported.insert(&found.span);
                self.sink.violations.push(found);
            }
        }
        for Guess { site, line, error_start } in sites.guessed {
            let is_reported = self.in_json.has_any_in(excerpt.in_file(site.span.clone()));
            if !is_reported && !self.violations(excerpt, &site).is_empty() {
                let problem = grammar_failure(&excerpt.text()[error_start..]);
                self.unparsed(excerpt, line, site.span, problem);
            }
        }
    }

    /// To a rule that reads code, a comment holds nothing.
    fn pass_over_comments(&mut self, excerpt: &Excerpt, comments: &[Span]) {
        if self.in_json.0.is_empty() {
            return;
        }
        for comment in comments {
            for rule in self.file.rules() {
                self.in_json.take(excerpt.in_file(comment.clone()), &rule.info().id);
            }
        }
    }

    /// What the rules say of a site that is not reported yet, with places in the file.
    fn violations(&self, excerpt: &Excerpt, site: &Site) -> Vec<Violation> {
        if self.reported.covers(&excerpt.in_file(site.content.clone())) {
            return Vec::new();
        }
        let file = self.file;
        let violations =
            file.rules().filter_map(|rule| rule.check_code(file, site, excerpt.text()));
        let in_file = |mut found: Violation| {
            found.span = excerpt.in_file(found.span);
            found
        };
        violations.map(in_file).collect()
    }

    fn unparsed(&mut self, excerpt: &Excerpt, extent: Span, span: Span, problem: Problem) {
        let error = SyntaxError { problem, span: excerpt.in_file(span) };
        self.sink.unparsed.push(Unparsed { extent: excerpt.in_file(extent), error });
    }
}

/// Quotes the start of the code at which the grammar failed.
fn grammar_failure(code: &[u8]) -> Problem {
    let near = code[..code.len().min(LONGEST_WORD)].trim_ascii_start();
    let line = near.lines().next().unwrap_or_default();
    let place = if line.is_empty() { "the end".to_owned() } else { quote(line) };
    Problem::Other(format!("the parser fails at {place}, so it cannot tell how this name is used"))
}

/// What a notebook gives as JSON: each violation under its start and a number of its own.
struct JsonViolations(BTreeMap<(usize, usize), Violation>);

impl JsonViolations {
    fn new(all: Vec<Violation>) -> Self {
        Self(all.into_iter().zip(0..).map(|(found, n)| ((found.span.start, n), found)).collect())
    }

    fn has_any_in(&self, span: Span) -> bool {
        self.0.range((span.start, 0)..(span.end, 0)).next().is_some()
    }

    /// Takes out the rule's violations that start in the span.
    fn take(&mut self, span: Span, rule: &str) -> Vec<Violation> {
        let keys = (span.start, 0)..(span.end, 0);
        let taken = self.0.extract_if(keys, |_, found| found.code.rule() == rule);
        taken.map(|(_, found)| found).collect()
    }

    /// Version 1 of the baseline lists what the JSON gave, so `in_code` inherits that digest.
    fn replace_with(&mut self, in_code: &mut Violation) {
        if let Some(old) = self.take(in_code.span.clone(), in_code.code.rule()).first() {
            in_code.details_mut().version_1_digest = old.digests().last();
        }
    }
}

/// The places that have a violation: the end of each under its start.
#[derive(Default)]
struct Reported(BTreeMap<usize, usize>);

impl Reported {
    fn insert(&mut self, span: &Span) {
        self.0.insert(span.start, span.end);
    }

    fn covers(&self, span: &Span) -> bool {
        self.0.range(..=span.start).next_back().is_some_and(|(_, end)| *end >= span.end)
    }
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
