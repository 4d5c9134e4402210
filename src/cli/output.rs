//! Prints reports and errors, and decides the exit status that goes with a report.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use super::{Global, Status, verbose};
use crate::engine::{Note, Outcome};
use crate::error::{Error, Result};
use crate::finding::Severity;
use crate::report::{self, Detail, Format, Style};
use crate::rules::CodeFilter;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(super) enum Color {
    Auto,
    Always,
    Never,
}

impl Color {
    fn style(self, stream: &impl IsTerminal) -> Style {
        let is_set =
            |name| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
        let is_capable =
            || stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let has_color = match self {
            Self::Auto => !is_set("NO_COLOR") && (is_set("CLICOLOR_FORCE") || is_capable()),
            Self::Always => true,
            Self::Never => false,
        };
        Style::of(stream, has_color)
    }
}

#[derive(clap::Args)]
pub(super) struct Reporting {
    /// How to write the report
    #[arg(long, global = true, default_value = "human")]
    format: Format,
    /// Fail on warnings too
    #[arg(long, global = true)]
    deny_warnings: bool,
    /// Report only these codes or rules
    #[arg(long, global = true, value_name = "CODE", value_delimiter = ',')]
    select: Vec<String>,
    /// Do not report these codes or rules
    #[arg(long, global = true, value_name = "CODE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Print only the findings, with no summary
    #[arg(long, short, global = true)]
    quiet: bool,
    /// List each file that is checked or skipped, and why, on standard error
    #[arg(long, short, global = true)]
    verbose: bool,
}

impl Reporting {
    /// Turns on `--verbose` and returns the chosen codes. Call it before any file is read.
    pub fn start(&self) -> CodeFilter {
        if self.verbose {
            verbose::start();
        }
        CodeFilter { select: self.select.clone(), ignore: self.ignore.clone() }
    }

    pub fn shows_excerpts(&self) -> bool {
        self.format == Format::Human
    }

    pub fn finish(&self, outcome: Outcome, global: &Global) -> Result<Status> {
        self.report(outcome, global, if self.quiet { Detail::FindingsOnly } else { Detail::Full })
    }

    /// A hook that finds nothing prints nothing.
    pub fn finish_hook(&self, outcome: Outcome, global: &Global) -> Result<Status> {
        if outcome.findings.is_empty() {
            self.report(outcome, global, Detail::FindingsOnly)
        } else {
            self.finish(outcome, global)
        }
    }

    fn report(&self, mut outcome: Outcome, global: &Global, detail: Detail) -> Result<Status> {
        log::logger().flush();
        let has_errors = outcome.count(Severity::Error) > 0;
        let fails = has_errors || self.deny_warnings && outcome.count(Severity::Warning) > 0;
        if fails && !has_errors {
            outcome.notes.push(Note::new("`--deny-warnings` makes this run fail"));
        }
        if detail == Detail::FindingsOnly {
            outcome.notes.clear();
        }
        print(|out| {
            report::write(out, &outcome, self.format, detail, global.color.style(&io::stdout()))
        })?;
        let _ = report::write_notes(&mut io::stderr(), &outcome, self.format);
        // The process is about to end, and freeing each finding first only makes it wait.
        std::mem::forget(outcome);
        Ok(if fails { Status::Findings } else { Status::Pass })
    }
}

/// Writes to standard output. It is not an error if the reader closes the pipe, as `head` does.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::usage(
            format!("cannot write the output: {error}"),
            "Check where it is redirected to.",
        )),
        _ => Ok(()),
    }
}

pub(super) fn print_error(error: &Error, color: Color) {
    // With standard error closed, the exit status is all that can be said.
    let _ = report::write_error(&mut io::stderr(), error, color.style(&io::stderr()));
}

/// Wraps a paragraph to the terminal, or else to 80 columns. It breaks no word, and escapes control
/// characters.
pub(super) fn fill(text: &str, indent: &str) -> String {
    let stdout = io::stdout();
    let width = if stdout.is_terminal() { Style::of(&stdout, false).width.min(100) } else { 80 };
    report::wrap(&text.replace('\n', " "), width - indent.len())
        .lines()
        .map(|line| format!("{indent}{line}"))
        .collect::<Vec<_>>()
        .join("\n")
}
