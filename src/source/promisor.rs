//! Fetches the objects that a partial clone left out. Only `git` has the user's credentials.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use gix_hash::ObjectId;

use crate::error::{Error, Result};

pub(super) struct Promisor {
    pub git_dir: PathBuf,
    pub remotes: Vec<String>,
}

impl Promisor {
    pub fn fetch(&self, mut ids: Vec<ObjectId>) -> Result<()> {
        ids.sort_unstable();
        ids.dedup();
        let failed = |cause: &str| {
            Error::new(
                format!(
                    "this partial clone lacks {} of the objects to check, and {cause}",
                    ids.len()
                ),
                "Make the remote reachable, or get them all with `git fetch --refetch --no-filter`.",
            )
        };
        if std::env::var_os("GIT_NO_LAZY_FETCH")
            .is_some_and(|value| value == "1" || value == "true")
        {
            return Err(failed("GIT_NO_LAZY_FETCH forbids fetching them"));
        }
        let request: String = ids.iter().map(|id| format!("{id}\n")).collect();
        let mut complaint = String::new();
        for remote in &self.remotes {
            match self.fetch_from(remote, &request) {
                Ok(()) => return Ok(()),
                Err(error) => complaint = format!("fetching from `{remote}` failed: {error}"),
            }
        }
        Err(failed(&complaint))
    }

    /// The command that Git runs for itself, less the maintenance that may follow it.
    fn fetch_from(&self, remote: &str, request: &str) -> std::io::Result<()> {
        let mut git = Command::new("git")
            .arg("--git-dir")
            .arg(&self.git_dir)
            .args([
                "-c",
                "fetch.negotiationAlgorithm=noop",
                "-c",
                "maintenance.auto=false",
                "fetch",
                "--quiet",
            ])
            .args([
                "--no-tags",
                "--no-write-fetch-head",
                "--recurse-submodules=no",
                "--filter=blob:none",
            ])
            .args(["--stdin", "--", remote])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()?;
        // If Git stops reading early, its status and message say why.
        let _ = git.stdin.take().map(|mut stdin| stdin.write_all(request.as_bytes()));
        let output = git.wait_with_output()?;
        if output.status.success() {
            return Ok(());
        }
        Err(std::io::Error::other(output.stderr.lines().next().unwrap_or_default().to_str_lossy()))
    }
}
