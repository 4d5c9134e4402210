//! Writes a file so that a reader, or a crash, meets the old content or the new and nothing
//! between.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

pub(super) const PLAIN: u32 = 0o666;
pub(super) const EXECUTABLE: u32 = 0o777;

/// Makes runs that read, edit and replace a file of this folder take turns.
#[cfg(unix)]
pub(super) fn wait_for_turn(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

/// Windows cannot lock a folder, so a file among the user's temporary ones stands for it.
#[cfg(not(unix))]
pub(super) fn wait_for_turn(folder: &Path) -> Option<File> {
    let name = crate::digest::digest_bytes(folder.as_os_str().as_encoded_bytes());
    let file = File::create(std::env::temp_dir().join(format!("driftgate-{name:032x}.lock")));
    file.ok().filter(|file| file.lock().is_ok())
}

/// Keeps the file's permissions, and writes through a link to it.
pub(super) fn replace(location: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = location.canonicalize()?;
        let draft = draft(&target, bytes, PLAIN)?;
        draft.as_file().set_permissions(target.metadata()?.permissions())?;
        draft.persist(target)?;
        Ok(())
    };
    write().map_err(|error| Error::io("write", location, error))
}

/// Fails if the file exists, even one that appeared a moment ago.
pub(super) fn create(location: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    let written =
        draft(location, bytes, mode).and_then(|draft| Ok(draft.persist_noclobber(location)?));
    written.map(drop).map_err(|error| Error::io("write", location, error))
}

fn draft(beside: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = permissions(mode) {
        builder.permissions(permissions);
    }
    let mut draft = builder.tempfile_in(Path::new(".").join(beside.parent().unwrap_or(beside)))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

#[cfg(unix)]
fn permissions(mode: u32) -> Option<Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn permissions(_: u32) -> Option<Permissions> {
    None
}
