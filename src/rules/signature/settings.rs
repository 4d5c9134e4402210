//! What a `[[signature]]` table may say. The doc comments become the JSON Schema's descriptions.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::rules::Marker;
use crate::settings::Text;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Signature")]
pub struct SignatureSettings {
    /// Gives the code `ID/mismatch`. The id of a built-in rule replaces that rule.
    #[schemars(with = "String")]
    pub id: Text,
    /// Background for `driftgate explain`.
    pub about: Option<String>,
    /// What to do about a finding.
    #[schemars(with = "String")]
    pub help: Text,
    /// The member that makes an object an envelope.
    pub when: Marker,
    /// The members that the hash covers. One that is absent counts as null.
    pub signed: Vec<String>,
    /// The members that the hash covers only if they are objects, and not empty.
    #[serde(default)]
    pub signed_if_filled: Vec<String>,
    /// The keys that lead to the envelope's own length, in characters of compact JSON.
    pub length: Vec<String>,
    /// The id of a `[[retired]]` rule. An envelope that has its field is left to that rule.
    pub yields_to: Option<String>,
    pub block: BlockSettings,
}

/// The object in an envelope that holds its signature.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "SignatureBlock")]
pub struct BlockSettings {
    /// The envelope's key for this object.
    pub key: String,
    /// The key of the hash, which is `sha256:` and 64 digits.
    pub hash: String,
    /// The key of a second hash that must equal the first.
    pub source_hash: String,
    /// A key that must hold `true`.
    pub flag: String,
    /// A key that every real signature has. An envelope with neither it nor a length is a stub, and passes.
    pub coverage: String,
    /// The members of this object that the hash covers too. One that is absent counts as null.
    #[serde(default)]
    pub signed: Vec<String>,
}
