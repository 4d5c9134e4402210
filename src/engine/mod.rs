//! The one pipeline: read, check, subtract the base, waive, sort.
//!
//! The hook, the gate and the audit differ only in which files they hand it.

mod audit;
mod compare;
mod files;
mod frozen;
mod gate;
mod history;
mod lineage;
mod liveness;
mod log_versions;
mod loosened;
mod outcome;
mod pairing;
mod scan;
mod sides;

pub use self::audit::audit;
pub use self::files::{check_paths, walk_scope};
pub use self::frozen::seal;
pub use self::gate::gate;
pub use self::history::history;
pub use self::outcome::{Mode, Note, Outcome, Waiver};
