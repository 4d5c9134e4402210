//! The one pipeline: read, check, subtract the base, judge.
//!
//! The hooks, the gate and the audits differ only in which files they hand it.

mod audit;
mod compare;
mod files;
mod gate;
mod history;
mod judge;
mod outcome;
mod pins;
mod push;
mod scan;

pub use self::audit::audit;
pub use self::files::{check_buffer, check_paths, walk_scope};
pub use self::gate::gate;
pub use self::history::history;
pub use self::outcome::{Mode, Note, Outcome};
pub use self::pins::checksum_to_pin;
pub use self::push::{RefUpdate, check_push};
