//! The library behind the `driftgate` binary. It is public for the tests and the
//! fuzz targets, and is not a stable interface.
//!
//! Each module uses only those listed before it.

mod bytes;
pub mod location;

pub mod error;
pub mod finding;

pub mod document;

pub mod policy;

pub mod checks;

pub mod source;

pub mod engine;

pub mod report;

pub mod cli;
