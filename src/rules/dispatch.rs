//! Where the traversal meets each kind of rule.

use super::traversal::{Cursor, Sink, Visitor, traverse};
use super::{FileCheck, FileRules, Violation, code, retired, vocabulary};
use crate::digest::digest_without_spaces;
use crate::input::{Chunk, FileKind, Syntax, Unread};
use crate::settings::CONFIG_NAME;
use crate::syntax::Value;

impl FileCheck for FileRules<'_> {
    fn kind(&self) -> FileKind {
        self.kind
    }

    fn scan(&self, chunk: &Chunk) -> Vec<Violation> {
        if let Some(mixed) = self.report_mixed_encodings(chunk) {
            return vec![mixed];
        }
        let Sink { mut matches, examples, unparsed } = match self.kind.syntax {
            Syntax::Code(language) => code::check(self, language, chunk.text()),
            _ => traverse(self, self.kind, chunk),
        };
        matches.extend(examples.into_iter().filter_map(|found| self.as_example(found)));
        if self.is_stray_config() {
            let message =
                format!("only the {CONFIG_NAME} at the root is read, so this one has no effect");
            matches.push(Violation::new(
                &self.rules.ignored,
                0..0,
                b"",
                digest_without_spaces(chunk.text()),
                message,
            ));
        }
        if let Some(loader) = self.loader.filter(|_| unparsed.is_empty()) {
            matches.extend(loader.check_file(chunk));
        }
        matches.extend(unparsed.into_iter().filter_map(|text| self.report_unparsed(chunk, text)));
        matches
    }

    fn unread(&self, why: &Unread) -> Option<Violation> {
        Some(self.report_unread(why))
    }
}

impl FileRules<'_> {
    /// A code block may be output or an example, so it gets a code of its own.
    fn as_example(&self, found: Violation) -> Option<Violation> {
        let message = format!("{} (in a code block)", found.message);
        let example = Violation::new(&self.rules.example, found.span, b"", found.identity, message);
        found.code.is_in_force.then_some(Violation { pointer: found.pointer, ..example })
    }
}

/// What the checks remember within one document.
#[derive(Default)]
pub struct DocumentState {
    retired: retired::State,
    vocabulary: vocabulary::State,
}

impl Visitor for FileRules<'_> {
    type State = DocumentState;

    fn next_word(&self, text: &[u8], start: usize) -> Option<usize> {
        self.selection.words.find(text, start)
    }

    fn needs_every_file(&self) -> bool {
        self.loader.is_some()
    }

    fn reads_fragments(&self) -> bool {
        true
    }

    fn file_root<'a>(
        &self,
        root: Value<'a>,
        cursor: &Cursor<'a>,
        state: &mut DocumentState,
        sink: &mut Sink,
    ) {
        if let Some(loader) = self.loader {
            loader.check_reasons(self, root, cursor, &mut state.vocabulary, sink);
        }
    }

    fn object<'a>(
        &self,
        object: Value<'a>,
        cursor: &Cursor<'a>,
        state: &mut DocumentState,
        sink: &mut Sink,
    ) {
        vocabulary::Check { file: self, cursor, state: &mut state.vocabulary, sink }.object(object);
    }

    fn member<'a>(
        &self,
        key: Value<'a>,
        value: Value<'a>,
        cursor: &Cursor<'a>,
        state: &mut DocumentState,
        sink: &mut Sink,
    ) {
        retired::Check { file: self, cursor, state: &mut state.retired, sink }.member(key, value);
        vocabulary::Check { file: self, cursor, state: &mut state.vocabulary, sink }
            .member(key, value);
    }

    fn string<'a>(
        &self,
        string: Value<'a>,
        text: &[u8],
        cursor: &Cursor<'a>,
        state: &mut DocumentState,
        sink: &mut Sink,
    ) {
        vocabulary::Check { file: self, cursor, state: &mut state.vocabulary, sink }
            .string(string, text);
    }
}
