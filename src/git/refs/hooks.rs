//! Where Git looks for a repository's hooks.

use std::path::PathBuf;

use bstr::ByteSlice;

use super::Repo;
use crate::error::{Error, Result};
use crate::git::command::matches_of;

/// The folder that `core.hooksPath` names, or else the default one.
pub enum HooksFolder {
    Own(PathBuf),
    /// The user's or the system's configuration names one folder for every repository.
    Shared,
    /// The setting is empty or names something like `/dev/null`, so Git runs no hook.
    Disabled,
}

impl Repo {
    /// Where Git looks for hooks while `core.hooksPath` is not set.
    pub fn default_hooks_folder(&self) -> PathBuf {
        self.git.commondir().join("hooks")
    }

    /// Where Git looks for the hook of this name. Git itself is asked for the setting, as it knows
    /// every form of conditional include.
    pub fn hooks_folder(&self, hook: &str) -> Result<HooksFolder> {
        let query = ["config", "--null", "--show-scope", "--type=path", "--get", "core.hooksPath"];
        let answer = matches_of(self.git().args(query), b"").map_err(|error| {
            Error::repository(
                format!("cannot ask Git where its hooks are: {error}"),
                "Check that `git config --list` works.",
            )
        })?;
        let mut fields = answer.split_str("\0");
        let (Some(scope), Some(path)) = (fields.next(), fields.next()) else {
            return Ok(HooksFolder::Own(self.default_hooks_folder()));
        };
        // A relative path starts where the hook runs: in the work tree, unless it receives a push.
        let work_tree = self.work_tree.as_deref().filter(|_| hook != "pre-receive");
        let folder = work_tree.unwrap_or(self.git.commondir()).join(path.to_path_lossy());
        Ok(if path.is_empty() || folder.exists() && !folder.is_dir() {
            HooksFolder::Disabled
        } else if matches!(scope, b"global" | b"system") {
            HooksFolder::Shared
        } else {
            HooksFolder::Own(folder)
        })
    }
}
