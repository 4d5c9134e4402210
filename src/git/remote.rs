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

#[derive(Clone)]
pub struct Receiver {
    /// The commits at the tips of its branches and tags, as far as this repository has them too.
    pub tips: Vec<ObjectId>,
    /// The full name, as in `refs/heads/main`.
    default_branch: Option<String>,
    pub default_tip: Option<ObjectId>,
    /// The tips are as they were last fetched, so a branch may since have moved or gone.
    pub may_be_stale: bool,
}

impl Receiver {
    /// Whether this is the full name of the default branch.
    pub fn is_default(&self, name: &str) -> bool {
        self.default_branch.as_deref() == Some(name)
    }

    /// The same, with no branch but the default one.
    pub fn without_other_branches(&self) -> Self {
        Self { tips: Vec::from_iter(self.default_tip), ..self.clone() }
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
            may_be_stale: false,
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
            may_be_stale: true,
        })
    }

    /// The remote at `address`, as it lists itself when it is asked.
    pub fn listed_receiver(&self, remote: Option<&str>, address: &str) -> Result<Receiver> {
        let listing = output_of(self.git().args(["ls-remote", "--symref", "--", address]), b"");
        let listing = listing.map_err(|error| {
            let remedy = "Run `git fetch` and `git remote set-head origin --auto`, and push again.";
            Error::repository(format!("cannot list what the remote has: {error}"), remedy)
        })?;
        let listing = listing.to_str_lossy();
        let mut receiver = Receiver {
            tips: Vec::new(),
            default_tip: None,
            may_be_stale: false,
            ..self.tracked_receiver(remote)?
        };
        // If a branch has moved on to a commit that is not here, the last one that was fetched
        // stands in.
        let last_fetched =
            |name: &str| self.ref_target(&(tracking_prefix(remote) + name.strip_prefix(BRANCHES)?));
        for (target, name) in listing.lines().filter_map(|line| line.split_once('\t')) {
            let known = || target.parse().map_or(Ok(None), |id| self.objects.known_commit(id));
            match (target.strip_prefix("ref: "), name) {
                (Some(branch), "HEAD") => receiver.default_branch = Some(branch.to_owned()),
                (None, "HEAD") => receiver.default_tip = known()?,
                (None, name) if is_branch_or_tag(name) => {
                    receiver.tips.extend(known()?.or_else(|| last_fetched(name)));
                }
                _ => {}
            }
        }
        receiver.default_tip =
            receiver.default_tip.or_else(|| last_fetched(receiver.default_branch.as_ref()?));
        Ok(receiver)
    }
}
