//! Questions about refs and ancestry: what to check, and what to compare it with.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use git2::{Commit, ErrorCode, Oid, Tree};
use gix_hash::ObjectId;

use super::repo::{Repo, git_error};
use crate::error::{Error, Result};

const DEEPEN: &str = "This clone is shallow. Run `git fetch --unshallow`, or check out with `fetch-depth: 0` \
                      on GitHub or `GIT_DEPTH: 0` on GitLab.";

/// A stretch of history.
pub struct Stretch {
    pub tip: ObjectId,
    /// Newest first.
    pub commits: Vec<ObjectId>,
}

fn from_git2(oid: Oid) -> ObjectId {
    ObjectId::from_bytes_or_panic(oid.as_bytes())
}

fn to_git2(id: ObjectId) -> Result<Oid> {
    Oid::from_bytes(id.as_bytes()).or_git()
}

trait OrGit<T> {
    fn or_git(self) -> Result<T>;
}

impl<T> OrGit<T> for Result<T, git2::Error> {
    fn or_git(self) -> Result<T> {
        self.map_err(|error| git_error(&error))
    }
}

impl Repo {
    /// The commit that a revision names.
    pub fn resolve(&self, revision: &str) -> Result<ObjectId> {
        let commit = self.git.revparse_single(revision).and_then(|object| object.peel_to_commit());
        commit.map(|commit| from_git2(commit.id())).map_err(|error| {
            let remedy = if revision == "HEAD" && matches!(self.head(), Ok(None)) {
                "There is no commit yet. Make one, or use `driftgate check`."
            } else if self.git.is_shallow() {
                DEEPEN
            } else {
                "Check its spelling, or `git fetch` it."
            };
            let is_plain = error.code() == ErrorCode::NotFound;
            let detail = if is_plain { String::new() } else { format!(": {}", error.message()) };
            Error::new(format!("`{revision}` names no commit here{detail}"), remedy)
        })
    }

    /// The tree of a commit, or of a tag that leads to one or to a tree. A blob has none.
    pub fn tree_behind(&self, revision: &str) -> Result<Option<ObjectId>> {
        let mut object = self.git.revparse_single(revision).or_git()?;
        while let Some(tag) = object.as_tag() {
            object = tag.target().or_git()?;
        }
        Ok(object
            .as_commit()
            .map(Commit::tree_id)
            .or(object.as_tree().map(Tree::id))
            .map(from_git2))
    }

