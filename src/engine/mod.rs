//! The one pipeline: read, check, subtract the base, judge.
//!
//! The hooks, the gate and the audits differ only in which files they hand to it.
//!
//! - `scan` takes one file from its bytes to its findings, and `pins` holds it to its pin.
//! - `compare` subtracts the findings that a base already had.
//! - `judge` gives what is left a severity and a waiver. The result is an `outcome`.
//! - `workspace` and `files` run this on the disk, `audit` on a commit, `gate` on a change, `push`
//!   on each pushed ref, and `history` on every commit.
//! - `unused_lines` and `prune` find the lines of the baseline that are no longer needed.

mod audit;
mod compare;
mod counts;
mod files;
mod gate;
mod history;
mod judge;
mod outcome;
mod pins;
mod prune;
mod push;
mod scan;
mod unused_lines;
mod workspace;

pub use self::audit::{Part, audit};
pub use self::files::{check_buffer, walk_scope};
pub use self::gate::Gatekeeper;
pub use self::history::history;

pub use self::judge::{Judged, Waiver};
pub use self::outcome::{Mode, Note, Outcome};
pub use self::pins::{checksum_to_pin, require_storable};
pub use self::prune::Pruning;
pub use self::push::{RefUpdate, check_push};
pub use self::workspace::Workspace;
