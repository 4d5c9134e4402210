//! A project as it is on disk.
//!
//! [`Disk`] finds the project's root, and converts between two ways to name a file. A *location* is
//! what the operating system opens. A *path* starts at the root and has forward slashes, as in Git
//! and in reports.
//!
//! `walk` lists a folder as Git sees it, with the patterns from `ignore`. `settings` reads and
//! saves the configuration and the baseline, also in a sparse checkout. Every write goes through
//! `save`.

mod ignore;
mod save;
mod settings;
mod walk;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bstr::{BString, ByteSlice, ByteVec};

pub use self::save::{FileRole, is_executable, save};
pub use self::walk::{FolderWalk, Untracked};
use crate::error::{Error, Result};
use crate::git::{Checkout, LargeFiles};
use crate::input::{Content, annex_link_at};
use crate::settings::CONFIG_NAME;

pub struct Disk {
    pub root: PathBuf,
    /// Opened on first use, which saves a millisecond when one file is checked.
    checkout: OnceLock<Result<Option<Checkout>>>,
}

impl std::fmt::Debug for Disk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.root.fmt(f)
    }
}

/// A file or folder that the user named.
pub struct Target {
    pub location: PathBuf,
    /// The path from the root. For a target outside the project, it is the name that was given.
    pub path: BString,
    pub is_folder: bool,
    pub is_inside: bool,
}

impl Target {
    /// Whether a path from the root is this target, or lies below it.
    pub fn holds(&self, path: &[u8]) -> bool {
        self.is_inside && is_at_or_below(path, &self.path)
    }
}

pub fn is_at_or_below(path: &[u8], start: &[u8]) -> bool {
    start.is_empty() || matches!(path.strip_prefix(start), Some([] | [b'/', ..]))
}

impl Disk {
    pub fn discover() -> Result<Self> {
        Self::around(Path::new("."))
    }

    /// The project that a folder is in. Its root is the top of the Git work tree. Outside a
    /// repository, it is the nearest folder with a configuration, or else `folder` itself.
    pub fn around(folder: &Path) -> Result<Self> {
        let here = folder.canonicalize().map_err(|error| Error::io("find", folder, error))?;
        let work_tree = here.ancestors().find(|folder| is_repository(folder));
        let configured = || here.ancestors().find(|folder| folder.join(CONFIG_NAME).exists());
        let root = work_tree.or_else(configured).unwrap_or(&here);
        Ok(Self { root: root.to_owned(), checkout: OnceLock::new() })
    }

    /// What Git knows of these files, or `None` outside a repository.
    pub fn checkout(&self) -> Result<Option<&Checkout>> {
        let open = || {
            if is_repository(&self.root) {
                Checkout::open(dunce::simplified(&self.root))
            } else {
                Ok(None)
            }
        };
        self.checkout.get_or_init(open).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// The folder in which Git keeps this work tree's index. Finding it opens no repository.
    fn git_folder(&self) -> Option<PathBuf> {
        let dot_git = self.root.join(".git");
        if dot_git.is_dir() {
            return Some(dot_git);
        }
        // In a linked work tree or a submodule, `.git` is a file that names the folder.
        let link = std::fs::read(dot_git).ok()?;
        Some(self.location_of(link.strip_prefix(b"gitdir: ")?.trim_ascii_end()))
    }

    pub fn large_files(&self) -> Option<&LargeFiles> {
        Some(&self.checkout().ok()??.settings.large_files)
    }

    pub fn location_of(&self, path: &[u8]) -> PathBuf {
        self.root.join(path.to_path_lossy().as_ref())
    }

    /// The folder at a path from the root. The root itself is the empty path.
    pub fn folder(&self, path: &[u8]) -> Target {
        Target {
            location: self.location_of(path),
            path: path.into(),
            is_folder: true,
            is_inside: true,
        }
    }

    /// Looks up a file or folder that the user named. It must exist.
    pub fn target(&self, given: &Path) -> Result<Target> {
        let failed = |error| Error::io("read", given, error);
        // The link of a git-annex file leads nowhere while its content is absent.
        let is_folder =
            annex_link_at(given).is_none() && given.metadata().map_err(failed)?.is_dir();
        // A link to a file keeps its own name, which decides its kind. Any other file gets the
        // name that it is stored under, in whatever letter case it was typed.
        let location = match (given.parent(), given.file_name()) {
            (Some(parent), Some(name)) if !is_folder && given.is_symlink() => {
                Path::new(".").join(parent).canonicalize().map_err(failed)?.join(name)
            }
            _ => given.canonicalize().map_err(failed)?,
        };
        let inside = location.strip_prefix(&self.root).ok();
        let path = with_slashes(inside.unwrap_or(given.components().as_path()));
        Ok(Target { path, is_folder, is_inside: inside.is_some(), location })
    }

    pub fn is_in_nested_repository(&self, target: &Target) -> bool {
        target.location.ancestors().take_while(|folder| *folder != self.root).any(is_repository)
    }

    /// The path that reports show for a file or folder, which need not exist.
    pub fn path_of(&self, given: &Path) -> BString {
        self.path_inside(given).unwrap_or_else(|| with_slashes(given.components().as_path()))
    }

    /// The path from the root of a file or folder that need not exist, or `None` if it is outside.
    fn path_inside(&self, given: &Path) -> Option<BString> {
        let in_existing_folder = |folder: &Path| {
            let location = Path::new(".").join(folder).canonicalize().ok()?;
            Some(location.join(given.strip_prefix(folder).ok()?))
        };
        let mut folders = given.ancestors().skip(usize::from(!given.is_dir()));
        let location = folders.find_map(in_existing_folder)?;
        Some(with_slashes(location.strip_prefix(&self.root).ok()?.components().as_path()))
    }

    /// The content of the file at a path, or `None` if there is no file. A symbolic link counts
    /// only if it is a locked file of git-annex.
    pub fn content(&self, path: &[u8]) -> Result<Option<Content>> {
        let location = self.location_of(path);
        match location.symlink_metadata() {
            Ok(metadata) if metadata.is_file() || annex_link_at(&location).is_some() => {
                Content::of_file(&location).map(Some)
            }
            Err(error) if !is_absence(&error) => Err(Error::io("read", &location, error)),
            _ => Ok(None),
        }
    }
}

fn is_repository(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("HEAD").exists()
}

fn is_absence(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory)
}

pub fn with_slashes(path: &Path) -> BString {
    let path = Vec::from_path_lossy(path);
    if cfg!(windows) { path.replace("\\", "/") } else { path.into_owned() }.into()
}
