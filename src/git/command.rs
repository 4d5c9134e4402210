//! Runs `git` itself, for what needs the user's credentials or Git's own word.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use bstr::ByteSlice;

/// A `git` command for the repository at `git_dir`.
pub fn git_in(git_dir: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("--git-dir").arg(git_dir);
    git
}

/// Feeds the command its input and returns its output. A failure holds Git's first line on it.
pub fn output_of(git: &mut Command, input: &[u8]) -> io::Result<Vec<u8>> {
    let mut child =
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take();
    // Git may answer before it has read everything, so both go on at once.
    let output = std::thread::scope(|scope| {
        // If Git stops reading early, its status and message say why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(io::Error::other(output.stderr.lines().next().unwrap_or_default().to_str_lossy()))
}
