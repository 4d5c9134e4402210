//! `install`: writes the Git hooks, for people without a hook manager.
//!
//! It succeeds only if Git will run each hook, the hook gets the refs, and its failure stops the
//! change. Where someone else's script is in the way, it writes nothing and says what to add.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::hook_script::{Hook, is_shell_script};
use super::output::print;
use crate::disk::{FileRole, is_executable, save, with_slashes};
use crate::error::{Error, Result};
use crate::git::{HooksFolder, Repo};
use crate::{escape, shell};

const USE_OWN_HOOKS: &str =
    r#"git config core.hooksPath "$(git rev-parse --path-format=absolute --git-common-dir)/hooks""#;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The hooks to install [default: pre-commit and pre-merge-commit, or pre-receive in a bare repository]
    #[arg(value_name = "HOOK")]
    hooks: Vec<Hook>,
}

/// What it takes to have one hook run driftgate.
enum Plan {
    /// The place is free, or holds our own script. Writing that again repairs the folder of a
    /// binary that has moved, and a lost permission to execute.
    Write(Hook, PathBuf),
    /// Someone else's script already runs driftgate.
    Keep(PathBuf),
    /// Someone else's script is in the way, and the user must take these steps.
    Refuse(PathBuf, Vec<String>),
}

pub(super) fn run(args: &Args) -> Result<()> {
    let repo = Repo::open()?;
    let hooks = match &args.hooks[..] {
        [] if repo.is_bare() => &[Hook::PreReceive],
        [] => &[Hook::PreCommit, Hook::PreMergeCommit][..],
        chosen => chosen,
    };
    // Every hook is planned before one is written, so that a refusal leaves nothing half done.
    let plans = hooks.iter().map(|hook| plan(&repo, *hook)).collect::<Result<Vec<_>>>()?;
    refuse_if_obstructed(&plans)?;
    for plan in &plans {
        match plan {
            Plan::Write(hook, location) => write(&repo, *hook, location)?,
            Plan::Keep(location) => {
                print(|out| writeln!(out, "{} already runs driftgate", shown(location)))?;
            }
            Plan::Refuse(..) => {}
        }
    }
    Ok(())
}

fn plan(repo: &Repo, hook: Hook) -> Result<Plan> {
    let folder = own_hooks_folder(repo, hook)?;
    let location = folder.join(hook.name());
    if let Some(scripts) = huskys_scripts(&folder, hook) {
        let script = scripts.join(hook.name());
        let steps = steps_for_husky(hook, &location, &script);
        return Ok(keep_or_refuse(script, steps));
    }
    if location.symlink_metadata().is_err() || is_ours(hook, &location) {
        return Ok(Plan::Write(hook, location));
    }
    let steps = steps_for_other_script(hook, &location);
    Ok(keep_or_refuse(location, steps))
}

fn keep_or_refuse(script: PathBuf, steps: Vec<String>) -> Plan {
    if steps.is_empty() { Plan::Keep(script) } else { Plan::Refuse(script, steps) }
}

/// Whether `install` wrote the file at `location`. It never makes a symbolic link.
pub(super) fn is_ours(hook: Hook, location: &Path) -> bool {
    !location.is_symlink() && std::fs::read(location).is_ok_and(|text| hook.is_our_script(&text))
}

fn own_hooks_folder(repo: &Repo, hook: Hook) -> Result<PathBuf> {
    let (cause, remedy) = match repo.hooks_folder(hook.name())? {
        HooksFolder::Own(folder) => return Ok(folder),
        HooksFolder::Disabled => ("names no folder, so Git runs no hook", "To turn hooks on"),
        HooksFolder::Shared => (
            "comes from the global configuration, so a hook there would run in every repository",
            "To give this repository its own hooks in place of those",
        ),
    };
    Err(Error::usage(
        format!("nothing was installed: `core.hooksPath` {cause}"),
        format!("{remedy}, run `{USE_OWN_HOOKS}`, and install again."),
    ))
}

/// husky generates the hooks in `.husky/_` on each `npm install`. They run the scripts of the
/// same name in the folder above, which this returns. husky has no hooks for a server.
fn huskys_scripts(folder: &Path, hook: Hook) -> Option<&Path> {
    let is_huskys =
        folder.ends_with(".husky/_") || folder.ends_with("_") && folder.join("h").exists();
    folder.parent().filter(|_| is_huskys && hook != Hook::PreReceive)
}

/// husky runs its scripts with `sh`, whatever their `#!` line and their permissions say.
fn steps_for_husky(hook: Hook, generated: &Path, script: &Path) -> Vec<String> {
    let generate = (!is_executable(generated))
        .then(|| format!("Run `npx husky` to generate {}.", shown(generated)));
    let text = std::fs::read(script).unwrap_or_default();
    generate.into_iter().chain(step_to_add_line(hook, script, &text)).collect()
}

fn steps_for_other_script(hook: Hook, location: &Path) -> Vec<String> {
    let name = shown(location);
    match std::fs::read(location) {
        Err(error) => vec![format!("Move {name} away, as it cannot be read: {error}.")],
        Ok(text) if !is_shell_script(&text) => vec![format!(
            "{name} is no plain shell script, so `install` cannot tell what it does. Have it run \
             `{}` with the same standard input, and fail if that does.",
            hook.command()
        )],
        Ok(text) => {
            let permit = (!is_executable(location))
                .then(|| format!("Let Git run it: `chmod +x {}`", shell::quote(&name)));
            permit.into_iter().chain(step_to_add_line(hook, location, &text)).collect()
        }
    }
}

fn step_to_add_line(hook: Hook, script: &Path, text: &[u8]) -> Option<String> {
    let place = if text.starts_with(b"#!") { "right below the `#!` line of" } else { "first in" };
    let other_call = if text.contains_str(hook.command()) {
        ", and take out its other call of driftgate"
    } else {
        ""
    };
    (!hook.is_heeded_in(text))
        .then(|| format!("Put this line {place} {}{other_call}: `{}`", shown(script), hook.line()))
}

fn refuse_if_obstructed(plans: &[Plan]) -> Result<()> {
    let (mut scripts, mut all_steps) = (Vec::new(), Vec::new());
    for plan in plans {
        if let Plan::Refuse(script, steps) = plan {
            scripts.push(format!("`{}`", shown(script)));
            all_steps.extend_from_slice(steps);
        }
    }
    if scripts.is_empty() {
        return Ok(());
    }
    Err(Error::usage(
        format!(
            "nothing was installed, as someone else's hook is in the way: {}",
            scripts.join(", ")
        ),
        all_steps.join("\n"),
    ))
}

fn write(repo: &Repo, hook: Hook, location: &Path) -> Result<()> {
    let folder = location.parent().unwrap_or(location);
    std::fs::create_dir_all(folder).map_err(|error| Error::io("create", folder, error))?;
    save(location, hook.script().as_bytes(), FileRole::Program, Some(repo.git_folder()))?;
    if !is_executable(location) {
        let error = Error::io("set the permissions of", location, "it is still not executable");
        return Err(error.with_remedy("Point `core.hooksPath` at a folder that can hold programs."));
    }
    print(|out| writeln!(out, "Installed {}", shown(location)))
}

pub(super) fn shown(location: &Path) -> String {
    escape::path(&with_slashes(location))
}
