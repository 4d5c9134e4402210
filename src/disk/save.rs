//! The one way in which driftgate writes a file.
//!
//! The bytes go to a draft, which is then renamed over the file. A reader, a crash or a full disk
//! therefore meets the old content or the new, and nothing in between. The draft is made in the
//! Git folder, so that a command which is killed leaves nothing in the work tree.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Whether a saved file must be executable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileRole {
    Data,
    Program,
}

/// Creates or replaces the file at `location`. A file that is there keeps its permissions, and a
/// symbolic link is written through.
pub fn save(
    location: &Path,
    bytes: &[u8],
    role: FileRole,
    git_folder: Option<&Path>,
) -> Result<()> {
    let write = || {
        let exists = location.symlink_metadata().is_ok();
        let target = if exists { location.canonicalize()? } else { std::path::absolute(location)? };
        let write_in = |folder| write_through_draft(folder, &target, bytes, role);
        // The Git folder may be read-only or on another file system. Then only the file's own
        // folder can hold the draft.
        match git_folder.map(write_in) {
            Some(Ok(())) => Ok(()),
            _ => write_in(target.parent().unwrap_or(&target)),
        }
    };
    write().map_err(|error| Error::io("write", location, error))
}

fn write_through_draft(
    folder: &Path,
    target: &Path,
    bytes: &[u8],
    role: FileRole,
) -> io::Result<()> {
    // Unlike tempfile's private files, this gets the permissions of any new file.
    let mut draft = tempfile::Builder::new()
        .prefix(".driftgate-")
        .make_in(folder, |path| File::create_new(path))?;
    let permissions = target.metadata().or_else(|_| draft.as_file().metadata())?.permissions();
    draft.as_file().set_permissions(match role {
        FileRole::Data => permissions,
        FileRole::Program => executable(permissions),
    })?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

/// Whether the file exists and its owner may run it. On Windows, Git runs any file.
pub fn is_executable(location: &Path) -> bool {
    let Ok(metadata) = location.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 == 0 {
        return false;
    }
    metadata.is_file()
}

/// Lets everyone who may read the file run it.
#[cfg(unix)]
fn executable(permissions: Permissions) -> Permissions {
    use std::os::unix::fs::PermissionsExt;
    let mode = permissions.mode();
    Permissions::from_mode(mode | (mode & 0o444) >> 2)
}

#[cfg(not(unix))]
fn executable(permissions: Permissions) -> Permissions {
    permissions
}

/// Takes a lock on a folder, which holds until the returned file is dropped.
#[cfg(unix)]
pub(super) fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

/// Windows cannot lock a folder, so a temporary file that is named after it takes the lock.
#[cfg(not(unix))]
pub(super) fn lock(folder: &Path) -> Option<File> {
    let name = crate::digest::digest_bytes(folder.as_os_str().as_encoded_bytes());
    let file = File::create(std::env::temp_dir().join(format!("driftgate-{name:032x}.lock")));
    file.ok().filter(|file| file.lock().is_ok())
}
