//! Finds and opens a repository with libgit2, and refuses one whose owner Git does not trust.

use std::env;
use std::path::Path;
use std::sync::Mutex;

use git2::{ErrorCode, Repository, RepositoryOpenFlags as Flags};

use crate::error::{Error, Result};
use crate::git::command::{git_from, output_of};
use crate::shell;

/// Extensions that libgit2 does not know, and that change nothing we ask it for.
const HARMLESS_EXTENSIONS: [&str; 4] =
    ["partialclone", "submodulepathconfig", "compatobjectformat", "noop-v1"];

/// Opens the repository that Git would use in the current folder.
pub(super) fn open_from_env() -> Result<Repository> {
    open_trusted(discover, Path::new("."))
}

/// Opens the repository of the work tree at `root`, if Git trusts its owner.
pub(super) fn open_trusted_work_tree(root: &Path) -> Result<Repository> {
    open_trusted(|| open_at(root), root)
}

fn open_trusted(
    open: impl Fn() -> Result<Repository, git2::Error>,
    folder: &Path,
) -> Result<Repository> {
    // libgit2 misses a `safe.directory` that CI systems pass in the environment, so Git is asked.
    let git_trusts_owner =
        || output_of(git_from(folder).args(["rev-parse", "--git-dir"]), b"").is_ok();
    open_with(open, git_trusts_owner).map_err(|error| match error.code() {
        ErrorCode::NotFound => Error::repository(
            "this folder is not in a Git repository",
            "Run it inside one, or check plain files with `driftgate check PATH`.",
        ),
        ErrorCode::Owner => untrusted(&error),
        _ => git_error(error),
    })
}

fn open_at(root: &Path) -> Result<Repository, git2::Error> {
    Repository::open_ext(root, Flags::FROM_ENV | Flags::NO_SEARCH, None::<&Path>)
}

/// Opens the repository at `root`, whoever owns it. That is safe only for reading settings which
/// start no program.
pub(super) fn open_work_tree(root: &Path) -> Result<Option<Repository>> {
    match open_with(|| open_at(root), || true) {
        Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
        opened => opened.map(Some).map_err(git_error),
    }
}

#[expect(unsafe_code, reason = "libgit2's options are global")]
fn open_with(
    open: impl Fn() -> Result<Repository, git2::Error>,
    trusts_owner: impl Fn() -> bool,
) -> Result<Repository, git2::Error> {
    static OPTIONS: Mutex<()> = Mutex::new(());
    let _only_thread = OPTIONS.lock();
    // SAFETY: libgit2 reads these options only while it opens a repository, and the lock covers
    // that.
    unsafe {
        git2::opts::set_extensions(&HARMLESS_EXTENSIONS)?;
        git2::opts::set_verify_owner_validation(true)?;
    }
    match open() {
        Err(error) if error.code() == ErrorCode::Owner && trusts_owner() => {
            // SAFETY: as above.
            unsafe { git2::opts::set_verify_owner_validation(false)? };
            open()
        }
        opened => opened,
    }
}

/// libgit2 resolves a relative `GIT_WORK_TREE` against the wrong folder. So when that is set, the
/// repository is opened as if it were bare, and `Repo::open` works out the work tree.
fn discover() -> Result<Repository, git2::Error> {
    if env::var_os("GIT_WORK_TREE").is_none() {
        return Repository::open_from_env();
    }
    let no_ceiling = None::<&Path>;
    let git_dir = match env::var_os("GIT_DIR") {
        Some(path) => path.into(),
        None => Repository::discover_path(".", no_ceiling)?,
    };
    Repository::open_ext(git_dir, Flags::FROM_ENV | Flags::BARE | Flags::NO_SEARCH, no_ceiling)
}

fn untrusted(error: &git2::Error) -> Error {
    // Only libgit2's message knows which folder it found.
    let quoted = error.message().split_once('\'').and_then(|(_, rest)| rest.rsplit_once('\''));
    let folder = shell::quote(quoted.map_or("PATH", |(folder, _)| folder));
    Error::repository(
        format!("Git does not trust this repository's owner: {}", error.message()),
        format!("If you trust them, run: git config --global --add safe.directory {folder}"),
    )
}

pub(super) fn git_error(error: git2::Error) -> Error {
    Error::repository(
        format!("cannot read the repository: {}", error.message()),
        "`git status` and `git fsck` show what is wrong with it.",
    )
}
