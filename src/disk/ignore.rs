//! The ignore files that apply in a folder, matched as Git matches them.

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;

use crate::input::file_name;

#[derive(Clone)]
pub(super) struct Ignores {
    /// A later file overrides an earlier one.
    files: Vec<Arc<IgnoreFile>>,
    case: Case,
}

struct IgnoreFile {
    patterns: Vec<Pattern>,
    /// The length of the path of the folder that the patterns are relative to, with its slash.
    prefix: usize,
}

impl Ignores {
    pub fn new(ignores_case: bool) -> Self {
        Self { files: Vec::new(), case: if ignores_case { Case::Fold } else { Case::Sensitive } }
    }

    /// Adds a file that overrides the others. If it cannot be read it ignores nothing, so more
    /// files are checked and never fewer.
    pub fn add(&mut self, file: &Path, prefix: usize) {
        let Ok(bytes) = std::fs::read(file) else { return };
        let has_precious_syntax = false;
        let patterns =
            gix_ignore::parse(&bytes, has_precious_syntax).map(|(pattern, ..)| pattern).collect();
        self.files.push(Arc::new(IgnoreFile { patterns, prefix }));
    }

    /// Adds a folder's `.gitignore`. Git does not follow one that is a link.
    pub fn add_folder(&mut self, location: &Path, prefix: usize) {
        let file = location.join(".gitignore");
        if !file.is_symlink() {
            self.add(&file, prefix);
        }
    }

    /// Whether Git ignores the path. The last pattern that matches decides.
    pub fn ignore(&self, path: &[u8], is_folder: bool) -> bool {
        let deciding = self.files.iter().rev().find_map(|file| {
            let path = path[file.prefix..].as_bstr();
            let name_start = Some(path.len() - file_name(path).len()).filter(|start| *start > 0);
            file.patterns.iter().rfind(|pattern| {
                pattern.matches_repo_relative_path(
                    path,
                    name_start,
                    Some(is_folder),
                    self.case,
                    Mode::NO_MATCH_SLASH_LITERAL,
                )
            })
        });
        deciding.is_some_and(|pattern| !pattern.is_negative())
    }
}
