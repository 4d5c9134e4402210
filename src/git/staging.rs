//! Asks Git what `git add` would do with files on disk. Only Git can run a file's filters, such as
//! the conversion of line ends.

use std::process::Command;

use bstr::{BString, ByteSlice};
use gix_hash::ObjectId;

use super::Repo;
use super::command::{matches_of, output_of};
use crate::error::{Error, Result};

impl Repo {
    /// The first of the paths that is untracked and ignored.
    pub fn first_ignored(&self, paths: &[&[u8]]) -> Result<Option<BString>> {
        let mut git = self.git_in_work_tree()?;
        // The prefix keeps a name that starts with a colon from being read as a pathspec.
        let input = bstr::concat(paths.iter().flat_map(|path| [b"./", *path, b"\0"]));
        let ignored =
            matches_of(git.args(["check-ignore", "-z", "--stdin"]), &input).map_err(failed)?;
        Ok(ignored.split_str("\0").find_map(|path| Some(path.strip_prefix(b"./")?.into())))
    }

    /// Stores each file's blob, as `git add` does, and leaves the index alone.
    pub fn store_blobs(&self, paths: &[&[u8]]) -> Result<Vec<ObjectId>> {
        let quote = |path: &&[u8]| {
            let escaped = path.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
            [b"\"", &escaped[..], b"\"\n"].concat()
        };
        let mut git = self.git_in_work_tree()?;
        git.args(["hash-object", "-w", "--stdin-paths"]);
        let ids = output_of(&mut git, &bstr::concat(paths.iter().map(quote))).map_err(failed)?;
        ids.lines().map(|id| ObjectId::from_hex(id).map_err(failed)).collect()
    }

    fn git_in_work_tree(&self) -> Result<Command> {
        let mut git = self.git();
        git.current_dir(self.work_tree()?).arg("--work-tree=.");
        Ok(git)
    }
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::repository(
        format!("Git cannot add these files: {error}"),
        "Name only files that `git add` takes.",
    )
}
