//! Holds files to their pins.

use std::sync::Arc;

use bstr::ByteSlice;

use super::outcome::Breach;
use super::scan::absent;
use crate::checks::{Checker, Goal};
use crate::document::{decode, digest_bytes, is_utf16};
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::policy::{Pin, Policy, Seal};
use crate::source::{Content, ObjectId, Objects, Pointer};

/// Runs `work` on all of the text, or gives the pointer where Git LFS lacks it.
fn with_text<T>(content: Content, work: impl FnOnce(&[u8]) -> T) -> Result<Result<T, Pointer>> {
    let bytes = match content {
        Content::Bytes(bytes) => bytes,
        Content::Stored(file) => {
            Arc::new(std::fs::read(&file).map_err(|error| Error::io("read", &file, error))?)
        }
        Content::Absent(pointer) => return Ok(Err(pointer)),
        Content::TooLarge(id) => {
            return Err(Error::new(format!("object {id} is too large to pin"), "Split the file."));
        }
    };
    // A byte order mark is content, as it is to `sha256sum`, but UTF-16 has no LF to hash.
    Ok(Ok(if is_utf16(&bytes) { work(&decode(&bytes)) } else { work(&bytes) }))
}

/// The seal for all of a file. It may extend the file's pin, but never replaces it.
pub fn seal(path: &[u8], content: Content, pin: Option<&Pin>) -> Result<Seal> {
    let name = path.as_bstr();
    let sealed = with_text(content, |text| {
        match pin {
        Some(pin) if !pin.seal.holds_for(text) => Err(pin.origin.error(
            format!("`{name}` has changed since it was frozen"),
            "Restore the file from Git. To pin other content, first remove this pin in a change of its own.",
        )),
        _ => Ok(Seal::of(path, text)),
    }
    })?;
    sealed.map_err(|_| {
        Error::new(
            format!("`{name}` is a Git LFS pointer with no object here"),
            "Run `git lfs pull`.",
        )
    })?
}

/// `content` is nothing where the file is gone.
pub(super) fn verify(
    policy: &Policy,
    pin: &Pin,
    content: Option<Content>,
) -> Result<Option<Breach>> {
    let changed = |message: &str| Finding {
        path: pin.path.clone(),
        citation: Some(Box::new(pin.origin.cite("pinned here"))),
        ..Finding::new(
            &policy.frozen_changed,
            message.to_owned(),
            digest_bytes(pin.seal.sha256.as_bytes()),
        )
    };
    let finding = match content
        .map(|content| with_text(content, |text| pin.seal.holds_for(text)))
        .transpose()?
    {
        Some(Ok(true)) => return Ok(None),
        // A pointer names its object by the same hash.
        Some(Err(pointer)) if pointer.sha256 == pin.seal.sha256 => return Ok(None),
        Some(Err(pointer)) => {
            absent(Checker::new(policy, Goal::Offences, &pin.path), &pointer, "its Git LFS object")
        }
        Some(Ok(false)) if pin.seal.lines.is_some() => {
            changed("the frozen lines of this log were edited")
        }
        Some(Ok(false)) => changed("this frozen file was edited"),
        None => changed("this frozen file was deleted or moved, or never added"),
    };
    Ok(Some(Breach { finding, seal: pin.seal.clone() }))
}

/// Verifies each pin against the blob at its path. Gives at most one breach for a path.
pub(super) fn verify_blobs(
    policy: &Policy,
    objects: &Objects,
    pins: &[(&Pin, Option<ObjectId>)],
) -> Result<Vec<Breach>> {
    objects.fetch_missing(pins.iter().filter_map(|(_, id)| *id))?;
    let breaches = objects.in_pack_order(
        pins,
        |(_, id)| *id,
        |(pin, id)| {
            verify(
                policy,
                pin,
                id.map(|id| objects.content(id, &pin.path, usize::MAX)).transpose()?,
            )
        },
    )?;
    let mut breaches: Vec<_> = breaches.into_iter().flatten().collect();
    breaches.sort_by(|one, other| one.finding.path.cmp(&other.finding.path));
    breaches.dedup_by(|one, other| one.finding.path == other.finding.path);
    Ok(breaches)
}
