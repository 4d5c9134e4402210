//! The command line. Each command has a file of its name, with its options and a `run` function.
//!
//! This file parses the arguments, starts the threads, and turns the result into an exit status. A
//! command gathers what is to be checked, has `engine` check it, and hands the outcome to `output`.
//!
//! The other files serve the commands: `ci` finds the commits for `check --ci`, `hook_script` holds
//! the text that `install` writes, and `verbose` collects the lines of `--verbose`.

mod accept;
mod audit;
mod check;
mod ci;
mod explain;
mod freeze;
mod hook;
mod hook_script;
mod init;
mod install;
mod output;
mod plain_shell;
mod rules;
mod server;
mod uninstall;
mod verbose;

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};

use self::output::{Color, Reporting, print};
use crate::disk::Disk;
use crate::engine::Workspace;
use crate::error::{Error, Result};
use crate::policy::{Overrides, Policy, config};
use crate::rules::CodeFilter;
use crate::settings::SettingsFile;

/// The stack size of each thread. Checking a document and comparing folders both recurse.
const THREAD_STACK: usize = 16 << 20;

/// The exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// No finding fails the run.
    Pass = 0,
    /// A finding fails the run, or an editor ended `server` without shutting it down.
    Findings = 1,
    /// The check could not be done.
    CouldNotCheck = 2,
}

/// Keeps retired fields and unlisted values out of new data in Git, and leaves old data alone.
#[derive(Parser)]
#[command(
    version,
    args_override_self = true,
    after_help = "To start, write a rule in driftgate.toml, then run `driftgate init` and `driftgate install`.\n\
                  Exit status: 0 if it passed, 1 if a finding failed it, 2 if it could not check."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// Use this file in place of driftgate.toml
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: Color,
    /// Filled in from `--select` and `--ignore`, which only some commands have.
    #[arg(skip)]
    codes: CodeFilter,
    #[arg(skip)]
    omits_excerpts: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Check files on disk, or only what a commit or a branch adds
    Check(check::Args),
    /// Report every finding in a commit, old ones too, or trace them through history
    Audit(audit::Args),
    /// Run as a Git hook
    Hook(hook::Args),
    /// Start using driftgate: accept the retired fields that are already committed
    Init,
    /// Accept findings as history, by adding them to driftgate.baseline
    Accept(accept::Args),
    /// Pin files: forbid any edit to them, and stop reporting their findings
    Freeze(freeze::Args),
    /// Install Git hooks that check each commit
    Install(install::Args),
    /// Remove the Git hooks that `install` wrote
    Uninstall(uninstall::Args),
    /// Describe a code, a rule, a field, a token or a setting
    Explain {
        /// Such as relay/unknown-token, relay, RELAY_ROTATED or exclude
        #[arg(value_name = "NAME")]
        name: String,
    },
    /// List the rules, the files that they check, and their codes
    Rules,
    /// Run as a language server, to show findings in an editor
    Server(server::Args),
    /// Print the JSON Schema of driftgate.toml
    Schema,
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command line. It is public only for the binary.
pub fn run() -> Status {
    let Cli { command, mut global } = Cli::parse();
    if let Some(reporting) = command.reporting() {
        global.codes = reporting.start();
        global.omits_excerpts = !reporting.shows_excerpts();
    }
    let run = move || {
        dispatch(command, &global).unwrap_or_else(|error| {
            output::print_error(&error, global.color);
            Status::CouldNotCheck
        })
    };
    // The main thread of Windows has a stack of only 1 MiB.
    let thread = std::thread::Builder::new().stack_size(THREAD_STACK).spawn(run);
    let problem = match thread.map(std::thread::JoinHandle::join) {
        Ok(Ok(status)) => return status,
        Ok(Err(_)) => {
            Error::usage("this is a bug in driftgate, and nothing was checked", "Please report it.")
        }
        Err(error) => Error::usage(
            format!("cannot start a thread: {error}"),
            "Allow driftgate more memory or processes.",
        ),
    };
    output::print_error(&problem, Color::Never);
    Status::CouldNotCheck
}

impl Command {
    fn reporting(&self) -> Option<&Reporting> {
        match self {
            Self::Check(args) => Some(&args.reporting),
            Self::Audit(args) => Some(&args.reporting),
            Self::Hook(args) => Some(&args.reporting),
            _ => None,
        }
    }
}

fn dispatch(command: Command, global: &Global) -> Result<Status> {
    let threads = rayon::ThreadPoolBuilder::new()
        .stack_size(THREAD_STACK)
        .use_current_thread()
        .build_global();
    threads.map_err(|error| {
        Error::usage(format!("cannot start threads: {error}"), "Set RAYON_NUM_THREADS=1.")
    })?;
    match command {
        Command::Check(args) => return check::run(&args, global),
        Command::Audit(args) => return audit::run(&args, global),
        Command::Hook(args) => return hook::run(&args, global),
        Command::Server(_) => return server::run(global),
        Command::Init => init::run(global),
        Command::Accept(args) => accept::run(&args, global),
        Command::Freeze(args) => freeze::run(&args, global),
        Command::Install(args) => install::run(&args),
        Command::Uninstall(args) => uninstall::run(&args),
        Command::Explain { name } => explain::run(&name, global),
        Command::Rules => rules::run(global),
        Command::Schema => print(|out| writeln!(out, "{:#}", config::schema())),
        Command::Completions { shell } => {
            // The generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "driftgate", &mut script);
            print(|out| out.write_all(&script))
        }
    }
    .map(|()| Status::Pass)
}

impl Global {
    /// The policy as it is on disk.
    fn policy(&self, disk: &Disk) -> Result<Policy> {
        Policy::read(disk, &self.overrides()?)
    }

    fn workspace(&self) -> Result<Workspace> {
        let disk = Disk::discover()?;
        let policy = self.policy(&disk)?;
        Workspace::new(disk, policy)
    }

    fn overrides(&self) -> Result<Overrides> {
        let read = |location: &PathBuf| {
            let disk = Disk::discover()?;
            let absent = || Error::io("read", location, "there is no such file");
            let bytes = disk.read_settings(location)?.ok_or_else(absent)?;
            Ok(SettingsFile::new(disk.path_of(location), &bytes))
        };
        Ok(Overrides {
            changed_paths: None,
            config: self.config.as_ref().map(read).transpose()?,
            codes: self.codes.clone(),
            omits_excerpts: self.omits_excerpts,
        })
    }
}