    /// Nothing before the first commit.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        match self.git.head() {
            Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(None),
            head => Ok(head.or_git()?.target().map(from_git2)),
        }
    }

    /// The parents that the next commit will have.
    pub fn next_parents(&self) -> Result<Vec<ObjectId>> {
        let mut parents = Vec::from_iter(self.head()?);
        // During `pre-merge-commit` there is no MERGE_HEAD yet, only these variables.
        let variables = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let mut others: Vec<_> =
            variables.filter_map(|name| Some(name.strip_prefix("GITHEAD_")?.to_owned())).collect();
        others.sort();
        others.extend(self.lines_of(&self.git.path().join("MERGE_HEAD"))?);
        for other in others {
            let parent = self.resolve(&other)?;
            if !parents.contains(&parent) {
                parents.push(parent);
            }
        }
        Ok(parents)
    }

    fn lines_of(&self, path: &std::path::Path) -> Result<Vec<String>> {
        match std::fs::read_to_string(path) {
            Ok(text) => Ok(text.lines().map(String::from).collect()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(Error::io("read", path, error)),
        }
    }

    /// The commits whose parents a shallow clone lacks.
    pub fn shallow_commits(&self) -> Result<HashSet<ObjectId>> {
        let lines = self.lines_of(&self.git.commondir().join("shallow"))?;
        Ok(lines.iter().filter_map(|line| line.parse().ok()).collect())
    }

    /// There are several after criss-cross merges.
    pub fn merge_bases(&self, base: &str, head: ObjectId) -> Result<Vec<ObjectId>> {
        match self.git.merge_bases(to_git2(self.resolve(base)?)?, to_git2(head)?) {
            Ok(bases) => Ok(bases.iter().copied().map(from_git2).collect()),
            Err(error) if error.code() == ErrorCode::NotFound => Err(Error::new(
                format!("`{base}` and {} have no merge base here", head.to_hex_with_len(12)),
                if self.git.is_shallow() {
                    DEEPEN
                } else {
                    "Pass a `--base` that shares history with the head, or run `driftgate audit`."
                },
            )),
            Err(error) => Err(git_error(&error)),
        }
    }

    fn is_ancestor(&self, ancestor: ObjectId, of: ObjectId) -> Result<bool> {
        self.git.graph_descendant_of(to_git2(of)?, to_git2(ancestor)?).or_git()
    }

    fn walk(&self, tips: &[ObjectId], hidden: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let mut walk = self.git.revwalk().or_git()?;
        for tip in tips {
            walk.push(to_git2(*tip)?).or_git()?;
        }
        for commit in hidden {
            walk.hide(to_git2(*commit)?).or_git()?;
        }
        walk.map(|commit| commit.map(from_git2).or_git()).collect()
    }

    /// Takes `REV`, `A..B` and `A...B`, as `git log` does.
    pub fn stretch(&self, range: &str) -> Result<Stretch> {
        fn or_head(revision: &str) -> &str {
            if revision.is_empty() { "HEAD" } else { revision }
        }
        let (tips, hidden) = if let Some((left, right)) = range.split_once("...") {
            let tip = self.resolve(or_head(right))?;
            (vec![tip, self.resolve(or_head(left))?], self.merge_bases(or_head(left), tip)?)
        } else if let Some((left, right)) = range.split_once("..") {
            (vec![self.resolve(or_head(right))?], vec![self.resolve(or_head(left))?])
        } else {
            (vec![self.resolve(range)?], Vec::new())
        };
        Ok(Stretch { tip: tips[0], commits: self.walk(&tips, &hidden)? })
    }

    /// The commits that refs matching the glob point at.
    pub fn ref_tips(&self, glob: &str) -> Result<Vec<ObjectId>> {
        let references = self.git.references_glob(glob).or_git()?.flatten();
        Ok(references
            .filter_map(|reference| Some(from_git2(reference.peel_to_commit().ok()?.id())))
            .collect())
    }

    /// The commits that a remote's refs point at, of those that are here too.
    pub fn ask_remote_tips(&self, remote: &str) -> Result<Vec<ObjectId>> {
        let output =
            Command::new("git").args(["ls-remote", "--", remote]).stderr(Stdio::inherit()).output();
        let listing = output.ok().filter(|output| output.status.success()).ok_or_else(|| {
            Error::new(
                "`git ls-remote` could not list what the remote has",
                "Run `git fetch`, and push again.",
            )
        })?;
        let ids = listing.stdout.lines().filter_map(|line| line.fields().next()?.to_str().ok());
        Ok(ids.filter_map(|id| self.resolve(id).ok()).collect())
    }

    /// What a pushed commit is compared with: the newest of the `known` commits that
    /// it builds on, and the one that it replaces. Nothing if it is itself known.
    pub fn push_bases(
        &self,
        pushed: ObjectId,
        replaced: Option<ObjectId>,
        known: &[ObjectId],
    ) -> Result<Option<Vec<ObjectId>>> {
        let new = self.walk(&[pushed], &[known, replaced.as_slice()].concat())?;
        if new.is_empty() {
            return Ok(None);
        }
        let mut seen: HashSet<_> = new.iter().copied().chain(replaced).collect();
        let mut boundary = Vec::from_iter(replaced);
        let shallow = self.shallow_commits()?;
        for commit in new.into_iter().filter(|commit| !shallow.contains(commit)) {
            boundary.extend(
                self.objects
                    .commit(commit)?
                    .parents
                    .into_iter()
                    .filter(|parent| seen.insert(*parent)),
            );
        }
        self.newest_of(&boundary).map(Some)
    }

    /// Drops repeats, and each commit that another one descends from.
    pub fn newest_of(&self, commits: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let mut newest: Vec<ObjectId> = Vec::new();
        'commits: for commit in commits {
            let mut kept = Vec::new();
            for other in &newest {
                if commit == other || self.is_ancestor(*commit, *other)? {
                    continue 'commits;
                }
                kept.extend((!self.is_ancestor(*other, *commit)?).then_some(*other));
            }
            kept.push(*commit);
            newest = kept;
        }
        Ok(newest)
    }
}
