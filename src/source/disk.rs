//! Files on disk: where the project's root is, and what a folder holds.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use bstr::{BString, ByteSlice, ByteVec};
use ignore::{DirEntry, WalkBuilder, WalkState};

use super::lfs::Pointer;
use super::{Content, Repo};
use crate::error::{Error, Result};
use crate::policy::{CONFIG_NAME, Files};

pub struct Disk {
    pub root: PathBuf,
    is_repository: bool,
    lfs_store: OnceLock<Option<PathBuf>>,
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
        let nearest_with = |name: &str| here.ancestors().find(|folder| folder.join(name).exists());
        let work_tree = nearest_with(".git");
        let root = work_tree.or_else(|| nearest_with(CONFIG_NAME)).unwrap_or(&here);
        Ok(Self {
            root: root.to_owned(),
            is_repository: work_tree.is_some(),
            lfs_store: OnceLock::new(),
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
        let store =
            self.lfs_store.get_or_init(|| Repo::open().ok().map(|repo| repo.objects.lfs_store));
        pointer.resolve(store.as_deref())
    }

    /// Calls `visit` in parallel on each regular file that Git would not ignore, with a buffer to reuse.
    pub fn walk<R: Send>(
        &self,
        folder: &Named,
        enter: impl Fn(&[u8]) -> bool + Sync,
        visit: impl Fn(&[u8], &Path, &mut Vec<u8>) -> Result<Option<R>> + Sync,
    ) -> Result<Vec<R>> {
        let results = Mutex::new(Ok(Vec::new()));
        let skipped = slashed(&folder.location).len();
        let step = |entry: DirEntry,
                    path: &mut Vec<u8>,
                    buffer: &mut Vec<u8>|
         -> Result<(WalkState, Option<R>)> {
            let location = entry.path();
            path.clone_from(&folder.path);
            if !matches!(path.last(), None | Some(b'/')) {
                path.push(b'/');
            }
            let below = &location.as_os_str().as_encoded_bytes()[skipped..];
            path.extend(with_slashes(below).skip_while(|byte| *byte == b'/'));
            match entry.file_type() {
                Some(kind) if kind.is_file() => {
                    Ok((WalkState::Continue, visit(path, location, buffer)?))
                }
                Some(kind) if kind.is_dir() && entry.depth() > 0 => {
                    let is_submodule =
                        || self.is_repository && folder.is_inside && location.join(".git").exists();
                    let skip = entry.file_name() == ".git" || !enter(path) || is_submodule();
                    Ok((if skip { WalkState::Skip } else { WalkState::Continue }, None))
                }
                _ => Ok((WalkState::Continue, None)),
            }
        };
        let mut builder = WalkBuilder::new(&folder.location);
        builder.hidden(false).ignore(false).require_git(self.is_repository && folder.is_inside);
        builder.threads(rayon::current_num_threads()).build_parallel().run(|| {
            let (mut path, mut buffer) = (Vec::new(), Vec::new());
            let (step, results) = (&step, &results);
            Box::new(move |entry| {
                let entry = entry.map_err(|error| Error::io("walk", &folder.location, error));
                let results = || results.lock().unwrap_or_else(PoisonError::into_inner);
                match entry.and_then(|entry| step(entry, &mut path, &mut buffer)) {
                    Ok((state, None)) => state,
                    Ok((state, Some(result))) => {
                        if let Ok(all) = &mut *results() {
                            all.push(result);
                        }
                        state
                    }
                    Err(error) => {
                        *results() = Err(error);
                        WalkState::Quit
                    }
                }
            })
        });
        results.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

fn with_slashes(path: &[u8]) -> impl Iterator<Item = u8> {
    path.iter().map(|byte| if cfg!(windows) && *byte == b'\\' { b'/' } else { *byte })
}

fn slashed(path: &Path) -> BString {
    with_slashes(&Vec::from_path_lossy(path)).collect::<Vec<_>>().into()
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
        self.walk(&folder, |_| true, |path, _, _| Ok(Some(path.into())))
    }
}
