//! `install`: writes the Git hooks, for people without a hook manager.

use std::path::Path;

use bstr::ByteSlice;

use super::output::print;
use super::save;
use crate::error::{Error, Result};
use crate::escape;
use crate::git::Repo;
use crate::shell;

const MARK: &str = "# Written by `driftgate install`.";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The hooks to install [default: pre-commit and pre-merge-commit, or pre-receive in a bare repository]
    #[arg(value_name = "HOOK")]
    hooks: Vec<Hook>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[expect(clippy::enum_variant_names, reason = "these are Git's names")]
enum Hook {
    PreCommit,
    PreMergeCommit,
    PrePush,
    PreReceive,
}

impl Hook {
    fn name_and_command(self) -> (&'static str, &'static str) {
        match self {
            Self::PreCommit => ("pre-commit", "driftgate hook pre-commit"),
            Self::PreMergeCommit => ("pre-merge-commit", "driftgate hook pre-commit"),
            Self::PrePush => ("pre-push", "driftgate hook pre-push \"$@\""),
            Self::PreReceive => ("pre-receive", "driftgate hook pre-receive"),
        }
    }
}

pub(super) fn run(args: &Args) -> Result<()> {
    let repo = Repo::open()?;
    let folder = repo.hooks_folder()?;
    let hooks = match &args.hooks[..] {
        [] if repo.is_bare() => &[Hook::PreReceive],
        [] => &[Hook::PreCommit, Hook::PreMergeCommit][..],
        chosen => chosen,
    };
    let hooks = || {
        hooks
            .iter()
            .map(|hook| hook.name_and_command())
            .map(|(name, command)| (folder.join(name), command))
    };
    // All are looked at first, so that a refusal leaves nothing half done.
    for (location, command) in hooks() {
        if location.symlink_metadata().is_ok() && !runs(&location, command) {
            return Err(Error::usage(
                format!(
                    "`{}` is someone else's hook, so nothing was installed",
                    location.display()
                ),
                format!("Add `{command} || exit` to it, or run that from your hook manager."),
            ));
        }
    }
    std::fs::create_dir_all(&folder).map_err(|error| Error::io("create", &folder, error))?;
    for (location, command) in hooks() {
        let name = escape::path(location.as_os_str().as_encoded_bytes());
        if location.exists() && !is_ours(&location, command) {
            print(|out| writeln!(out, "{name} already runs driftgate"))?;
            continue;
        }
        // Writing it anew mends a moved binary and a lost executable bit.
        if location.exists() {
            std::fs::remove_file(&location)
                .map_err(|error| Error::io("replace", &location, error))?;
        }
        save::create(&location, script(command).as_bytes(), save::EXECUTABLE)?;
        print(|out| writeln!(out, "Installed {name}"))?;
    }
    Ok(())
}

/// Editors start Git with a short PATH, so the script also looks where this binary is.
fn script(command: &str) -> String {
    let binary = std::env::current_exe().unwrap_or_default();
    let folder = binary
        .parent()
        .and_then(Path::to_str)
        .filter(|folder| !folder.contains('\n'))
        .unwrap_or("/usr/local/bin");
    format!("#!/bin/sh\n{MARK}\nPATH=\"$PATH\":{}\nexec {command}\n", shell::quote(folder))
}

fn runs(location: &Path, command: &str) -> bool {
    let text = std::fs::read(location).unwrap_or_default();
    text.lines().any(|line| !line.trim_ascii().starts_with(b"#") && line.contains_str(command))
}

/// A script that its user has added to is no longer ours to replace.
fn is_ours(location: &Path, command: &str) -> bool {
    let text = std::fs::read(location).unwrap_or_default();
    let lines: Vec<_> = text.lines().collect();
    matches!(lines[..], [_, mark, path, last]
        if mark == MARK.as_bytes() && path.starts_with(b"PATH=") && last.strip_prefix(b"exec ") == Some(command.as_bytes()))
}
