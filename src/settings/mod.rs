//! What rules and the configuration are written with: files, places in them, and path patterns.

mod day;
mod file;
mod patterns;

use bstr::BString;

pub use self::day::Day;
pub use self::file::{Origin, SettingsFile};
pub use self::patterns::{Patterns, fixed_start, unrooted};
use crate::error::{Error, Result};

pub const CONFIG_NAME: &str = "driftgate.toml";

/// A string, with the place where it was written.
pub type Text = toml::Spanned<String>;

/// A setting that is valid, and has no effect as things stand.
#[derive(Debug, Clone)]
pub struct UnusedSetting {
    pub why: String,
    pub origin: Origin,
}

/// The disk, the index or a commit, as far as reading settings needs them.
pub trait Files {
    fn read(&self, path: &[u8]) -> Result<Option<Vec<u8>>>;
    /// The file at `start`, or all files below it. The root is the empty path.
    fn list(&self, start: &[u8]) -> Result<Vec<BString>>;
}

/// A snapshot with nothing in it.
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn list(&self, _: &[u8]) -> Result<Vec<BString>> {
        Ok(Vec::new())
    }
}

/// A setting names a file that the snapshot lacks.
pub fn missing_file(origin: &Origin, cause: String) -> Error {
    origin.error(
        cause,
        "Correct the path. Hooks, gates and audits read it from Git, so `git add` a new file.",
    )
}

/// Insertions, deletions, substitutions and swaps of neighbours, letter case aside.
pub fn edit_distance(one: &str, other: &str) -> usize {
    strsim::osa_distance(&one.to_ascii_uppercase(), &other.to_ascii_uppercase())
}

pub fn nearest<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    names.into_iter().min_by_key(|name| edit_distance(text, name))
}
