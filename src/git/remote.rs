//! What the receiving side of a push has.
//!
//! Only its branches and tags count. Other refs, such as those of pull requests, can hold commits
//! that no hook has checked.

use bstr::ByteSlice;
use gix_hash::ObjectId;

use super::Repo;
use super::command::output_of;
use crate::error::{Error, Result};

const BRANCHES: &str = "refs/heads/";
const TAGS: &str = "refs/tags/";

#[derive(Clone, PartialEq)]
pub struct Receiver {
    /// The commits at the tips of its branches and tags, as far as this repository has them too.
    pub tips: Vec<ObjectId>,
    /// The full name, as in `refs/heads/main`.
    default_branch: Option<String>,
    pub default_tip: Option<ObjectId>,
}

impl Receiver {
    /// Whether this is the full name of the default branch.
    pub fn is_default(&self, name: &str) -> bool {
        self.default_branch.as_deref() == Some(name)
    }
}

pub fn is_branch_or_tag(name: &str) -> bool {
    name.starts_with(BRANCHES) || name.starts_with(TAGS)
}

/// The start of the names of a remote's tracking refs, or of all remotes' if it has no name.
fn tracking_prefix(remote: Option<&str>) -> String {
    remote.map_or("refs/remotes/".into(), |remote| format!("refs/remotes/{remote}/"))
}

impl Repo {
    /// This repository as the receiver, for a hook on the server.
    pub fn as_receiver(&self) -> Result<Receiver> {
        // A detached HEAD is no branch, so it names no default.
        let default_branch = self.symbolic_target("HEAD");
        Ok(Receiver {
            tips: [self.tips_under(BRANCHES)?, self.tips_under(TAGS)?].concat(),
            default_tip: default_branch.as_ref().and_then(|name| self.ref_target(name)),
            default_branch,
        })
    }

    /// A remote as its tracking refs show it. They show no tags, and may not name the default
    /// branch.
    pub fn tracked_receiver(&self, remote: Option<&str>) -> Result<Receiver> {
        let prefix = tracking_prefix(remote);
        let default = self.symbolic_target(&format!("{prefix}HEAD"));
        Ok(Receiver {
            tips: self.tips_under(&prefix)?,
            default_tip: default.as_ref().and_then(|name| self.ref_target(name)),
            default_branch: default.map(|name| name.replacen(&prefix, BRANCHES, 1)),
        })
    }

    /// The same, together with what the remote at `address` lists when it is asked.
    pub fn listed_receiver(&self, remote: Option<&str>, address: &str) -> Result<Receiver> {
        let listing = output_of(self.git().args(["ls-remote", "--symref", "--", address]), b"");
        let listing = listing.map_err(|error| {
            let remedy = "Run `git fetch` and `git remote set-head origin --auto`, and push again.";
            Error::repository(format!("cannot list what the remote has: {error}"), remedy)
        })?;
        let listing = listing.to_str_lossy();
        let mut receiver = self.tracked_receiver(remote)?;
        receiver.default_tip = None;
        for (target, name) in listing.lines().filter_map(|line| line.split_once('\t')) {
            let known = || target.parse().map_or(Ok(None), |id| self.objects.known_commit(id));
            match (target.strip_prefix("ref: "), name) {
                (Some(branch), "HEAD") => receiver.default_branch = Some(branch.to_owned()),
                (None, "HEAD") => receiver.default_tip = known()?,
                (None, name) if is_branch_or_tag(name) => receiver.tips.extend(known()?),
                _ => {}
            }
        }
        // If the default branch has moved on to a commit that is not here, the last one that was
        // fetched stands in.
        let last_fetched = || {
            let branch = receiver.default_branch.as_ref()?;
            self.ref_target(&branch.replacen(BRANCHES, &tracking_prefix(remote), 1))
        };
        receiver.default_tip = receiver.default_tip.or_else(last_fetched);
        Ok(receiver)
    }
}
