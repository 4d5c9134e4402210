//! `uninstall`: removes the hooks that `install` wrote, and no others.

use std::path::PathBuf;

use bstr::ByteSlice;
use clap::ValueEnum;

use super::hook_script::Hook;
use super::install::{is_ours, shown};
use super::output::print;
use crate::error::{Error, Result};
use crate::git::{HooksFolder, Repo};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The hooks to remove [default: all]
    #[arg(value_name = "HOOK")]
    hooks: Vec<Hook>,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let repo = Repo::open()?;
    let hooks = if args.hooks.is_empty() { Hook::value_variants() } else { &args.hooks };
    let mut is_any_found = false;
    for &hook in hooks {
        for location in places(&repo, hook)? {
            let name = shown(&location);
            let report = if is_ours(hook, &location) {
                std::fs::remove_file(&location)
                    .map_err(|error| Error::io("remove", &location, error))?;
                format!("Removed {name}{}", if hook == Hook::PrePush { LFS_REMINDER } else { "" })
            } else if std::fs::read(&location).is_ok_and(|text| text.contains_str("driftgate hook"))
            {
                format!("Kept {name}, which is someone else's. Take out its call of driftgate.")
            } else {
                continue;
            };
            is_any_found = true;
            print(|out| writeln!(out, "{report}"))?;
        }
    }
    if is_any_found {
        return Ok(());
    }
    print(|out| writeln!(out, "Nothing to remove, as `install` wrote no such hook here."))
}

/// Our `pre-push` hook stands in for that of Git LFS.
const LFS_REMINDER: &str = ". If you use Git LFS, run `git lfs update` to get its own hook.";

/// Where `install` may have written a hook. `core.hooksPath` may have been set since then.
fn places(repo: &Repo, hook: Hook) -> Result<Vec<PathBuf>> {
    let mut folders = vec![repo.default_hooks_folder()];
    if let HooksFolder::Own(folder) = repo.hooks_folder(hook.name())? {
        folders.push(folder);
    }
    folders.dedup();
    Ok(folders.iter().map(|folder| folder.join(hook.name())).collect())
}
