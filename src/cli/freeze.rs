//! `freeze`: pins files in the configuration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};
use rayon::prelude::*;

use super::output::print;
use super::{Global, save};
use crate::engine::{seal, walk_scope};
use crate::error::{Error, Result};
use crate::policy::{CONFIG_NAME, Policy, PolicyFile, Seal, with_pins};
use crate::report::{count, escape};
use crate::source::Disk;

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files, or folders for every file in scope below them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Why they are kept as they are
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<()> {
    if args.reason.trim().is_empty() {
        return Err(Error::new("`--reason` is blank", "Say why these files are kept as they are."));
    }
    let disk = Disk::discover()?;
    let location = global.config.clone().unwrap_or_else(|| disk.root.join(CONFIG_NAME));
    let _turn = save::wait_for_turn(&disk.root);
    let saved = read_config(&location)?;
    let name = if saved.is_some() { disk.name(&location)?.path } else { CONFIG_NAME.into() };
    let file = PolicyFile::new(name, saved.as_deref().unwrap_or_default().as_bytes());
    let policy = Policy::load(&disk, Some(&file))?;

    let paths = files_to_pin(&disk, &policy, &args.paths)?;
    let seals = paths.par_iter().filter_map(|path| new_seal(&disk, &policy, path).transpose());
    let seals = seals.collect::<Result<BTreeMap<_, _>>>()?;
    if !seals.is_empty() {
        let text = with_pins(&file, &seals, &args.reason)?;
        // Never save what would not load.
        Policy::load(&disk, Some(&PolicyFile::new(file.path.clone(), text.as_bytes())))?;
        match saved {
            Some(saved) if saved.starts_with(BYTE_ORDER_MARK) => {
                save::replace(&location, (BYTE_ORDER_MARK.to_owned() + &text).as_bytes())?
            }
            Some(_) => save::replace(&location, text.as_bytes())?,
            None => save::create(&location, text.as_bytes(), save::PLAIN)?,
        }
    }
    print(|out| {
        list_seals(out, &seals)?;
        let config = escape::path(&file.path);
        match (seals.len(), paths.len() - seals.len()) {
            (0, _) => writeln!(out, "Already frozen, so {config} is unchanged."),
            (new, 0) => writeln!(out, "Froze {}. Commit {config}.", count(new, "file")),
            (new, old) => writeln!(
                out,
                "Froze {}, besides {old} already frozen. Commit {config}.",
                count(new, "file")
            ),
        }
    })
}

pub(super) fn list_seals(
    out: &mut dyn std::io::Write,
    seals: &BTreeMap<String, Seal>,
) -> std::io::Result<()> {
    seals.iter().try_for_each(|(path, seal)| {
        let extent =
            seal.lines.map(|lines| format!(" ({}, and it may grow)", count(lines, "line")));
        writeln!(out, "frozen: {}{}", escape::path(path.as_bytes()), extent.unwrap_or_default())
    })
}

/// Text that is not UTF-8 could not be written back as it was.
fn read_config(location: &Path) -> Result<Option<String>> {
    match std::fs::read_to_string(location) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error {
            remedy: "It must be a readable UTF-8 file.".into(),
            ..Error::io("edit", location, error)
        }),
    }
}

fn files_to_pin(disk: &Disk, policy: &Policy, given: &[PathBuf]) -> Result<Vec<BString>> {
    let mut paths = Vec::new();
    for path in given {
        let named = disk.name(path)?;
        let refuse = |why: &str, remedy: &str| {
            Err(Error::new(format!("`{}` {why}", path.display()), remedy))
        };
        if !named.is_inside {
            return refuse("is outside the repository", "Only its own files can be frozen.");
        } else if named.is_folder {
            let files = walk_scope(disk, policy, &named, |path, _| Ok(BString::from(path)))?;
            if files.is_empty() {
                return refuse("holds no file in scope", "Name the files themselves.");
            }
            paths.extend(files);
        } else if named.location.is_symlink() {
            return refuse("is a symbolic link", "Freeze the file that it points to.");
        } else if policy.is_own_file(&named.path) {
            return refuse("is configuration, not an artifact", "Leave it out.");
        } else {
            paths.push(named.path);
        }
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// Nothing where the file's pin already covers all of it.
fn new_seal(disk: &Disk, policy: &Policy, path: &BString) -> Result<Option<(String, Seal)>> {
    let name = path.to_str().map_err(|_| {
        Error::new(format!("TOML cannot spell the name `{path}`"), "Rename the file.")
    })?;
    let content = disk
        .content(path)?
        .ok_or_else(|| Error::io("read", &disk.location_of(path), "it is gone"))?;
    let pin = policy.pins.get(path);
    let seal = seal(path, content, pin)?;
    let is_covered = pin.is_some_and(|pin| pin.seal.lines.is_none() || pin.seal == seal);
    Ok((!is_covered).then(|| (name.to_owned(), seal)))
}
