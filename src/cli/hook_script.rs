//! The text of the hooks that `install` writes, and of the line to add to someone else's.

use std::path::Path;

use bstr::ByteSlice;

use crate::shell;

const MARK: &str = "# Written by `driftgate install`.";
/// Git LFS installs its own hook only where there is none, and uploads nothing without it.
const UPLOAD_LFS_OBJECTS: &str = r#"
if git config lfs.storage >/dev/null || [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ]; then
  git lfs pre-push "$@" || exit
fi
"#;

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

    /// Works at the top of any shell script. Git passes the refs only once, so it keeps them for
    /// the rest.
    pub fn line(self) -> String {
        let command = self.command();
        match self {
            Self::PreCommit | Self::PreMergeCommit => format!("{command} || exit"),
            Self::PrePush | Self::PreReceive => format!(
                r#"t=$(mktemp) && cat >"$t" && exec 3<"$t" <"$t" && rm "$t" && {command} <&3 || exit"#
            ),
        }
    }

    /// Editors start Git with a short PATH, so the script also looks where this binary is.
    pub fn script(self) -> String {
        let binary = std::env::current_exe().unwrap_or_default();
        let folder = binary.parent().and_then(Path::to_str).filter(|folder| !folder.contains('\n'));
        let folder = shell::quote(&as_in_shell(folder.unwrap_or("/usr/local/bin")));
        let body = match self {
            Self::PrePush => format!("{}{UPLOAD_LFS_OBJECTS}", self.line()),
            _ => format!("exec {}\n", self.command()),
        };
        format!("#!/bin/sh\n{MARK}\nPATH=\"$PATH\":{folder}\n{body}")
    }

    /// A script that its user has added to is no longer ours to replace.
    pub fn is_our_script(self, text: &[u8]) -> bool {
        let is_fixed = |line: &&[u8]| !line.starts_with(b"PATH=");
        text.lines().filter(is_fixed).eq(self.script().as_bytes().lines().filter(is_fixed))
    }

    /// Beside Git LFS, a plain call would take the refs from it or get none.
    pub fn is_run_by(self, text: &[u8]) -> bool {
        let has = |words: &str| {
            text.lines()
                .any(|line| !line.trim_ascii().starts_with(b"#") && line.contains_str(words))
        };
        has(self.command()) && (!has("lfs pre-push") || has("cat") || has("tee "))
    }
}

/// The shell of Git for Windows spells `C:\bin` as `/C/bin`, and a colon would split its PATH.
fn as_in_shell(folder: &str) -> String {
    match folder.trim_start_matches(r"\\?\").split_once(":\\") {
        Some((drive, rest)) if drive.len() == 1 => format!("/{drive}/{}", rest.replace('\\', "/")),
        _ => folder.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::as_in_shell;

    #[test]
    fn a_drive_letter_loses_its_colon() {
        assert_eq!(as_in_shell(r"\\?\C:\Program Files\bin"), "/C/Program Files/bin");
        assert_eq!(as_in_shell(r"/opt/a:\b"), r"/opt/a:\b");
    }
}
