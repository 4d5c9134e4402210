//! Which files are read, as far as their paths tell.
//!
//! Every file is, but for the settings and the short list in [`Skip`]. A file of no known kind may
//! still be skipped once its first bytes are seen, unless the user asked for it.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};

use crate::input::{FileKind, Skip, is_test};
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
    /// Whether the file is opened. If it is not, `--verbose` says why.
    pub fn contains(&self, path: &[u8]) -> bool {
        if self.exclude.is_match(path) && !self.is_settings(path) {
            Skip::Excluded.log(path);
            return false;
        }
        self.contains_unless_excluded(path)
    }

    pub fn contains_unless_excluded(&self, path: &[u8]) -> bool {
        if self.is_settings(path) {
            log::info!("skipped {}: settings", path.as_bstr());
            return false;
        }
        self.why_skipped(path).inspect(|skip| skip.log(path)).is_none()
    }

    fn why_skipped(&self, path: &[u8]) -> Option<Skip> {
        match FileKind::known(path) {
            Some(kind) => (kind.is_code() && is_test(path)).then_some(Skip::Test),
            None => Skip::by_name(path).filter(|_| !self.includes(path)),
        }
    }

    /// Whether the summary counts the file as skipped, without it being opened. The settings are
    /// not counted, as they are read.
    pub fn skips(&self, path: &[u8]) -> bool {
        !self.contains(path) && !self.is_settings(path)
    }

    /// Whether `include` asks for the file, whatever its name and its content.
    pub fn includes(&self, path: &[u8]) -> bool {
        self.include.is_match(path)
    }

    pub fn is_settings(&self, path: &[u8]) -> bool {
        self.settings_files.contains(path.as_bstr())
    }

    /// Unlike [`Scope::is_settings`], this is also true of a rule file that was deleted.
    pub(super) fn could_be_settings(&self, path: &[u8]) -> bool {
        self.is_settings(path) || self.rule_patterns.is_match(path)
    }

    /// Whether `exclude` covers every file that the folder could hold.
    pub fn excludes_folder(&self, folder: &[u8]) -> bool {
        self.exclude.cover_folder(folder)
    }

    /// The setting that takes a path out of scope.
    pub fn exclusion_origin(&self, path: &[u8]) -> Option<&Origin> {
        self.exclude.first_match(path).or_else(|| self.rule_patterns.first_match(path))
    }
}
