//! Runs the `git` program, for what needs the user's credentials or what only Git can answer.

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

/// A `git` command that runs in `folder`, and finds its repository from there.
pub fn git_from(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder);
    git
}

/// Feeds the command its input and returns its output. If it fails, the error holds the first
/// line of Git's message.
pub fn output_of(git: &mut Command, input: &[u8]) -> io::Result<Vec<u8>> {
    checked(run(git.stdout(Stdio::piped()), input)?)
}

/// Like [`output_of`], for a command whose exit status 1 only means that it found nothing.
pub fn matches_of(git: &mut Command, input: &[u8]) -> io::Result<Vec<u8>> {
    let output = run(git.stdout(Stdio::piped()), input)?;
    if output.status.code() == Some(1) { Ok(Vec::new()) } else { checked(output) }
}

/// Feeds the command its input and waits for it. The caller chooses where standard output goes.
pub fn run(git: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut child = git.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take();
    // Git may answer before it has read everything, so writing and reading go on at once.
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
