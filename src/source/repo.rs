//! Opens the repository that Git would use here, with the environment that hooks get.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use git2::{ErrorCode, ObjectFormat, Repository, RepositoryOpenFlags};
use gix_hash::Kind;

use super::objects::Objects;
use super::promisor::Promisor;
use super::snapshot::Snapshot;
use crate::error::{Error, Result};

pub struct Repo {
    pub(super) git: Repository,
    pub objects: Objects,
    work_tree: Option<PathBuf>,
}

impl Repo {
    pub fn open() -> Result<Self> {
        let git = open_git().map_err(|error| match error.code() {
            ErrorCode::NotFound => Error::new(
                "this folder is not in a Git repository",
                "Run it inside one, or check plain files with `driftgate check PATH`.",
            ),
            ErrorCode::Owner => untrusted(&error),
            _ => git_error(&error),
        })?;
        let hash =
            if git.object_format() == ObjectFormat::Sha256 { Kind::Sha256 } else { Kind::Sha1 };
        // During `pre-receive`, these two name the quarantine and the real store.
        let main = env::var_os("GIT_OBJECT_DIRECTORY")
            .map_or_else(|| git.commondir().join("objects"), PathBuf::from);
        let alternates = env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES");
        let folders =
            std::iter::once(main).chain(alternates.iter().flat_map(env::split_paths)).collect();

        let config = git.config().map_err(|error| git_error(&error))?;
        let remotes = promisor_remotes(&config).map_err(|error| git_error(&error))?;
        let promisor =
            (!remotes.is_empty()).then(|| Promisor { git_dir: git.path().to_owned(), remotes });
        let lfs =
            git.commondir().join(config.get_path("lfs.storage").unwrap_or_else(|_| "lfs".into()));
        let named = env::var_os("GIT_WORK_TREE").and_then(|path| std::path::absolute(path).ok());
        let work_tree = named.or_else(|| git.workdir().map(Path::to_owned));
        Ok(Self {
            work_tree,
            objects: Objects::open(hash, folders, promisor, lfs.join("objects"))?,
            git,
        })
    }

    pub fn work_tree(&self) -> Result<&Path> {
        self.work_tree.as_deref().ok_or_else(|| {
            Error::new(
                "this repository is bare, so it has no index and no work tree",
                "Use `driftgate audit` or `driftgate check --base REV` here.",
            )
        })
    }

    pub fn is_bare(&self) -> bool {
        self.work_tree.is_none()
    }

    /// The index that the next commit is made from. `git commit -a` names a temporary one.
    pub fn index(&self) -> Result<Snapshot<'_>> {
        let root = self.work_tree()?;
        let (hash, options) = (self.objects.hash, gix_index::decode::Options::default());
        // Like Git, this does not verify the checksum on every read.
        let (path, read) = match env::var_os("GIT_INDEX_FILE").map(|path| root.join(path)) {
            Some(path) => (path.clone(), gix_index::File::at(path, hash, true, options)),
            None => {
                let path = self.git.path().join("index");
                (path.clone(), gix_index::File::at_or_default(path, hash, true, options))
            }
        };
        let index = read.map_err(|error| {
            Error::new(
                format!("cannot read the index `{}`: {error}", path.display()),
                "If `git status` fails too, remove that file and run `git reset` to rebuild it.",
            )
        })?;
        Ok(Snapshot::of_index(&self.objects, index))
    }

    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let config = self.git.config().map_err(|error| git_error(&error))?;
        Ok(match config.get_path("core.hooksPath") {
            Ok(path) => self.work_tree.as_deref().unwrap_or(self.git.path()).join(path),
            Err(_) => self.git.commondir().join("hooks"),
        })
    }
}

#[expect(unsafe_code, reason = "libgit2's options are global; they are set before its first use")]
fn open_git() -> Result<Repository, git2::Error> {
    static CONFIGURED: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _only_thread = CONFIGURED.lock();
    // SAFETY: every repository is opened under the lock above, and no command
    // uses one while another is being opened.
    unsafe {
        git2::opts::set_extensions(&["partialclone"])?;
        git2::opts::strict_hash_verification(false);
        git2::opts::enable_caching(false);
    }
    match open_from_env() {
        // libgit2 misses a `safe.directory` that CI systems pass in the environment.
        Err(error) if error.code() == ErrorCode::Owner && git_trusts_owner() => {
            // SAFETY: as above.
            unsafe { git2::opts::set_verify_owner_validation(false)? };
            open_from_env()
        }
        opened => opened,
    }
}

/// libgit2 takes `GIT_WORK_TREE` from the wrong folder, so then it is shown only the Git folder.
fn open_from_env() -> Result<Repository, git2::Error> {
    if env::var_os("GIT_WORK_TREE").is_none() {
        return Repository::open_from_env();
    }
    let no_ceiling = None::<&Path>;
    let git_dir = env::var_os("GIT_DIR")
        .map_or_else(|| Repository::discover_path(".", no_ceiling), |path| Ok(path.into()))?;
    let flags =
        RepositoryOpenFlags::FROM_ENV | RepositoryOpenFlags::BARE | RepositoryOpenFlags::NO_SEARCH;
    Repository::open_ext(git_dir, flags, no_ceiling)
}

fn untrusted(error: &git2::Error) -> Error {
    // Only libgit2's message knows which folder it found.
    let quoted = error.message().split_once('\'').and_then(|(_, rest)| rest.rsplit_once('\''));
    let folder = quoted.map_or("PATH", |(folder, _)| folder).replace('\'', r"'\''");
    Error::new(
        format!("Git does not trust this repository's owner: {}", error.message()),
        format!("If you do, run: git config --global --add safe.directory '{folder}'"),
    )
}

fn git_trusts_owner() -> bool {
    let mut git = Command::new("git");
    git.args(["rev-parse", "--git-dir"]).stdout(Stdio::null()).stderr(Stdio::null());
    git.status().is_ok_and(|status| status.success())
}

fn promisor_remotes(config: &git2::Config) -> Result<Vec<String>, git2::Error> {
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

pub(super) fn git_error(error: &git2::Error) -> Error {
    Error::new(
        format!("cannot read the repository: {}", error.message()),
        "`git status` and `git fsck` show what is wrong with it.",
    )
}
