//! Fetches the objects that a partial clone left out. Only `git` has the user's credentials.

use std::path::PathBuf;

use gix_hash::ObjectId;

use crate::error::{Error, Result};
use crate::git::command::{git_in, output_of};

/// The command with which Git fetches missing objects, with the maintenance after it turned off.
const FETCH: &str = "-c fetch.negotiationAlgorithm=noop -c maintenance.auto=false fetch --quiet --no-tags \
                     --no-write-fetch-head --recurse-submodules=no --filter=blob:none --stdin --";

pub struct Promisor {
    pub git_dir: PathBuf,
    pub remotes: Vec<String>,
}

impl Promisor {
    pub fn fetch(&self, mut ids: Vec<ObjectId>) -> Result<()> {
        ids.sort_unstable();
        ids.dedup();
        let failed = |cause: &str| {
            Error::repository(
                format!(
                    "this partial clone lacks {} of the objects to check, and {cause}",
                    ids.len()
                ),
                "Make the remote reachable, or get them all with `git fetch --refetch \
                 --no-filter`.",
            )
        };
        if is_fetching_forbidden() {
            return Err(failed("GIT_NO_LAZY_FETCH forbids fetching them"));
        }
        let request: String = ids.iter().map(|id| format!("{id}\n")).collect();
        let mut complaint = String::new();
        for remote in &self.remotes {
            match output_of(
                git_in(&self.git_dir).args(FETCH.split(' ')).arg(remote),
                request.as_bytes(),
            ) {
                Ok(_) => return Ok(()),
                Err(error) => complaint = format!("fetching from `{remote}` failed: {error}"),
            }
        }
        Err(failed(&complaint))
    }
}

pub(super) fn is_fetching_forbidden() -> bool {
    std::env::var_os("GIT_NO_LAZY_FETCH").is_some_and(|value| value == "1" || value == "true")
}
