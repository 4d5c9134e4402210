//! Asks Git for a file's attributes, which patterns and macros in several files decide.

use std::path::Path;

use super::command::{git_from, output_of};
use crate::error::{Error, Result};

/// Whether Git merges the file at `path` in the work tree `root` by keeping both sides' lines.
pub fn is_merged_by_union(root: &Path, path: &str) -> Result<bool> {
    let mut git = git_from(root);
    git.args(["check-attr", "-z", "merge", "--", path]);
    let answer = output_of(&mut git, b"")
        .map_err(|error| Error::io("read the attributes of", &root.join(path), error))?;
    Ok(answer.ends_with(b"\0union\0"))
}
