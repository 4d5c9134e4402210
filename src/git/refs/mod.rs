//! An open repository, with its refs and its settings. This folder is the only user of git2.
//!
//! `open` finds the repository as Git would, and checks that its owner is trusted. `settings` reads
//! where its objects, index and ignore files are, and `hooks` where its hooks are. This file
//! defines [`Repo`], and reads refs and the state of a merge.

mod hooks;
mod open;
mod settings;

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use git2::{ErrorCode, Oid, Repository};
use gix_hash::ObjectId;

pub use self::hooks::HooksFolder;
use self::open::{git_error, open_from_env};
pub(super) use self::settings::{CheckoutSettings, objects_of_work_tree};
use super::ancestry::CommitSet;
use super::command::git_in;
use super::store::Objects;
use super::tree::{Snapshot, read_index};
use crate::error::{Error, Result};

pub struct Repo {
    git: Repository,
    pub objects: Objects,
    work_tree: Option<PathBuf>,
}

impl Repo {
    /// Opens the repository that Git would use here, with the environment that hooks get.
    pub fn open() -> Result<Self> {
        let git = open_from_env()?;
        let named = env::var_os("GIT_WORK_TREE").and_then(|path| std::path::absolute(path).ok());
        let work_tree = named.or_else(|| git.workdir().map(Path::to_owned));
        Ok(Self { objects: settings::open_objects(&git)?, work_tree, git })
    }

    pub fn work_tree(&self) -> Result<&Path> {
        self.work_tree.as_deref().ok_or_else(|| {
            Error::usage(
                "this repository is bare, so it has no index and no work tree",
                "Use `driftgate audit` or `driftgate check --base REV` here.",
            )
        })
    }

    pub fn is_bare(&self) -> bool {
        self.work_tree.is_none()
    }

    /// The folder that holds this work tree's index, or the repository itself if it is bare.
    pub fn git_folder(&self) -> &Path {
        self.git.path()
    }

    pub(super) fn is_shallow(&self) -> bool {
        self.git.is_shallow()
    }

    /// A `git` command for this repository.
    pub(super) fn git(&self) -> Command {
        git_in(self.git.path())
    }

    /// The index that the next commit is made from. `git commit -a` names a temporary one.
    pub fn index(&self) -> Result<Snapshot<'_>> {
        let root = self.work_tree()?;
        let path = match env::var_os("GIT_INDEX_FILE").map(|path| root.join(path)) {
            // A missing index counts as empty, which would pass any check. So one that Git names
            // must exist.
            Some(path) => path
                .metadata()
                .map(|_| path.clone())
                .map_err(|error| Error::io("read the index", &path, error))?,
            None => self.git.path().join("index"),
        };
        Ok(Snapshot::of_index(&self.objects, read_index(&path, self.objects.hash)?))
    }

    /// The commit at `HEAD`, or `None` before the first commit.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        match self.git.head() {
            Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(None),
            head => Ok(head.map_err(git_error)?.target().map(object_id)),
        }
    }

    /// What a ref points at, by its full or its short name.
    pub fn ref_target(&self, name: &str) -> Option<ObjectId> {
        // libgit2 takes the empty name for HEAD.
        let name = Some(name).filter(|name| !name.is_empty())?;
        let reference = self.git.resolve_reference_from_short_name(name).ok()?;
        reference.resolve().ok()?.target().map(object_id)
    }

    /// The full name that a symbolic ref points at, even if that does not exist yet.
    pub(super) fn symbolic_target(&self, name: &str) -> Option<String> {
        let reference = self.git.find_reference(name).ok()?;
        Some(String::from_utf8_lossy(reference.symbolic_target_bytes()?).into_owned())
    }

    /// The commits at the tips of the refs whose names start with `prefix`.
    pub(super) fn tips_under(&self, prefix: &str) -> Result<Vec<ObjectId>> {
        let references =
            self.git.references_glob(&format!("{prefix}*")).map_err(git_error)?.flatten();
        let targets = references.filter_map(|reference| reference.target().map(object_id));
        targets.filter_map(|id| self.objects.known_commit(id).transpose()).collect()
    }

    /// The parents that the next commit will have.
    pub fn next_parents(&self) -> Result<Vec<ObjectId>> {
        let mut parents = Vec::from_iter(self.head()?);
        // During `pre-merge-commit` there is no MERGE_HEAD yet, only these variables.
        let variables = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let mut others: Vec<_> =
            variables.filter_map(|name| Some(name.strip_prefix("GITHEAD_")?.to_owned())).collect();
        others.sort();
        others.extend(lines_of(&self.git.path().join("MERGE_HEAD"))?);
        for other in others {
            let parent = self.resolve(&other)?;
            if !parents.contains(&parent) {
                parents.push(parent);
            }
        }
        Ok(parents)
    }

    /// The commits whose parents a shallow clone lacks.
    pub(super) fn shallow_commits(&self) -> Result<CommitSet> {
        let lines = lines_of(&self.git.commondir().join("shallow"))?;
        Ok(lines.iter().filter_map(|line| line.parse().ok()).collect())
    }
}

fn object_id(oid: Oid) -> ObjectId {
    ObjectId::from_bytes_or_panic(oid.as_bytes())
}

/// The lines of a file, or none if the file does not exist.
fn lines_of(path: &Path) -> Result<Vec<String>> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(text.lines().map(String::from).collect()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Error::io("read", path, error)),
    }
}
