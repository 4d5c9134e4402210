//! The local stores of Git LFS and git-annex. An absent LFS object is fetched.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::OnceLock;

use super::promisor::is_fetching_forbidden;
use crate::git::command::{git_from, run};
use crate::input::{LfsPointer, PointerOrEncrypted, to_hex};

pub struct LargeFiles {
    /// Where to run `git lfs`: the work tree, which may hold its settings, or else the Git folder.
    top: PathBuf,
    lfs_objects: PathBuf,
    annex_objects: PathBuf,
    /// The folder of each key. Listing the store works for every layout that git-annex has used.
    annexed: OnceLock<HashMap<OsString, PathBuf>>,
}

impl LargeFiles {
    pub(in crate::git) fn new(top: &Path, git_dir: &Path, lfs_storage: &Path) -> Self {
        Self {
            top: top.to_owned(),
            lfs_objects: git_dir.join(lfs_storage).join("objects"),
            annex_objects: git_dir.join("annex/objects"),
            annexed: OnceLock::new(),
        }
    }

    /// Where the content behind a pointer is. A file of the wrong size is a broken download, and
    /// counts as absent.
    pub fn locate(&self, file: &PointerOrEncrypted) -> Option<PathBuf> {
        match file {
            PointerOrEncrypted::Lfs(pointer) => self.lfs_object(pointer).or_else(|| {
                self.download(pointer).ok()?;
                self.lfs_object(pointer)
            }),
            PointerOrEncrypted::Annex(key) => self.annex_object(key),
            PointerOrEncrypted::GitCrypt => None,
        }
    }

    fn lfs_object(&self, pointer: &LfsPointer) -> Option<PathBuf> {
        let hash = to_hex(&pointer.sha256);
        let file = self.lfs_objects.join(&hash[..2]).join(&hash[2..4]).join(&hash);
        (file.metadata().ok()?.len() == pointer.size).then_some(file)
    }

    /// `git lfs smudge` is the one command that fetches a single object by its pointer.
    fn download(&self, pointer: &LfsPointer) -> io::Result<()> {
        if is_fetching_forbidden() {
            return Ok(());
        }
        // git-lfs installs its hooks whenever it runs, so it is given a scratch folder for them.
        let scratch = tempfile::tempdir()?;
        let mut hooks = OsString::from("core.hooksPath=");
        hooks.push(scratch.path());
        let mut git = git_from(&self.top);
        git.env_remove("GIT_LFS_SKIP_SMUDGE").stdout(Stdio::null());
        git.arg("-c").arg(hooks).args([
            "-c",
            "lfs.fetchinclude=",
            "-c",
            "lfs.fetchexclude=",
            "lfs",
            "smudge",
        ]);
        run(&mut git, pointer.to_string().as_bytes()).map(drop)
    }

    fn annex_object(&self, key: &str) -> Option<PathBuf> {
        let annexed = self.annexed.get_or_init(|| {
            let folders = entries(self.annex_objects.clone()).flat_map(entries).flat_map(entries);
            folders.filter_map(|folder| Some((folder.file_name()?.to_owned(), folder))).collect()
        });
        let file = annexed.get(&OsString::from(key))?.join(key);
        // A key such as `SHA256E-s55--HASH` may give the size.
        let mut fields = key.split("--").next()?.split('-');
        let size = fields.find_map(|field| field.strip_prefix('s')?.parse::<u64>().ok());
        let length = file.metadata().ok()?.len();
        size.is_none_or(|size| size == length).then_some(file)
    }
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
