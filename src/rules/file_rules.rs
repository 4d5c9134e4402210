//! The rules as they apply to one file.

use std::borrow::Cow;
use std::sync::Arc;

use super::RuleSet;
use super::loader::Loader;
use super::retired::Retired;
use super::selection::Selection;
use super::vocabulary::Vocabulary;
use crate::input::{FileKind, file_name};
use crate::settings::CONFIG_NAME;

#[derive(Clone)]
pub struct FileRules<'a> {
    pub(super) rules: &'a RuleSet,
    pub(super) path: &'a [u8],
    pub(super) kind: FileKind,
    pub(super) loader: Option<&'a Loader>,
    pub(super) keeps_remainders: bool,
    pub(super) selection: Cow<'a, Arc<Selection>>,
}

/// All that a path contributes to a file's findings. Equal content under equal keys has equal
/// findings.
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

    /// The configuration and its rule files are never checked, so a file of that name here is
    /// neither.
    pub(super) fn is_stray_config(&self) -> bool {
        file_name(self.path) == CONFIG_NAME.as_bytes()
    }

    pub(super) fn vocabulary_of(&self, text: &[u8]) -> Option<&'a Vocabulary> {
        Vocabulary::owning(self.vocabularies(), text)
    }
}
