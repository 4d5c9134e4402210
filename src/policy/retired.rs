//! A validated `[[retired]]` rule.

use std::sync::Arc;

use super::codes::Registry;
use super::origin::PolicyFile;
use super::syntax::{self, Defaults, Marker};
use crate::error::Result;
use crate::finding::Code;

#[derive(Debug)]
pub struct Retired {
    pub id: String,
    pub field: String,
    pub about: Option<String>,
    pub wrappers: Vec<String>,
    pub signatures: Vec<String>,
    pub describing_maps: Vec<String>,
    pub record_flag: Option<String>,
    pub value_marker: Option<Marker>,
    pub emitted: Arc<Code>,
    pub stripped: Arc<Code>,
}

impl Retired {
    pub(super) fn new(
        file: &Arc<PolicyFile>,
        rule: syntax::Retired,
        defaults: &Defaults,
        registry: &mut Registry,
    ) -> Result<Self> {
        let id = registry.claim_id(file, &rule.id)?;
        let field = file.filled("field", &rule.field)?;
        let fills = [("{field}", field), ("{help}", file.filled("help", &rule.help)?)];
        Ok(Self {
            emitted: registry.code(&id, "emitted", &fills)?,
            stripped: registry.code(&id, "stripped", &fills)?,
            id,
            field: field.to_owned(),
            about: rule.about,
            wrappers: rule.wrappers,
            signatures: rule.signatures,
            describing_maps: rule
                .describing_maps
                .unwrap_or_else(|| defaults.describing_maps.clone()),
            record_flag: rule.record_flag,
            value_marker: rule.value_marker,
        })
    }
}
