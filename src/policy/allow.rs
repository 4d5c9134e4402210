//! `[[allow]]` entries: waivers by path and code.

use std::sync::Arc;

use super::config::Allow;
use crate::error::Result;
use crate::finding::Finding;
use crate::settings::{Origin, Patterns, SettingsFile};

#[derive(Debug)]
pub struct Allows {
    pub entries: Vec<Allow>,
    paths: Patterns,
}

impl Allows {
    pub(super) fn new(file: &Arc<SettingsFile>, entries: Vec<Allow>) -> Result<Self> {
        for allow in &entries {
            file.non_blank("reason", &allow.reason)?;
        }
        Ok(Self { paths: Patterns::new(file, entries.iter().map(|allow| &allow.path))?, entries })
    }

    /// The positions of the entries that waive the finding.
    pub fn waiving(&self, finding: &Finding) -> impl Iterator<Item = usize> {
        let is_for_code =
            |position: &usize| finding.code.is_named(self.entries[*position].code.get_ref());
        self.paths.matching(&finding.path).into_iter().filter(is_for_code)
    }

    pub fn waive(&self, finding: &Finding) -> bool {
        self.waiving(finding).next().is_some()
    }

    pub fn origin(&self, position: usize) -> &Origin {
        self.paths.origin(position)
    }
}
