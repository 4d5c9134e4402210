//! `[[allow]]` entries: waivers by path and code.

use std::sync::Arc;

use super::config::Allow;
use crate::error::Result;
use crate::finding::Finding;
use crate::settings::{Day, Origin, Patterns, SettingsFile, UnusedSetting};

#[derive(Debug)]
pub struct Allows {
    /// Those that have not ended.
    pub entries: Vec<Allow>,
    paths: Patterns,
}

impl Allows {
    pub(super) fn new(
        file: &Arc<SettingsFile>,
        written: Vec<Allow>,
        unused_settings: &mut Vec<UnusedSetting>,
    ) -> Result<Self> {
        let mut entries = Vec::new();
        for allow in written {
            file.non_blank("reason", &allow.reason)?;
            match allow.until.as_ref().map(|until| Day::read(file, "until", until)).transpose()? {
                Some(Day { is_over: true, date, origin }) => {
                    unused_settings.push(UnusedSetting {
                        why: format!("this `[[allow]]` ended on {date}, so it can be removed"),
                        origin,
                    });
                }
                _ => entries.push(allow),
            }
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
