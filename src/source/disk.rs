//! Files on disk: where the project's root is, and what a folder holds.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bstr::{BString, ByteSlice, ByteVec};
use ignore::gitignore::gitconfig_excludes_path;

use super::lfs::Pointer;
use super::walk::{Walk, is_repository};
use super::{Content, Repo};
use crate::error::{Error, Result};
use crate::policy::{CONFIG_NAME, Files};

pub struct Disk {
    pub root: PathBuf,
    is_repository: bool,
    stores: OnceLock<Option<Stores>>,
}

struct Stores {
    /// The Git folder that all worktrees share.
    common: PathBuf,
    lfs: PathBuf,
}

/// A path from the command line.
pub struct Named {
    pub location: PathBuf,
    /// From the root if it is inside, and otherwise as it was given.
    pub path: BString,
    pub is_folder: bool,
    pub is_inside: bool,
}

impl Named {
    pub fn holds(&self, path: &[u8]) -> bool {
        let below = path.strip_prefix(self.path.as_slice());
        self.is_inside && below.is_some_and(|below| self.path.is_empty() || below.starts_with(b"/"))
    }
}

impl Disk {
    /// The root is the work tree's, or else the nearest folder with a configuration, or else this one.
    pub fn discover() -> Result<Self> {
        let here = Path::new(".")
            .canonicalize()
            .map_err(|error| Error::io("find", Path::new("."), error))?;
        let work_tree = here.ancestors().find(|folder| is_repository(folder));
        let configured = || here.ancestors().find(|folder| folder.join(CONFIG_NAME).exists());
        let root = work_tree.or_else(configured).unwrap_or(&here);
        Ok(Self {
            root: root.to_owned(),
            is_repository: work_tree.is_some(),
            stores: OnceLock::new(),
        })
    }

    pub fn location_of(&self, path: &[u8]) -> PathBuf {
        self.root.join(path.to_path_lossy().as_ref())
    }

    pub fn name(&self, given: &Path) -> Result<Named> {
        let failed = |error| Error::io("read", given, error);
        let is_folder = given.metadata().map_err(failed)?.is_dir();
        // A link to a file keeps its own name, which decides its format.
        let location = match (given.parent(), given.file_name()) {
            (Some(parent), Some(name)) if !is_folder => {
                Path::new(".").join(parent).canonicalize().map(|p| p.join(name))
            }
            _ => given.canonicalize(),
        };
        let location = location.map_err(failed)?;
        let inside = location.strip_prefix(&self.root).ok();
        let path = slashed(inside.unwrap_or(given.components().as_path()));
        Ok(Named { path, is_folder, is_inside: inside.is_some(), location })
    }

    /// Nothing where there is no regular file.
    pub fn content(&self, path: &[u8]) -> Result<Option<Content>> {
        if self.location_of(path).symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(None);
        }
        Ok(self.read(path)?.map(|bytes| match Pointer::parse(&bytes) {
            Some(pointer) => self.behind_pointer(pointer),
            None => Content::Bytes(bytes.into()),
        }))
    }

    pub fn behind_pointer(&self, pointer: Pointer) -> Content {
        pointer.resolve(self.stores().map(|stores| stores.lfs.as_path()))
    }

    /// Calls `visit` in parallel on each wanted regular file that Git would not ignore.
    pub fn walk<R: Send>(
        &self,
        folder: &Named,
        wanted: impl Fn(&[u8], bool) -> bool + Sync,
        visit: impl Fn(&[u8], &Path) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let skips_repositories = self.is_repository && folder.is_inside;
        let mut outer = Vec::new();
        if skips_repositories {
            let git = self.root.join(".git");
            let common =
                if git.is_dir() { Some(&git) } else { self.stores().map(|stores| &stores.common) };
            let files = gitconfig_excludes_path()
                .into_iter()
                .chain(common.map(|common| common.join("info/exclude")));
            outer.extend(files.map(|file| (file, self.root.as_path())));
        }
        let above: Vec<_> = folder
            .location
            .ancestors()
            .skip(1)
            .filter(|above| above.starts_with(&self.root))
            .collect();
        outer.extend(above.into_iter().rev().map(|above| (above.join(".gitignore"), above)));
        Walk { wanted: &wanted, visit: &visit, skips_repositories }.run(
            &folder.location,
            &folder.path,
            &outer,
        )
    }

    /// Opening the repository takes a moment that most runs on disk can do without.
    fn stores(&self) -> Option<&Stores> {
        let open = |repo: Repo| Stores {
            common: repo.git.commondir().to_owned(),
            lfs: repo.objects.lfs_store,
        };
        self.stores.get_or_init(|| Repo::open().ok().map(open)).as_ref()
    }
}

fn slashed(path: &Path) -> BString {
    let path = Vec::from_path_lossy(path);
    if cfg!(windows) { path.replace("\\", "/") } else { path.into_owned() }.into()
}

impl Files for Disk {
    fn read(&self, path: &[u8]) -> Result<Option<Vec<u8>>> {
        let location = self.location_of(path);
        match std::fs::read(&location) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory
                ) =>
            {
                Ok(None)
            }
            Err(error) => Err(Error::io("read", &location, error)),
        }
    }

    fn list(&self, start: &[u8]) -> Result<Vec<BString>> {
        let location = self.location_of(start);
        if !location.is_dir() {
            return Ok(Vec::from_iter(location.exists().then(|| start.into())));
        }
        let folder = Named { location, path: start.into(), is_folder: true, is_inside: true };
        self.walk(&folder, |_, _| true, |path, _| Ok(path.into()))
    }
}
