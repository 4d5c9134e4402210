//! `[[loader]]` rules: what another program makes of the `[reasons]` table of a TOML file.

mod check;
mod settings;

use std::sync::Arc;

pub use self::settings::LoaderSettings;
use super::registry::Registry;
use crate::error::Result;
use crate::finding::Code;
use crate::input::is_plain_toml;
use crate::settings::SettingsFile;

#[derive(Debug)]
pub struct Loader {
    pub settings: LoaderSettings,
    rejected: Arc<Code>,
    advisory: Arc<Code>,
    misread: Arc<Code>,
}

impl Loader {
    pub(super) fn new(
        file: &Arc<SettingsFile>,
        settings: LoaderSettings,
        registry: &mut Registry,
    ) -> Result<Self> {
        let id = registry.claim_id(file, &settings.id)?;
        let name = settings.file.get_ref();
        if name.contains('/') || !is_plain_toml(name.as_bytes()) {
            let remedy = "Give a name that ends in `.toml`, without a folder.";
            return Err(file
                .origin(&settings.file)
                .error("`file` is not the name of a TOML file", remedy));
        }
        let fills = [
            ("{file}", name.as_str()),
            ("{advisory}", &settings.advisory.category),
            ("{flag}", &settings.advisory.flag),
            ("{categories}", &settings.categories.join(", ")),
            ("{keys}", &settings.keys.join(", ")),
        ];
        Ok(Self {
            rejected: registry.code(&id, "rejected", &fills)?,
            advisory: registry.code(&id, "advisory", &fills)?,
            misread: registry.code(&id, "misread", &fills)?,
            settings,
        })
    }

    /// Letter case aside, as on the file systems of macOS and Windows.
    pub(super) fn reads(&self, file_name: &[u8]) -> bool {
        file_name.eq_ignore_ascii_case(self.settings.file.get_ref().as_bytes())
    }

    /// How to write a category that the loader spells in its own way.
    pub(super) fn help_for_category(&self, category: &str) -> Option<&str> {
        (category == self.settings.advisory.category).then_some(&self.advisory.help)
    }
}
