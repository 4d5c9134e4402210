//! Runs `git` itself, for what needs the user's credentials or Git's own word.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use bstr::ByteSlice;

/// A `git` command for the repository at `git_dir`.
pub fn git_in(git_dir: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("--git-dir").arg(git_dir);
    git
}

/// Feeds the command its input and returns its output. A failure holds Git's first line on it.
pub fn output_of(git: &mut Command, input: &[u8]) -> io::Result<Vec<u8>> {
    checked(run(git.stdout(Stdio::piped()), input)?)
}

/// For a command that exits with 1 when it finds nothing.
pub fn matches_of(git: &mut Command, input: &[u8]) -> io::Result<Vec<u8>> {
    let output = run(git.stdout(Stdio::piped()), input)?;
    if output.status.code() == Some(1) { Ok(Vec::new()) } else { checked(output) }
}

/// Standard output goes where the command has been told to send it.
pub fn run(git: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut child = git.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take();
    // Git may answer before it has read everything, so both go on at once.
    std::thread::scope(|scope| {
        // If Git stops reading early, its status and message say why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    })
}

fn checked(output: Output) -> io::Result<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(io::Error::other(output.stderr.lines().next().unwrap_or_default().to_str_lossy()))
}
