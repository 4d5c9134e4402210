//! The table of the kinds of rule, and the built-in rules. No other file lists them.

use std::sync::Arc;

use schemars::{Schema, SchemaGenerator};
use toml::Spanned;
use toml::de::{DeValue, ValueDeserializer};

use super::context::{Context, RuleSettings};
use super::retired::RetiredSettings;
use super::signature::SignatureSettings;
use super::vocabulary::{Extensions, LoaderSettings, VocabularySettings};
use crate::error::Result;
use crate::settings::SettingsFile;

/// Kinds load in this order, so a kind may use the rules of those above it.
pub const KINDS: &[RuleKind] = &[
    RuleKind::new::<Vec<RetiredSettings>>("retired", "Fields that new output must not carry."),
    RuleKind::new::<Vec<SignatureSettings>>("signature", "Objects that carry their own hash."),
    RuleKind::new::<Vec<LoaderSettings>>("loader", "Programs that read a `[reasons]` table."),
    RuleKind::new::<Vec<VocabularySettings>>("vocabulary", "Closed sets of tokens."),
    RuleKind::new::<Extensions>("extend", "More tokens, as `[extend.VOCABULARY.TOKEN]`."),
];

/// Each file has one rule, which a user's rule with the same id replaces.
pub(super) const BUILT_IN: &[(&str, &[u8])] = &[
    (
        "rules/protocol-action-packet.toml",
        include_bytes!("../../rules/protocol-action-packet.toml"),
    ),
    ("rules/signature.toml", include_bytes!("../../rules/signature.toml")),
    ("rules/relay.toml", include_bytes!("../../rules/relay.toml")),
    ("rules/dos-loader.toml", include_bytes!("../../rules/dos-loader.toml")),
];

pub struct RuleKind {
    /// The key under which the configuration and rule files hold this kind.
    pub key: &'static str,
    pub description: &'static str,
    pub json_schema: fn(&mut SchemaGenerator) -> Schema,
    pub(super) load: fn(&Arc<SettingsFile>, Spanned<DeValue>, &mut Context) -> Result<()>,
}

impl RuleKind {
    const fn new<S: RuleSettings>(key: &'static str, description: &'static str) -> Self {
        Self {
            key,
            description,
            json_schema: SchemaGenerator::subschema_for::<Option<S>>,
            load: |file, written, context| {
                file.deserialize::<S>(ValueDeserializer::from(written))?.load(file, context)
            },
        }
    }
}
