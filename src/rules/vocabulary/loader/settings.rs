//! What a `[[loader]]` table may say. The doc comments become the JSON Schema's descriptions.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::settings::Text;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Loader")]
pub struct LoaderSettings {
    /// Gives the codes `ID/rejected`, `ID/advisory` and `ID/misread`.
    #[schemars(with = "String")]
    pub id: Text,
    /// The name of the TOML file that the program reads, in any folder.
    #[schemars(with = "String")]
    pub file: Text,
    /// The categories that it accepts.
    pub categories: Vec<String>,
    /// The keys of a row that it reads.
    pub keys: Vec<String>,
    /// The keys whose value it iterates over.
    #[serde(default)]
    pub list_keys: Vec<String>,
    /// The tokens that it declares itself.
    #[serde(default)]
    pub built_in: Vec<String>,
    pub advisory: Advisory,
}

/// How the program spells a category that it lacks.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Advisory {
    pub category: String,
    /// The boolean key to set to false in its place.
    pub flag: String,
}
