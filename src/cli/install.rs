//! `install`: writes the Git hooks, for people without a hook manager.

use std::path::Path;

use bstr::ByteSlice;

use super::hook_script::Hook;
use super::output::print;
use crate::disk::{FileRole, save, with_slashes};
use crate::error::{Error, Result};
use crate::escape;
use crate::git::{HooksFolder, Repo};

const USE_OWN_HOOKS: &str =
    r#"git config core.hooksPath "$(git rev-parse --path-format=absolute --git-common-dir)/hooks""#;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The hooks to install [default: pre-commit and pre-merge-commit, or pre-receive in a bare repository]
    #[arg(value_name = "HOOK")]
    hooks: Vec<Hook>,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let repo = Repo::open()?;
    let hooks = match &args.hooks[..] {
        [] if repo.is_bare() => &[Hook::PreReceive],
        [] => &[Hook::PreCommit, Hook::PreMergeCommit][..],
        chosen => chosen,
    };
    let folder = match repo.hooks_folder()? {
        HooksFolder::Own(folder) => folder,
        HooksFolder::Empty => {
            let cause = "`core.hooksPath` is empty, so Git runs no hook and nothing was installed";
            return Err(Error::usage(cause, format!("Run `{USE_OWN_HOOKS}`, and install again.")));
        }
        HooksFolder::Shared => {
            return Err(Error::usage(
                "`core.hooksPath` comes from the global configuration, so nothing was installed",
                format!(
                    "A hook there would run in every repository. To give this one its own hooks \
                     in place of those, run `{USE_OWN_HOOKS}`, and install again."
                ),
            ));
        }
    };
    if let Some(scripts) = folder.parent().filter(|_| is_huskys(&folder)) {
        return advise_for_husky(scripts, hooks, repo.work_tree()?);
    }
    // All are looked at first, so that a refusal leaves nothing half done.
    hooks.iter().try_for_each(|hook| refuse_other_script(&folder.join(hook.name()), *hook))?;
    std::fs::create_dir_all(&folder).map_err(|error| Error::io("create", &folder, error))?;
    hooks.iter().try_for_each(|hook| install(&repo, &folder.join(hook.name()), *hook))
}

fn text_of(location: &Path) -> Vec<u8> {
    std::fs::read(location).unwrap_or_default()
}

/// husky generates `.husky/_` on each `npm install`, and runs the scripts in the folder above it.
fn is_huskys(folder: &Path) -> bool {
    folder.ends_with(".husky/_") || folder.ends_with("_") && folder.join("h").exists()
}

fn advise_for_husky(scripts: &Path, hooks: &[Hook], root: &Path) -> Result<()> {
    let lacking = hooks.iter().filter(|hook| !hook.is_run_by(&text_of(&scripts.join(hook.name()))));
    let steps: Vec<_> = lacking
        .map(|hook| {
            let script =
                with_slashes(&scripts.strip_prefix(root).unwrap_or(scripts).join(hook.name()));
            format!("Put this line first in `{script}`: `{}`", hook.line())
        })
        .collect();
    if steps.is_empty() {
        return print(|out| writeln!(out, "husky already runs driftgate"));
    }
    Err(Error::usage(
        "husky generates the hooks folder, so nothing was installed",
        steps.join("\n"),
    ))
}

fn refuse_other_script(location: &Path, hook: Hook) -> Result<()> {
    let text = text_of(location);
    if location.symlink_metadata().is_err() || hook.is_run_by(&text) {
        return Ok(());
    }
    let is_shell = text
        .lines()
        .next()
        .is_none_or(|first| !first.starts_with(b"#!") || first.contains_str("sh"));
    let remedy = if !is_shell {
        format!(
            "Have it run `{}` with the same standard input, and fail if that does.",
            hook.command()
        )
    } else if text.contains_str(hook.command()) {
        format!(
            "Take out its call of driftgate, and put this right below its `#!` line: `{}`",
            hook.line()
        )
    } else {
        format!("Put this right below its `#!` line: `{}`", hook.line())
    };
    let cause =
        format!("`{}` is someone else's hook, so nothing was installed", location.display());
    Err(Error::usage(cause, remedy))
}

fn install(repo: &Repo, location: &Path, hook: Hook) -> Result<()> {
    let name = escape::path(&with_slashes(location));
    if location.exists() && !hook.is_our_script(&text_of(location)) {
        return print(|out| writeln!(out, "{name} already runs driftgate"));
    }
    save(location, hook.script().as_bytes(), FileRole::Program, Some(repo.git_folder()))?;
    print(|out| writeln!(out, "Installed {name}"))
}
