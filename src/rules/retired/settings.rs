//! What a `[[retired]]` table may say. The doc comments become the JSON Schema's descriptions.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::rules::Marker;
use crate::settings::Text;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Retired")]
pub struct RetiredSettings {
    /// Gives the codes `ID/emitted` and `ID/stripped`.
    #[schemars(with = "String")]
    pub id: Text,
    /// The retired key.
    #[schemars(with = "String")]
    pub field: Text,
    /// What a producer should do instead.
    #[schemars(with = "String")]
    pub help: Text,
    /// Background for `driftgate explain`.
    pub about: Option<String>,
    /// Keys of objects that hold the field on behalf of the record around them.
    #[serde(default)]
    pub wrappers: Vec<String>,
    /// Keys that may change while a record still counts as stripped.
    #[serde(default)]
    pub signatures: Vec<String>,
    /// Keys of maps that describe fields, where the name is no finding. Replaces the defaults.
    pub describing_maps: Option<Vec<String>>,
    /// A describing map with a boolean under this key is real output after all.
    pub record_flag: Option<String>,
    /// So is one whose value for the field has this member.
    pub value_marker: Option<Marker>,
}
