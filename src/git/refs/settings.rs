//! What a repository's settings and environment say about where things are.

use std::env;
use std::path::{Path, PathBuf};

use git2::{Config, ObjectFormat, Repository};
use gix_hash::Kind;

use super::open::{git_error, open_trusted_work_tree, open_work_tree};
use crate::error::Result;
use crate::git::store::{LargeFiles, Objects, Promisor};

/// What a check of files on disk needs from the repository around them.
pub struct CheckoutSettings {
    /// The ignore files that are outside the work tree. A later one overrides an earlier one.
    pub exclude_files: Vec<PathBuf>,
    pub ignores_case: bool,
    pub index_path: PathBuf,
    pub hash: Kind,
    pub large_files: LargeFiles,
}

impl CheckoutSettings {
    /// Returns `None` if `root` is not the top of a work tree.
    pub fn read(root: &Path) -> Result<Option<Self>> {
        let Some(git) = open_work_tree(root)? else { return Ok(None) };
        let config = snapshot(&git)?;
        let personal = config
            .get_path("core.excludesFile")
            .ok()
            .map(|path| root.join(path))
            .or_else(default_excludes);
        Ok(Some(Self {
            exclude_files: personal
                .into_iter()
                .chain([git.commondir().join("info/exclude")])
                .collect(),
            ignores_case: config.get_bool("core.ignoreCase").unwrap_or(false),
            index_path: git.path().join("index"),
            hash: hash_kind(&git),
            large_files: large_files(&git, &config),
        }))
    }
}

/// Reading an object may start `git fetch`, so the owner of the repository must be trusted.
pub fn objects_of_work_tree(root: &Path) -> Result<Objects> {
    open_objects(&open_trusted_work_tree(root)?)
}

pub(super) fn open_objects(git: &Repository) -> Result<Objects> {
    let config = snapshot(git)?;
    let remotes = promisor_remotes(&config).map_err(git_error)?;
    let promisor =
        (!remotes.is_empty()).then(|| Promisor { git_dir: git.path().to_owned(), remotes });
    Ok(Objects::open(
        hash_kind(git),
        &git.commondir().join("objects"),
        promisor,
        large_files(git, &config),
    ))
}

/// Reads the configuration once. Otherwise libgit2 looks at its files again for each value.
fn snapshot(git: &Repository) -> Result<Config> {
    git.config().and_then(|mut config| config.snapshot()).map_err(git_error)
}

fn hash_kind(git: &Repository) -> Kind {
    if git.object_format() == ObjectFormat::Sha256 { Kind::Sha256 } else { Kind::Sha1 }
}

fn large_files(git: &Repository, config: &Config) -> LargeFiles {
    let lfs = config.get_path("lfs.storage").unwrap_or_else(|_| "lfs".into());
    LargeFiles::new(git.workdir().unwrap_or(git.path()), git.commondir(), &lfs)
}

fn default_excludes() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let in_home = || Some(variable("HOME").or_else(env::home_dir)?.join(".config"));
    Some(variable("XDG_CONFIG_HOME").or_else(in_home)?.join("git/ignore"))
}

/// The remotes from which a partial clone can fetch the objects that it lacks.
fn promisor_remotes(config: &Config) -> Result<Vec<String>, git2::Error> {
    let mut remotes = Vec::from_iter(config.get_string("extensions.partialClone"));
    config.entries(None)?.for_each(|entry| {
        let name = String::from_utf8_lossy(entry.name_bytes());
        if let Some(remote) =
            name.strip_prefix("remote.").and_then(|rest| rest.strip_suffix(".promisor"))
            && config.get_bool(&name).unwrap_or(false)
        {
            remotes.push(remote.to_owned());
        }
    })?;
    remotes.dedup();
    Ok(remotes)
}
