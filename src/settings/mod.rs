//! The building blocks that the configuration and the rule files share.
//!
//! Settings are read through [`Files`], so the same code loads them from the disk, the index or a
//! commit. `file` keeps the text of each one, so that an error can point at the setting that caused
//! it. `patterns` and `day` read two kinds of value: path patterns and dates.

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

/// A setting that is valid but has no effect, which `audit` points out.
#[derive(Debug, Clone)]
pub struct UnusedSetting {
    pub why: String,
    pub origin: Origin,
}

/// Where settings are read from: the disk, the index or a commit.
pub trait Files {
    /// The content of the file at a path from the root, or `None` if there is none.
    fn read(&self, path: &[u8]) -> Result<Option<Vec<u8>>>;
    /// The file at `start`, or all files below it. The root is the empty path.
    fn list(&self, start: &[u8]) -> Result<Vec<BString>>;
}

/// A source with no files, which leaves only the built-in rules.
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn list(&self, _: &[u8]) -> Result<Vec<BString>> {
        Ok(Vec::new())
    }
}

/// The error for a setting that names a file which does not exist.
pub fn missing_file(origin: &Origin, cause: String) -> Error {
    origin.error(
        cause,
        "Correct the path. Hooks, gates and audits read it from Git, so `git add` a new file.",
    )
}

/// How many characters must be inserted, deleted, replaced or swapped with a neighbour to turn one
/// text into the other. Letter case is ignored.
pub fn edit_distance(one: &str, other: &str) -> usize {
    strsim::osa_distance(&one.to_ascii_uppercase(), &other.to_ascii_uppercase())
}

pub fn nearest<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    names.into_iter().min_by_key(|name| edit_distance(text, name))
}
