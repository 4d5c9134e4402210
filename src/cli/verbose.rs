//! `--verbose`: lists which files were checked and which were skipped.
//!
//! A file may be read several times and on any thread. So the lines are collected, and printed at
//! the end, sorted and each once.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use log::{LevelFilter, Log, Metadata, Record};

use crate::escape;

struct VerboseLog(Mutex<BTreeSet<String>>);

static LINES: VerboseLog = VerboseLog(Mutex::new(BTreeSet::new()));

impl Log for VerboseLog {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(record.args().to_string());
        }
    }

    fn flush(&self) {
        let lines = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let mut out = io::BufWriter::new(io::stderr().lock());
        let _ = lines.iter().try_for_each(|line| writeln!(out, "{}", escape::terminal(line)));
    }
}

pub(super) fn start() {
    if log::set_logger(&LINES).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}
