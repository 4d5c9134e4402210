//! One test binary, which drives the real `driftgate` in real temporary repositories.
//!
//! Its commands go through `sh`. On Windows that is the one of Git for Windows.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its test")]

mod agreement;
mod baseline;
mod ci;
mod code_in_files;
mod compression;
mod configuration;
mod documentation;
mod examples;
mod fixtures;
mod formats;
mod freezing;
mod generate;
mod guide;
mod history;
mod hooks;
mod human;
mod input;
mod install;
mod links;
mod novelty;
mod options;
mod own_rules;
mod producers;
mod properties;
mod remedies;
mod repositories;
mod schemas;
mod scope;
mod server;
mod signatures;
mod sparse;
mod support;
mod text;
mod vocabularies;
mod wrappers;
mod yaml;
