//! `freeze`: pins files, by adding their checksums to the configuration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use rayon::prelude::*;

use super::Global;
use super::output::print;
use crate::disk::{Disk, Untracked};
use crate::engine::{checksum_to_pin, require_storable, walk_scope};
use crate::error::{Error, Result};
use crate::escape;
use crate::git::Repo;
use crate::input::annex_link_at;
use crate::policy::{Checksum, Overrides, Policy, with_pins};
use crate::report::count;
use crate::settings::{CONFIG_NAME, SettingsFile};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The files to pin. A folder stands for each file in it that would be checked
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Why they are kept as they are
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<()> {
    if args.reason.trim().is_empty() {
        return Err(Error::usage(
            "`--reason` is blank",
            "Say why these files are kept as they are.",
        ));
    }
    let disk = Disk::discover()?;
    let location = global.config.clone().unwrap_or_else(|| disk.root.join(CONFIG_NAME));
    let _turn = disk.wait_for_turn();
    let saved = read_config(&disk, &location)?;
    let name = if saved.is_some() { disk.path_of(&location) } else { CONFIG_NAME.into() };
    let file = SettingsFile::new(name, saved.as_deref().unwrap_or_default().as_bytes());
    let policy = read_policy(&disk, Arc::clone(&file))?;

    let paths = files_to_pin(&disk, &policy, &args.paths)?;
    let checksums =
        paths.par_iter().filter_map(|path| new_checksum(&disk, &policy, path).transpose());
    let checksums = checksums.collect::<Result<BTreeMap<_, _>>>()?;
    if !checksums.is_empty() {
        if disk.checkout()?.is_some() {
            require_storable(&Repo::open()?, &checksums)?;
        }
        let text = with_pins(&file, &checksums, &args.reason)?;
        // The new text is loaded first, so that an invalid configuration is never saved.
        read_policy(&disk, SettingsFile::new(file.path.clone(), text.as_bytes()))?;
        let has_mark = saved.is_some_and(|saved| saved.starts_with(BYTE_ORDER_MARK));
        let mark = if has_mark { BYTE_ORDER_MARK } else { "" };
        disk.save_settings(&location, [mark, &text].concat().as_bytes())?;
    }
    print(|out| {
        list_checksums(out, &checksums)?;
        let config = escape::path(&file.path);
        match (checksums.len(), paths.len() - checksums.len()) {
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

fn read_policy(disk: &Disk, config: Arc<SettingsFile>) -> Result<Policy> {
    Policy::read(disk, &Overrides { config: Some(config), ..Overrides::default() })
}

fn list_checksums(
    out: &mut dyn std::io::Write,
    checksums: &BTreeMap<String, Checksum>,
) -> std::io::Result<()> {
    checksums.iter().try_for_each(|(path, checksum)| {
        let extent =
            checksum.lines.map(|lines| format!(" ({}, and it may grow)", count(lines, "line")));
        writeln!(out, "frozen: {}{}", escape::path(path.as_bytes()), extent.unwrap_or_default())
    })
}

/// Refuses text that is not UTF-8, as that could not be written back as it was.
fn read_config(disk: &Disk, location: &Path) -> Result<Option<String>> {
    let text = disk.read_settings(location)?.map(String::from_utf8).transpose();
    text.map_err(|error| Error::io("edit", location, error).with_remedy("Save it as UTF-8."))
}

fn files_to_pin(disk: &Disk, policy: &Policy, given: &[PathBuf]) -> Result<Vec<BString>> {
    let mut paths = Vec::new();
    for path in given {
        let target = disk.target(path)?;
        let refuse = |why: &str, remedy: &str| {
            Err(Error::usage(format!("`{}` {why}", path.display()), remedy))
        };
        if !target.is_inside {
            return refuse("is outside the repository", "Only its own files can be frozen.");
        } else if disk.is_in_nested_repository(&target) {
            return refuse("is in another repository", "Freeze it there.");
        } else if target.is_folder {
            let files = walk_scope(disk, policy, &target, Untracked::UnlessIgnored, &|path, _| {
                Ok(BString::from(path))
            })?;
            if files.is_empty() {
                return refuse("holds no file that would be checked", "Name the files themselves.");
            }
            paths.extend(files);
        } else if target.location.is_symlink() && annex_link_at(&target.location).is_none() {
            return refuse("is a symbolic link", "Freeze the file that it points to.");
        } else if policy.scope.is_settings(&target.path) {
            return refuse("is part of driftgate's settings", "Leave it out.");
        } else {
            paths.push(target.path);
        }
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// The file's name and checksum, or `None` if a pin already covers all of it.
fn new_checksum(
    disk: &Disk,
    policy: &Policy,
    path: &BString,
) -> Result<Option<(String, Checksum)>> {
    let name = path.to_str().map_err(|_| {
        Error::usage(format!("TOML cannot spell the name `{path}`"), "Rename the file.")
    })?;
    let pin = policy.pins.get(path);
    let checksum = checksum_to_pin(disk, policy, path)?;
    let is_covered =
        pin.is_some_and(|pin| pin.checksum.lines.is_none() || pin.checksum == checksum);
    Ok((!is_covered).then(|| (name.to_owned(), checksum)))
}
