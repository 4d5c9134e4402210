//! What the command line puts in place of a snapshot's own settings.

use std::sync::Arc;

use crate::rules::CodeFilter;
use crate::settings::SettingsFile;

#[derive(Default)]
pub struct Overrides {
    /// Stands in for `driftgate.toml`.
    pub config: Option<Arc<SettingsFile>>,
    pub codes: CodeFilter,
}
