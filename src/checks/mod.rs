//! Pure functions from a file's text and the policy to findings.

mod loader;
mod retired;
mod rows;
mod tokens;
mod walk;

use std::collections::HashMap;

use bstr::ByteSlice;
use memchr::{memchr, memrchr};

use self::walk::Walk;
use crate::bytes::newlines_and_nul;
use crate::document::{
    Format, MAX_DEPTH, MAX_SIZE, Problem, SyntaxError, digest_bytes, digest_without_spaces,
};
use crate::finding::{Digest, Finding};
use crate::location::{Locator, Span};
use crate::policy::{Loader, Policy, Retired};

/// Findings whose spans are not yet lines and columns.
type Spotted = Vec<(Span, Finding)>;

/// Records that a change removed, by their [`Finding::remainder`], with the rules they broke.
#[derive(Default)]
pub struct Removed<'a>(HashMap<Digest, Vec<&'a Retired>>);

impl<'a> Removed<'a> {
    pub fn insert(&mut self, remainder: Digest, rule: &'a Retired) {
        let rules = self.0.entry(remainder).or_default();
        if !rules.iter().any(|known| known.id == rule.id) {
            rules.push(rule);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// Everything that one snapshot can show.
    Offences,
    /// Records equal to a removed one but for its retired field. They hold none
    /// of the rules' words, so this reads every value.
    Twins(&'a Removed<'a>),
}

#[derive(Clone, Copy)]
pub struct Checker<'a> {
    policy: &'a Policy,
    goal: Goal<'a>,
    path: &'a [u8],
    format: Format,
    loader: Option<&'a Loader>,
    is_base: bool,
}

impl<'a> Checker<'a> {
    pub fn new(policy: &'a Policy, goal: Goal<'a>, path: &'a [u8]) -> Self {
        Self {
            policy,
            goal,
            path,
            format: Format::of(path),
            loader: policy.loader_of(path),
            is_base: false,
        }
    }

    /// Only a base's records can be stripped, so only they need their remainders.
    pub fn for_base(self) -> Self {
        Self { is_base: true, ..self }
    }

    pub fn for_log(self) -> Self {
        Self { format: Format::JsonLines, ..self }
    }

    pub fn path(&self) -> &'a [u8] {
        self.path
    }

    pub fn seeks_offences(&self) -> bool {
        matches!(self.goal, Goal::Offences)
    }

    /// The format, where nothing else about the path bears on the findings.
    pub fn plain_format(&self) -> Option<Format> {
        self.loader.is_none().then_some(self.format)
    }

    pub fn is_log(&self) -> bool {
        self.format == Format::JsonLines
    }

    /// Checks a whole file's decoded text.
    pub fn check(&self, text: &[u8]) -> Vec<Finding> {
        if self.is_log() {
            return self.check_lines(text).0;
        }
        let text = self.format.readable(text);
        if self.needs_parsing(&text) {
            Self::locate(&text, self.check_document(&text))
        } else {
            Vec::new()
        }
    }

    fn locate(text: &[u8], mut spotted: Spotted) -> Vec<Finding> {
        spotted.sort_by_key(|(span, _)| span.start);
        let mut locator = Locator::new(text);
        let locate = |(span, finding)| Finding { location: locator.locate(span), ..finding };
        spotted.into_iter().map(locate).collect()
    }

    /// What stands alone: a log's line, or else the whole file.
    fn unit(&self) -> &'static str {
        if self.is_log() { "line" } else { "file" }
    }

    pub fn unreadable(
        &self,
        what: &str,
        cause: impl std::fmt::Display,
        identity: Digest,
    ) -> Finding {
        let message = format!("cannot check this {what}: {cause}");
        Finding {
            path: self.path.into(),
            ..Finding::new(&self.policy.unreadable, message, identity)
        }
    }

    /// `identity` must change whenever the unread content does.
    pub fn too_large(&self, identity: &[u8]) -> Finding {
        let advice = "Split it, or list it under `exclude` in driftgate.toml.".to_owned();
        Finding {
            advice: Some(advice),
            ..self.unreadable(self.unit(), Problem::TooLarge, digest_bytes(identity))
        }
    }

    fn next_word(&self, text: &[u8], start: usize) -> Option<usize> {
        match self.goal {
            Goal::Offences => self.policy.words.find(text, start),
            Goal::Twins(_) => (start < text.len()).then_some(start),
        }
    }

    fn needs_parsing(&self, text: &[u8]) -> bool {
        // TOML and Markdown have escapes of their own, which the word search does not know.
        self.format == Format::Markdown
            || self.format == Format::Toml && text.contains(&b'\\')
            || self.loader.is_some()
            || text.len() > MAX_SIZE
            || self.next_word(text, 0).is_some()
            || memchr(0, text).is_some()
    }

    /// Checks whole lines of a log, and counts their line ends.
    pub fn check_lines(&self, text: &[u8]) -> (Vec<Finding>, usize) {
        let mut lines = lines_where(text, |start| self.next_word(text, start));
        let (newlines, has_nul) = newlines_and_nul(text);
        if has_nul {
            lines.extend(lines_where(text, |start| Some(start + memchr(0, &text[start..])?)));
            lines.sort_by_key(|line| line.start);
            lines.dedup();
        }
        let mut spotted = Vec::new();
        for Span { start, end } in lines {
            let found = self.check_document(&text[start..end]).into_iter();
            spotted.extend(
                found.map(|(span, finding)| (start + span.start..start + span.end, finding)),
            );
        }
        (Self::locate(text, spotted), newlines)
    }

    fn check_document(&self, text: &[u8]) -> Spotted {
        let parsed = match text.len() {
            ..=MAX_SIZE => self.format.parse(text),
            _ => Err(SyntaxError { problem: Problem::TooLarge, span: 0..0 }),
        };
        let checked = parsed.and_then(|document| {
            let mut walk = Walk::new(*self, &document, MAX_DEPTH);
            if let (Some(loader), Goal::Offences) = (self.loader, self.goal) {
                walk.check_loader(loader, text);
            }
            walk.run()
        });
        checked.unwrap_or_else(|error| Vec::from_iter(self.could_not_parse(text, error)))
    }

    fn could_not_parse(&self, text: &[u8], error: SyntaxError) -> Option<(Span, Finding)> {
        let matters = || {
            self.loader.is_some()
                || error.problem == Problem::TooLarge
                || self.policy.could_hide_in(text, self.format)
        };
        if !self.seeks_offences() || !matters() {
            return None;
        }
        let identity = digest_without_spaces(text);
        let mut finding = self.unreadable(self.unit(), &error.problem, identity);
        if text.find_byte(0).is_some() {
            finding.message += " (it has NUL bytes)";
            let advice = "If it is UTF-16 with no byte order mark, or compressed, save it as plain UTF-8. \
                          Otherwise list it under `exclude` in driftgate.toml.";
            finding.advice = Some(advice.to_owned());
        }
        Some((error.span, finding))
    }
}

/// Each line in which `find` stops, given the offset to search from.
fn lines_where(text: &[u8], find: impl Fn(usize) -> Option<usize>) -> Vec<Span> {
    let line_around = |at: usize| {
        let start = memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
        start..memchr(b'\n', &text[at..]).map_or(text.len(), |newline| at + newline)
    };
    let next = |line: &Span| find(text.len().min(line.end + 1)).map(line_around);
    std::iter::successors(find(0).map(line_around), next).collect()
}
