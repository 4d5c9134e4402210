//! The rules as they apply to one file. This is where the traversal meets each kind of rule.

use std::borrow::Cow;
use std::sync::Arc;

use bstr::ByteSlice;

use super::loader::Loader;
use super::retired::Retired;
use super::selection::Selection;
use super::traversal::{Cursor, Sink, Unparsed, Visitor, escapes_of, traverse};
use super::vocabulary::Vocabulary;
use super::words::exact_words;
use super::{Match, RuleSet, Scanner, code, retired, vocabulary};
use crate::digest::digest_without_spaces;
use crate::finding::{Severity, Subject};
use crate::input::{Chunk, FileKind, Syntax, Unread, file_name, or_exclude};
use crate::settings::CONFIG_NAME;
use crate::syntax::{Problem, Value};

/// How many layers of escapes are undone in text that does not parse.
const ESCAPE_LAYERS: usize = 8;

#[derive(Clone)]
pub struct FileRules<'a> {
    pub(super) rules: &'a RuleSet,
    pub(super) path: &'a [u8],
    pub(super) kind: FileKind,
    pub(super) loader: Option<&'a Loader>,
    pub(super) keeps_remainders: bool,
    selection: Cow<'a, Arc<Selection>>,
}

/// All that a path contributes to a file's findings. Equal content under equal keys has equal findings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScanKey {
    kind: FileKind,
    loader: Option<usize>,
    selection: usize,
    is_stray_config: bool,
}

impl RuleSet {
    pub fn for_file<'a>(&'a self, path: &'a [u8]) -> FileRules<'a> {
        let loader = self.loaders.iter().find(|loader| loader.reads(file_name(path)));
        let kind = FileKind::of(path);
        FileRules {
            rules: self,
            path,
            kind,
            loader,
            keeps_remainders: false,
            selection: self.select(path, kind),
        }
    }
}

impl<'a> FileRules<'a> {
    /// Also works out what each record would be if it were stripped. Only a base needs that.
    pub fn with_remainders(&self) -> Self {
        Self { keeps_remainders: true, ..self.clone() }
    }

    pub fn key(&self) -> ScanKey {
        let loader = self.loader.and_then(|loader| self.rules.loaders.element_offset(loader));
        ScanKey {
            kind: self.kind,
            loader,
            selection: self.selection.number,
            is_stray_config: self.is_stray_config(),
        }
    }

    /// Each with its position among all of them.
    pub(super) fn retired(&self) -> impl Iterator<Item = (usize, &'a Retired)> {
        let rules = &self.rules.retired;
        self.selection.rules.retired.iter().map(move |position| (*position, &rules[*position]))
    }

    pub fn vocabularies(&self) -> impl Iterator<Item = &'a Vocabulary> {
        let rules = &self.rules.vocabularies;
        self.selection.rules.vocabularies.iter().map(move |position| &rules[*position])
    }

    /// The configuration and its rule files are never checked, so a file of that name here is neither.
    fn is_stray_config(&self) -> bool {
        file_name(self.path) == CONFIG_NAME.as_bytes()
    }

    pub(super) fn vocabulary_of(&self, text: &[u8]) -> Option<&'a Vocabulary> {
        Vocabulary::owning(self.vocabularies(), text)
    }

    /// A stricter test than the prefilter: the text holds one of the rules' words, however escaped.
    fn has_word(&self, text: &[u8]) -> bool {
        let mut text = Cow::Borrowed(text);
        for _ in 0..ESCAPE_LAYERS {
            if exact_words(self.retired().map(|(_, rule)| rule), self.vocabularies())
                .any(|word| text.contains_str(word))
                || self.vocabularies().any(|vocabulary| vocabulary.is_mentioned_in(&text))
            {
                return true;
            }
            let Some(decoded) = escapes_of(self.kind.syntax).undo(&text) else { return false };
            text = decoded.into();
        }
        true
    }

    /// Whether taking out the NULs joins a word, as it does in UTF-16 with no byte order mark.
    fn has_broken_word(&self, text: &[u8]) -> bool {
        let pieces = text.split(|byte| *byte == 0);
        let joined = bstr::concat(pieces.filter(|piece| piece.len() <= 1 || !self.has_word(piece)));
        self.has_word(&joined)
    }

    /// A code block may be output or an example, so it gets a code of its own.
    fn as_example(&self, found: Match) -> Option<Match> {
        let message = format!("{} (in a code block)", found.message);
        let example = Match::new(&self.rules.example, found.span, b"", found.identity, message);
        (found.code.severity != Severity::Off)
            .then_some(Match { pointer: found.pointer, ..example })
    }

    /// PowerShell starts a log in UTF-16, and other tools append UTF-8, which decodes to noise.
    fn report_mixed_encodings(&self, chunk: &Chunk) -> Option<Match> {
        let stored = chunk.utf16.as_ref().filter(|stored| self.has_word(stored))?;
        let message = "cannot check this file: it mixes encodings, as it starts in UTF-16 and also holds UTF-8";
        let found =
            Match::new(&self.rules.unreadable, 0..0, b"", digest_without_spaces(stored), message);
        Some(found.with_help(or_exclude("Save each part as UTF-8, and join them.")))
    }

    /// Text that does not parse matters only if it could hide a finding.
    fn report_unparsed(
        &self,
        chunk: &Chunk,
        Unparsed { extent, error }: Unparsed,
    ) -> Option<Match> {
        let text = &chunk.text()[extent];
        let has_nul = text.contains(&0);
        let could_hide = match error.problem {
            Problem::NulsInWord => self.has_broken_word(text),
            _ => self.loader.is_some() || has_nul || self.has_word(text),
        };
        if !could_hide {
            return None;
        }
        let part = if self.kind.is_log() { "line" } else { "file" };
        let note = if has_nul { " (it has NUL bytes)" } else { "" };
        let message = format!("cannot check this {part}: {}{note}", error.problem);
        let found = Match::new(
            &self.rules.unreadable,
            error.span,
            b"",
            digest_without_spaces(text),
            message,
        );
        let help = or_exclude(
            "If it is UTF-16 with no byte order mark, or compressed, save it as plain UTF-8.",
        );
        Some(match error.problem {
            Problem::PastLimit(_) => {
                found.with_help(or_exclude("If it is generated, check its source in its place."))
            }
            _ if has_nul => found.with_help(help),
            _ => found,
        })
    }
}

impl Scanner for FileRules<'_> {
    fn kind(&self) -> FileKind {
        self.kind
    }

    fn scan(&self, chunk: &Chunk) -> Vec<Match> {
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
            matches.push(Match::new(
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

    fn unread(&self, why: &Unread) -> Option<Match> {
        let message = format!("cannot check this file: {why}");
        let found =
            Match::new(&self.rules.unreadable, 0..0, why.to_string().as_bytes(), 0, message);
        Some(Match {
            subject: Subject::Unread(why.sha256().map(Box::new)),
            ..found.with_help(why.help())
        })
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
