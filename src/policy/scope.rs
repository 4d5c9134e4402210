//! Which files are checked.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};

use crate::input::{FileKind, is_test};
use crate::settings::{Origin, Patterns};

#[derive(Debug)]
pub struct Scope {
    pub(super) exclude: Patterns,
    pub(super) include: Patterns,
    pub(super) rule_patterns: Patterns,
    /// The configuration, its rule files and the baseline.
    pub(super) settings_files: HashSet<BString>,
}

impl Scope {
    pub fn contains(&self, path: &[u8]) -> bool {
        let excluded = || self.exclude.is_match(path).then_some("excluded");
        passes(path, self.why_no_artifact(path).or_else(excluded))
    }

    /// In scope, were it not for `exclude`.
    pub fn is_artifact(&self, path: &[u8]) -> bool {
        passes(path, self.why_no_artifact(path))
    }

    fn why_no_artifact(&self, path: &[u8]) -> Option<&'static str> {
        match FileKind::known(path) {
            Some(kind) if kind.is_code() && is_test(path) => Some("a test"),
            None if !self.include.is_match(path) => Some("of no known kind"),
            _ => self.is_settings(path).then_some("settings"),
        }
    }

    pub fn is_settings(&self, path: &[u8]) -> bool {
        self.settings_files.contains(path.as_bstr())
    }

    /// Also true of a rule file that is gone from this snapshot.
    pub(super) fn could_be_settings(&self, path: &[u8]) -> bool {
        self.is_settings(path) || self.rule_patterns.is_match(path)
    }

    /// Whether `exclude` covers all that the folder could hold.
    pub fn excludes_folder(&self, folder: &[u8]) -> bool {
        !passes(folder, self.exclude.cover_folder(folder).then_some("excluded"))
    }

    /// The setting that takes a path out of scope.
    pub fn exclusion_origin(&self, path: &[u8]) -> Option<&Origin> {
        self.exclude.first_match(path).or_else(|| self.rule_patterns.first_match(path))
    }
}

/// Whether nothing keeps the path out. If something does, `--verbose` lists it.
fn passes(path: &[u8], obstacle: Option<&str>) -> bool {
    obstacle.inspect(|why| log::info!("skipped {}: {why}", path.as_bstr())).is_none()
}
