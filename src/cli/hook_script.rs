//! The text of the hooks that `install` writes, and of the line to add to someone else's.

use std::path::Path;

use bstr::ByteSlice;

use super::plain_shell::Script;
use crate::shell;

const HEADER: &str = "#!/bin/sh\n# Written by `driftgate install`.\n";
/// The start of the line that adds this binary's folder to the search path.
const EXTEND_PATH: &str = "PATH=\"$PATH\":";
/// Git LFS installs its own hook only where there is none, and uploads nothing without it.
const UPLOAD_LFS_OBJECTS: &str = r#"
if git config lfs.storage >/dev/null || [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ]; then
  git lfs pre-push "$@" || exit
fi
"#;
/// The shells in which our lines mean what they mean in `sh`.
const POSIX_SHELLS: [&str; 6] = ["sh", "ash", "bash", "dash", "ksh", "zsh"];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[expect(clippy::enum_variant_names, reason = "these are Git's names")]
pub(super) enum Hook {
    PreCommit,
    PreMergeCommit,
    PrePush,
    PreReceive,
}

impl Hook {
    pub fn name(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::PreMergeCommit => "pre-merge-commit",
            Self::PrePush => "pre-push",
            Self::PreReceive => "pre-receive",
        }
    }

    pub fn command(self) -> &'static str {
        match self {
            Self::PreCommit | Self::PreMergeCommit => "driftgate hook pre-commit",
            Self::PrePush => r#"driftgate hook pre-push "$@""#,
            Self::PreReceive => "driftgate hook pre-receive",
        }
    }

    /// The line to put at the top of someone else's script. Git passes the refs of a push only
    /// once, so the line keeps a copy as the standard input of the rest of the script.
    pub fn line(self) -> String {
        let command = self.command();
        match self {
            Self::PreCommit | Self::PreMergeCommit => format!("{command} || exit"),
            Self::PrePush | Self::PreReceive => format!(
                r#"t=$(mktemp) && cat >"$t" && exec 3<"$t" <"$t" && rm "$t" && {command} <&3 || exit"#
            ),
        }
    }

    /// The whole hook. Editors start Git with a short PATH, so it also looks in the folder of
    /// this binary.
    pub fn script(self) -> String {
        let binary = std::env::current_exe().unwrap_or_default();
        let folder = dunce::simplified(&binary).parent().and_then(Path::to_str);
        let folder = folder.filter(|folder| !folder.contains('\n')).unwrap_or("/usr/local/bin");
        format!("{HEADER}{EXTEND_PATH}{}\n{}", shell::quote(&as_in_shell(folder)), self.body())
    }

    fn body(self) -> String {
        match self {
            Self::PrePush => format!("{}{UPLOAD_LFS_OBJECTS}", self.line()),
            _ => format!("exec {}\n", self.command()),
        }
    }

    /// Whether `install` wrote all of this text, from whichever folder. A script that its user
    /// has edited is no longer ours to replace or to remove.
    pub fn is_our_script(self, text: &[u8]) -> bool {
        let after_header = text.strip_prefix(HEADER.as_bytes());
        after_header
            .and_then(|rest| rest.split_once_str("\n"))
            .is_some_and(|(first, rest)| is_our_path_line(first) && rest == self.body().as_bytes())
    }

    /// Whether a shell script certainly runs driftgate, and fails if that does.
    pub fn is_heeded_in(self, text: &[u8]) -> bool {
        let text = text.to_str_lossy();
        let script = Script::new(&text);
        // A plain call uses up the refs, so a later command such as Git LFS would get none.
        let gets_refs = matches!(self, Self::PrePush | Self::PreReceive);
        script.starts_with_line(&self.line())
            || script.starts_by_heeding(self.command())
                && !(gets_refs && script.may_read_input_later())
    }
}

fn is_our_path_line(line: &[u8]) -> bool {
    let quoted = line.to_str().ok().and_then(|line| line.strip_prefix(EXTEND_PATH));
    quoted.is_some_and(|quoted| {
        let inside = quoted.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        inside.is_some_and(|inside| shell::quote(&inside.replace(r"'\''", "'")) == quoted)
    })
}

/// Whether Git runs this file with a POSIX shell. It uses `sh` for a file with no `#!` line.
pub(super) fn is_shell_script(text: &[u8]) -> bool {
    let first_line = text.split_str("\n").next().unwrap_or_default();
    let Some(command) = first_line.strip_prefix(b"#!") else { return !text.contains(&0) };
    let command = command.to_str_lossy();
    let mut words = command.split([' ', '\t']).filter(|word| !word.is_empty());
    let mut names = words.by_ref().filter_map(|word| word.rsplit('/').next());
    let is_shell =
        names.find(|name| *name != "env").is_some_and(|name| POSIX_SHELLS.contains(&name));
    // These options only make the shell stricter or louder. Another, such as `-n`, may stop it
    // from running anything.
    let is_harmless =
        |word: &str| word.starts_with('-') && word.chars().all(|c| "-euvx".contains(c));
    is_shell && words.all(is_harmless)
}

/// The shell of Git for Windows spells `C:\bin` as `/C/bin`, and a colon would split its PATH.
fn as_in_shell(folder: &str) -> String {
    match folder.split_once(":\\") {
        Some((drive, rest)) if drive.len() == 1 => format!("/{drive}/{}", rest.replace('\\', "/")),
        _ => folder.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::{Hook, as_in_shell, is_shell_script};

    #[test]
    fn a_drive_letter_loses_its_colon() {
        assert_eq!(as_in_shell(r"C:\Program Files\bin"), "/C/Program Files/bin");
        assert_eq!(as_in_shell(r"/opt/a:\b"), r"/opt/a:\b");
    }

    #[test]
    fn a_plain_call_may_not_use_up_refs_that_a_later_command_could_need() {
        let plain = format!("{} || exit", Hook::PrePush.command());
        for (script, counts) in [
            (format!("{plain}\necho checked\nexit 0"), true),
            (format!("{plain}\ngit lfs pre-push"), false),
            (format!("echo checking\n{}\ngit lfs pre-push", Hook::PrePush.line()), true),
            (format!("git lfs pre-push\n{plain}"), false),
            (Hook::PreReceive.command().to_owned(), false),
        ] {
            assert_eq!(Hook::PrePush.is_heeded_in(script.as_bytes()), counts, "{script}");
        }
    }

    #[test]
    fn a_shell_is_told_by_its_whole_name() {
        for (text, is_shell) in [
            ("make lint", true),
            ("#!/bin/sh -eu\n", true),
            ("#! /usr/bin/env bash\n", true),
            ("#!/bin/sh -n\n", false),
            ("#!/bin/sh\r\n", false),
            ("#!/usr/bin/fish\n", false),
            ("#!/home/josh/bin/python\n", false),
            ("\x7fELF\0", false),
        ] {
            assert_eq!(is_shell_script(text.as_bytes()), is_shell, "{text}");
        }
    }
}
