//! The configuration, validated: the rules, where they apply, and what is waived.
//!
//! `config` is what a user writes, and `load` turns it into a [`Policy`], with the `overrides` from
//! the command line. `scope` says which files are checked. A finding can be waived by an `allow`
//! entry, by a `pin` with its `checksum`, or by a line of the `baseline`. `edit` writes new pins
//! into the configuration.

mod allow;
pub mod baseline;
mod checksum;
pub mod config;
mod edit;
mod load;
mod overrides;
mod pin;
mod scope;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use bstr::{BString, ByteSlice};

pub use self::allow::Allows;
pub use self::baseline::{BASELINE_NAME, Baseline};
pub use self::checksum::Checksum;
pub use self::edit::with_pins;
pub use self::overrides::Overrides;
pub use self::pin::Pin;
pub use self::scope::Scope;
use crate::finding::Code;
use crate::rules::RuleSet;
use crate::settings::Origin;

/// The rules of a project, with its scope, severities and waivers.
#[derive(Debug)]
pub struct Policy {
    pub(crate) rules: RuleSet,
    pub(crate) scope: Scope,
    pub(crate) allows: Allows,
    pub(crate) pins: BTreeMap<BString, Pin>,
    /// The project's folder, if the library loaded the policy from one.
    pub(crate) root: Option<PathBuf>,
    /// `--select` or `--ignore` was given.
    pub(crate) has_code_filter: bool,
    pub(crate) omits_excerpts: bool,
    /// The keys of `[severity]`.
    severities: Vec<(String, Origin)>,
}

impl Policy {
    /// Whether a change to this file could change the policy or the baseline.
    pub(crate) fn depends_on(&self, path: &[u8]) -> bool {
        self.scope.could_be_settings(path) || self.rules.sources.contains(path.as_bstr())
    }

    /// The files that the policy was read from, or would be if they existed.
    pub(crate) fn files(&self) -> BTreeSet<&BString> {
        self.scope.settings_files.iter().chain(&self.rules.sources).collect()
    }

    pub(crate) fn pin_of(&self, path: &[u8]) -> Option<&Pin> {
        self.pins.get(path.as_bstr())
    }

    /// Whether this policy pins the same content at the same path.
    pub(crate) fn has_pin(&self, pin: &Pin) -> bool {
        self.pin_of(&pin.path).is_some_and(|own| own.checksum == pin.checksum)
    }

    /// The setting that gives a code its severity.
    pub(crate) fn severity_origin(&self, code: &Code) -> Option<&Origin> {
        let settings = self.severities.iter().filter(|(name, _)| code.is_named(name));
        settings.max_by_key(|(name, _)| name.len()).map(|(_, origin)| origin)
    }
}
