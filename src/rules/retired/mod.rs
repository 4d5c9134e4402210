//! `[[retired]]` rules: fields that new output must not carry.

mod check;
mod describing;
mod settings;
mod stripped;

use std::sync::Arc;

pub(super) use self::check::{Check, State};
pub use self::settings::RetiredSettings;
pub use self::stripped::Remainders;
use super::Marker;
use super::load::Context;
use crate::error::Result;
use crate::finding::Code;
use crate::settings::SettingsFile;
use crate::syntax::Omissions;

#[derive(Debug)]
pub struct Retired {
    pub id: String,
    pub field: String,
    pub about: Option<String>,
    message: Arc<str>,
    wrappers: Vec<String>,
    describing_maps: Vec<String>,
    record_flag: Option<String>,
    value_marker: Option<Marker>,
    /// What stripping a record takes out of it or changes.
    omissions: Arc<Omissions>,
    emitted: Arc<Code>,
    stripped: Arc<Code>,
}

impl Retired {
    pub(super) fn new(
        file: &Arc<SettingsFile>,
        settings: RetiredSettings,
        others: &[Self],
        context: &mut Context,
    ) -> Result<Self> {
        let field = file.non_blank("field", &settings.field)?;
        if let Some(other) = others.iter().find(|other| other.field == field) {
            let cause = format!("the rule `{}` already retires `{field}`", other.id);
            return Err(file.origin(&settings.field).error(cause, "Remove one of the two rules."));
        }
        let id = context.registry.claim_id(file, &settings.id)?;
        let fills = [("{field}", field), ("{help}", file.non_blank("help", &settings.help)?)];
        let omissions = Omissions {
            keys: settings.signatures.into_iter().chain([field.to_owned()]).collect(),
            keys_when_empty: settings.wrappers.clone(),
        };
        Ok(Self {
            emitted: context.registry.code(&id, "emitted", &fills)?,
            stripped: context.registry.code(&id, "stripped", &fills)?,
            id,
            field: field.to_owned(),
            about: settings.about,
            message: format!("unsupported format: {field}").into(),
            wrappers: settings.wrappers,
            describing_maps: settings
                .describing_maps
                .unwrap_or_else(|| context.defaults.describing_maps.clone()),
            record_flag: settings.record_flag,
            value_marker: settings.value_marker,
            omissions: Arc::new(omissions),
        })
    }
}
