//! The one pipeline: read, check, subtract the base, judge.
//!
//! The hooks, the gate and the audits differ only in which files they hand it.

mod accepted;
mod audit;
mod compare;
mod counts;
mod files;
mod gate;
mod history;
mod judge;
mod outcome;
mod pins;
mod push;
mod scan;
mod workspace;

pub use self::accepted::lines_in_use;
pub use self::audit::{audit, audit_part};
pub use self::files::{check_buffer, walk_scope};
pub use self::gate::gate;
pub use self::history::history;
pub use self::outcome::{Landing, Mode, Note, Outcome};
pub use self::pins::{checksum_to_pin, require_storable};
pub use self::push::{RefUpdate, check_push};
pub use self::workspace::Workspace;
