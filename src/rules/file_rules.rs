//! Runs the rules that apply to one file.

use std::borrow::Cow;
use std::sync::Arc;

use super::rule::FileContext;
use super::selection::Selection;
use super::traversal::{Checker, Sink, Visitor, traverse, was_in_code_block};
use super::{FileCheck, RuleSet, code, unreadable};
use crate::digest::digest_without_spaces;
use crate::finding::Violation;
use crate::input::{Chunk, FileKind, Program, Unread, file_name, is_test};
use crate::settings::CONFIG_NAME;

#[derive(Clone)]
pub struct FileRules<'a> {
    rules: &'a RuleSet,
    path: &'a [u8],
    kind: FileKind,
    is_in_base: bool,
    selection: Cow<'a, Arc<Selection>>,
}

/// Everything about a path that can change a file's findings. Two files with equal content and
/// equal keys have the same findings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScanKey {
    kind: FileKind,
    selection: usize,
    is_stray_config: bool,
    /// Any code in the file is a test. The kind does not tell that for a script or a notebook.
    is_test: bool,
}

impl RuleSet {
    pub fn for_file<'a>(&'a self, path: &'a [u8]) -> FileRules<'a> {
        self.for_file_of_kind(path, FileKind::of(path))
    }

    fn for_file_of_kind<'a>(&'a self, path: &'a [u8], kind: FileKind) -> FileRules<'a> {
        let selection = self.selections.select(&self.rules, path, kind);
        FileRules { rules: self, path, kind, is_in_base: false, selection }
    }
}

impl FileRules<'_> {
    /// The same rules for the earlier version in a change, whose records could get stripped.
    pub fn in_base(&self) -> Self {
        Self { is_in_base: true, ..self.clone() }
    }

    pub fn key(&self) -> ScanKey {
        let selection = self.selection.number;
        let is_test = is_test(self.path);
        ScanKey { kind: self.kind, selection, is_stray_config: self.is_stray_config(), is_test }
    }

    pub fn context(&self) -> FileContext<'_> {
        let Self { rules, path, kind, is_in_base, selection } = self;
        let (all_rules, applying) = (&rules.rules, &selection.rules);
        FileContext { path, kind: *kind, is_in_base: *is_in_base, all_rules, applying }
    }

    /// The real configuration and its rule files are never checked, so a checked file of that
    /// name is one that nothing reads.
    fn is_stray_config(&self) -> bool {
        file_name(self.path) == CONFIG_NAME.as_bytes()
    }

    /// A notebook is both data and source code, and other rules apply to each.
    fn check_data_and_code(&self, chunk: &Chunk) -> Sink {
        let Some(program) = chunk.program else { return traverse(self, self.kind, chunk) };
        let mut sink = match program {
            Program::Notebook => traverse(self, self.kind, chunk),
            Program::Plain(_) | Program::Component => Sink::default(),
        };
        let for_code = self.rules.for_file_of_kind(self.path, FileKind::code(program));
        code::check(
            for_code.context(),
            &for_code.selection.words,
            program,
            chunk.text(),
            &mut sink,
        );
        sink
    }

    /// A code block may be output or an example, so its findings get a code of their own.
    fn as_example(&self, found: Violation) -> Option<Violation> {
        let place = if self.kind.is_documentation() { "documentation" } else { "a code block" };
        let message = format!("{} (in {place})", found.full_message());
        let mut example =
            Violation::new(&self.rules.example, found.span.clone(), b"", found.digest(), message);
        if let Some(digest) = found.version_1_digest() {
            example.details_mut().version_1_digest = Some(digest);
        }
        example.pointer = found.pointer;
        found.code.is_in_force.then_some(example)
    }
}

impl FileCheck for FileRules<'_> {
    fn kind(&self) -> FileKind {
        self.kind
    }

    fn scan(&self, chunk: &Chunk) -> Vec<Violation> {
        let file = self.context();
        let unreadable = unreadable::Reporter { code: &self.rules.unreadable, file };
        if let Some(mixed) = unreadable.mixed_encodings(chunk) {
            return vec![mixed];
        }
        let Sink { mut violations, mut examples, mut pasted, unparsed, .. } =
            self.check_data_and_code(chunk);
        examples
            .iter_mut()
            .chain(&mut pasted)
            .for_each(|found| was_in_code_block(found, self.path));
        violations.append(&mut pasted);
        violations.extend(examples.into_iter().filter_map(|found| self.as_example(found)));
        if self.is_stray_config() {
            let message =
                format!("only the {CONFIG_NAME} at the root is read, so this one has no effect");
            let record = digest_without_spaces(chunk.text());
            violations.push(Violation::new(&self.rules.ignored, 0..0, b"", record, message));
        }
        if unparsed.is_empty() && self.needs_every_file() {
            violations.extend(file.rules().filter_map(|rule| rule.check_file(chunk)));
        }
        violations.extend(unparsed.into_iter().filter_map(|text| unreadable.unparsed(chunk, text)));
        violations
    }

    fn unread(&self, why: &Unread) -> Option<Violation> {
        Some(
            unreadable::Reporter { code: &self.rules.unreadable, file: self.context() }.unread(why),
        )
    }
}

impl Visitor for FileRules<'_> {
    fn next_word(&self, text: &[u8], start: usize) -> Option<usize> {
        self.selection.words.find(text, start)
    }

    fn checkers(&self) -> Vec<Box<dyn Checker + '_>> {
        let file = self.context();
        file.rules().map(|rule| rule.checker(file)).collect()
    }

    fn needs_every_file(&self) -> bool {
        self.selection.needs_every_file
    }

    fn reads_fragments(&self) -> bool {
        true
    }

    fn marker_of(&self, found: &Violation) -> Option<&str> {
        self.context().rules().find(|rule| rule.info().id == found.code.rule())?.marker()
    }
}
