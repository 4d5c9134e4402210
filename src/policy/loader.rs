//! A validated `[[loader]]` rule: what another program makes of a `[reasons]` table.

use std::sync::Arc;

use super::codes::Registry;
use super::origin::PolicyFile;
use super::syntax;
use crate::document::Format;
use crate::error::Result;
use crate::finding::Code;

#[derive(Debug)]
pub struct Loader {
    pub rule: syntax::Loader,
    pub rejected: Arc<Code>,
    pub advisory: Arc<Code>,
    pub misread: Arc<Code>,
}

impl Loader {
    pub(super) fn new(
        file: &Arc<PolicyFile>,
        rule: syntax::Loader,
        registry: &mut Registry,
    ) -> Result<Self> {
        let id = registry.claim_id(file, &rule.id)?;
        let name = rule.file.get_ref();
        if name.contains('/') || Format::of(name.as_bytes()) != Format::Toml {
            let remedy = "Give a name that ends in `.toml`, without a folder.";
            return Err(file
                .origin(&rule.file)
                .error("`file` is not the name of a TOML file", remedy));
        }
        let fills = [
            ("{file}", name.as_str()),
            ("{advisory}", &rule.advisory.category),
            ("{flag}", &rule.advisory.flag),
            ("{categories}", &rule.categories.join(", ")),
            ("{keys}", &rule.keys.join(", ")),
        ];
        Ok(Self {
            rejected: registry.code(&id, "rejected", &fills)?,
            advisory: registry.code(&id, "advisory", &fills)?,
            misread: registry.code(&id, "misread", &fills)?,
            rule,
        })
    }

    /// Letter case aside, as on the file systems of macOS and Windows.
    pub(super) fn reads(&self, path: &[u8]) -> bool {
        let name = path.rsplit(|byte| *byte == b'/').next().unwrap_or(path);
        name.eq_ignore_ascii_case(self.rule.file.get_ref().as_bytes())
    }
}
