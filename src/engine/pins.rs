//! Holds files to their pins.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::scan::{FileScan, Store, behind_pointer};
use crate::digest::digest_bytes;
use crate::disk::Disk;
use crate::error::{Error, Result};
use crate::finding::{Finding, Violation};
use crate::git::{ObjectId, Objects, Repo};
use crate::input::{Content, FileKind, ReadError};
use crate::policy::{Checksum, Pin, Policy};

/// A pin that does not hold, or that could not be verified.
#[derive(Debug, Clone)]
pub(super) struct Breach {
    pub pin: Pin,
    pub finding: Finding,
}

/// Holds a file to its pin. `content` is absent if the file is gone.
pub(super) fn verify(
    policy: &Policy,
    pin: &Pin,
    content: Option<Content>,
    store: Store,
) -> Result<Option<Breach>> {
    let changed = |message: &str| {
        let mut violation = Violation::new(&policy.rules.frozen_changed, 0..0, b"", 0, message);
        violation.set_digest(digest_bytes(&pin.checksum.sha256));
        violation.details_mut().citation = Some(Box::new(pin.origin.cite("pinned here")));
        Some(Finding::on_whole_file(violation, &pin.path))
    };
    let finding = match content.map(|content| behind_pointer(content, store)) {
        None => changed("this frozen file was deleted or moved, or never added"),
        Some(Ok(content)) => match (pin.checksum.holds_for(content)?, pin.checksum.lines) {
            (true, _) => None,
            (false, Some(_)) => changed("the frozen lines of this log were edited"),
            (false, None) => changed("this frozen file was edited"),
        },
        // An LFS pointer holds the SHA-256 of its content, so it verifies the pin without that
        // content.
        Some(Err(ReadError::Unread(why))) if why.sha256() == Some(pin.checksum.sha256) => None,
        Some(Err(ReadError::Unread(why))) => {
            FileScan::named(policy, &policy.rules.for_file(&pin.path), &pin.path).unread(&why)
        }
        Some(Err(ReadError::Fatal(error))) => return Err(error),
    };
    Ok(finding.map(|finding| Breach { pin: pin.clone(), finding }))
}

/// Verifies each pin against the blob at its path. Gives at most one breach for a path.
pub(super) fn verify_blobs(
    policy: &Policy,
    objects: &Objects,
    pins: &[(&Pin, Option<ObjectId>)],
) -> Result<Vec<Breach>> {
    objects.fetch_missing(pins.iter().filter_map(|(_, id)| *id))?;
    let verify_blob = |(pin, id): &(&Pin, Option<ObjectId>)| {
        let content = id.map(|id| objects.content(id, &pin.path)).transpose()?;
        verify(policy, pin, content, &|| Some(&objects.large_files))
            .map(|breach| breach.map(Box::new))
    };
    let verified = objects.in_pack_order(pins, |(_, id)| *id, verify_blob)?;
    let mut breaches: Vec<_> = verified.into_iter().flatten().map(|breach| *breach).collect();
    breaches.sort_by(|one, other| {
        (&one.pin.path, one.pin.checksum).cmp(&(&other.pin.path, other.pin.checksum))
    });
    breaches.dedup_by(|one, other| one.pin.path == other.pin.path);
    Ok(breaches)
}

/// The checksum of all of a file on disk. It may extend the file's pin, but never replaces it.
pub fn checksum_to_pin(disk: &Disk, policy: &Policy, path: &[u8]) -> Result<Checksum> {
    let name = path.as_bstr();
    let open = || {
        let content = disk
            .content(path)?
            .ok_or_else(|| Error::io("read", &disk.location_of(path), "it is gone"))?;
        behind_pointer(content, &|| disk.large_files()).map_err(|error| match error {
            ReadError::Fatal(error) => error,
            ReadError::Unread(why) => {
                Error::usage(format!("cannot freeze `{name}`: {why}"), why.help().words(None))
            }
        })
    };
    if let Some(pin) = policy.pin_of(path)
        && !pin.checksum.holds_for(open()?)?
    {
        return Err(pin.origin.error(
            format!("`{name}` has changed since it was frozen"),
            "Restore the file from Git. To pin other content, first remove this pin in a \
             change of its own.",
        ));
    }
    Checksum::of(FileKind::of(path), open()?)
}

/// Refuses a pin that would be broken by the time that it is committed.
pub fn require_storable(repo: &Repo, checksums: &BTreeMap<String, Checksum>) -> Result<()> {
    let paths: Vec<_> = checksums.keys().map(String::as_bytes).collect();
    if let Some(path) = repo.first_ignored(&paths)? {
        let cause = format!("cannot freeze `{path}`: Git ignores it, so no commit would have it");
        return Err(Error::usage(cause, "Add it with `git add --force` first, or leave it out."));
    }
    let objects = &repo.objects;
    for ((path, checksum), id) in checksums.iter().zip(repo.store_blobs(&paths)?) {
        let holds = match behind_pointer(objects.content(id, path.as_bytes())?, &|| {
            Some(&objects.large_files)
        }) {
            Ok(content) => checksum.holds_for(content)?,
            Err(ReadError::Unread(why)) => why.sha256() == Some(checksum.sha256),
            Err(ReadError::Fatal(error)) => return Err(error),
        };
        if !holds {
            return Err(Error::usage(
                format!(
                    "cannot freeze `{path}`: a filter or another attribute makes Git store \
                     other content than is on disk"
                ),
                "Turn that off for this file in .gitattributes, or leave the file out.",
            ));
        }
    }
    Ok(())
}
