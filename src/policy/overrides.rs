//! What the command line puts in place of a snapshot's own settings.

use std::sync::Arc;

use bstr::BString;

use crate::rules::CodeFilter;
use crate::settings::SettingsFile;

#[derive(Default, Clone)]
pub struct Overrides {
    /// Stands in for `driftgate.toml`.
    pub config: Option<Arc<SettingsFile>>,
    pub codes: CodeFilter,
    /// The report shows no source text, so findings need not keep any.
    pub omits_excerpts: bool,
    /// Given if only a change is checked. A schema that none of its files needs is then not read.
    pub changed_paths: Option<Vec<BString>>,
}
