//! What the other side of a push has. Only its branches and tags count, as only those were checked.

use bstr::ByteSlice;
use gix_hash::ObjectId;

use super::Repo;
use super::command::output_of;
use crate::error::{Error, Result};

pub struct Receiver {
    /// The commits of its branches and tags, of those that are here too.
    pub tips: Vec<ObjectId>,
    /// The full name, as in `refs/heads/main`.
    pub default_branch: Option<String>,
    pub default_tip: Option<ObjectId>,
}

pub fn is_branch_or_tag(name: &str) -> bool {
    name.starts_with("refs/heads/") || name.starts_with("refs/tags/")
}

impl Repo {
    /// This repository, as a push finds it.
    pub fn as_receiver(&self) -> Result<Receiver> {
        let tips = [self.ref_tips("refs/heads/*")?, self.ref_tips("refs/tags/*")?].concat();
        Ok(Receiver {
            tips,
            default_branch: self.symbolic_target("HEAD"),
            default_tip: self.head()?,
        })
    }

    /// A remote, as its tracking refs show it. It is asked for what they do not show.
    pub fn receiver_at(&self, remote: Option<&str>, url: Option<&str>) -> Result<Receiver> {
        let folder =
            remote.map_or("refs/remotes/".into(), |remote| format!("refs/remotes/{remote}/"));
        let tips = self.ref_tips(&format!("{folder}*"))?;
        let default = self.symbolic_target(&format!("{folder}HEAD"));
        let tracked = Receiver {
            default_tip: default.as_ref().and_then(|name| self.ref_target(name)),
            default_branch: default.map(|name| name.replacen(&folder, "refs/heads/", 1)),
            tips,
        };
        match url.or(remote) {
            Some(address) if tracked.default_tip.is_none() => self.ask(address, &folder, tracked),
            _ => Ok(tracked),
        }
    }

    /// `folder` holds the tracking refs that gave `receiver`.
    fn ask(&self, address: &str, folder: &str, mut receiver: Receiver) -> Result<Receiver> {
        let listing = output_of(self.git().args(["ls-remote", "--symref", "--", address]), b"");
        let listing = listing.map_err(|error| {
            let remedy = "Run `git fetch` and `git remote set-head origin --auto`, and push again.";
            Error::repository(format!("cannot list what the remote has: {error}"), remedy)
        })?;
        for (target, name) in
            listing.to_str_lossy().lines().filter_map(|line| line.split_once('\t'))
        {
            let known = || target.parse().map_or(Ok(None), |id| self.objects.known_commit(id));
            match (target.strip_prefix("ref: "), name) {
                (Some(branch), "HEAD") => receiver.default_branch = Some(branch.to_owned()),
                (None, "HEAD") => receiver.default_tip = known()?,
                (None, name) if is_branch_or_tag(name) => receiver.tips.extend(known()?),
                _ => {}
            }
        }
        // The branch may have moved on since it was fetched.
        let fetched = || {
            self.ref_target(&receiver.default_branch.as_ref()?.replacen("refs/heads/", folder, 1))
        };
        receiver.default_tip = receiver.default_tip.or_else(fetched);
        Ok(receiver)
    }
}
