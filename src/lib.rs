//! Stops retired fields and unknown reason tokens in what programs write.
//!
//! Load a [`Policy`], give it to a [`Linter`], and check the bytes of a file:
//!
//! ```
//! use driftgate::{Linter, Policy, Severity};
//!
//! let linter = Linter::new(Policy::built_in()?);
//! let bytes = br#"{"id": 7, "protocol_action_packet": null}"#;
//! let diagnostics = linter.check("runs/7.json", bytes)?;
//!
//! assert_eq!(diagnostics.len(), 1);
//! assert_eq!(diagnostics[0].code, "protocol-action-packet/emitted");
//! assert_eq!(diagnostics[0].severity, Severity::Error);
//! assert_eq!(&bytes[diagnostics[0].span.clone()], br#""protocol_action_packet""#);
//! # Ok::<(), driftgate::Error>(())
//! ```

#![warn(missing_docs)]
#![cfg_attr(test, expect(clippy::unwrap_used, reason = "a failed step should fail its test"))]

// Each module uses only those in its own group and in the groups above it.
mod bytes;
mod digest;
mod error;
mod escape;
mod finding;
mod location;
mod shell;

mod input;

mod syntax;

mod settings;

mod rules;

mod policy;

mod git;

mod disk;

mod engine;

mod linter;
mod report;

mod server;

mod cli;

#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod properties;

#[doc(hidden)]
pub use self::cli::{Status, run};
pub use self::error::{Error, ErrorKind};
pub use self::finding::Severity;
pub use self::linter::{Diagnostic, Linter};
pub use self::policy::Policy;
