//! What a `[[retired]]` table may say. The doc comments become the JSON Schema's descriptions.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::rules::Marker;
use crate::rules::one_or_more::OneOrMore;
use crate::settings::Text;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Retired")]
pub struct RetiredSettings {
    /// Gives the codes `ID/emitted` and `ID/stripped`. The id of a built-in rule replaces that rule.
    #[schemars(with = "String")]
    pub id: Text,
    /// The retired key, or a list of them, at any depth. Give this, `pointer` or `source`.
    #[schemars(with = "Option<OneOrMore>")]
    pub field: Option<Spanned<OneOrMore>>,
    /// The retired key as a JSON Pointer from the document's root. `*` is any key or index.
    #[schemars(with = "Option<String>")]
    pub pointer: Option<Text>,
    /// An OpenAPI or JSON Schema file. Each property with `deprecated: true` is retired, in
    /// objects that fit its schema. With `FILE#/pointer`, each document is taken for that schema.
    #[schemars(with = "Option<String>")]
    pub source: Option<Text>,
    /// What to write instead. With `source`, the default is the property's description.
    #[schemars(with = "Option<String>")]
    pub help: Option<Text>,
    /// What a finding says. The default is that the field is retired.
    #[schemars(with = "Option<String>")]
    pub message: Option<Text>,
    /// The field is retired only with this value, or with one in this list.
    #[schemars(with = "Option<serde_json::Value>")]
    pub value: Option<Spanned<toml::Value>>,
    /// The field is retired only in or under an object with this member.
    #[schemars(with = "Option<When>")]
    pub when: Option<Spanned<When>>,
    /// Path patterns. The rule checks only the files that match one.
    #[schemars(with = "Option<Vec<String>>")]
    pub paths: Option<Spanned<Vec<Text>>>,
    /// A date. Findings are warnings through that day (UTC), and errors after it.
    #[schemars(with = "Option<String>")]
    pub deadline: Option<Spanned<toml::Value>>,
    /// People edit these files, so findings are counted. Editing beside an old one is not new.
    #[serde(default)]
    pub hand_edited: bool,
    /// Old records are evidence, so taking the field out of one is `ID/stripped`.
    #[serde(default)]
    pub evidence: bool,
    /// Check Python, JavaScript, TypeScript and Go too, for `ID/written`. `true` finds writes of
    /// the key, and `"literals"` also finds every string literal that is exactly its name.
    #[schemars(with = "Option<InCode>")]
    pub in_code: Option<Spanned<InCode>>,
    /// Background for `driftgate explain`.
    pub about: Option<String>,
    /// If the field is in an object under one of these keys, its record is the object around that.
    #[serde(default)]
    pub wrappers: Vec<String>,
    /// Keys that may change while a record still counts as stripped.
    #[schemars(with = "Option<Vec<String>>")]
    pub signatures: Option<Spanned<Vec<String>>>,
    /// Keys of maps that describe fields, such as `properties`. The name is not a finding in such a
    /// map. This list replaces the default one.
    pub describing_maps: Option<Vec<String>>,
    /// A map that describes fields is checked as output if it has a boolean under this key.
    pub record_flag: Option<String>,
    /// A member that only the field's real value has. It tells output from descriptions and prose.
    pub value_marker: Option<Marker>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected `true`, `false` or `\"literals\"`")]
#[schemars(inline)]
pub enum InCode {
    Writes(bool),
    Also(AlsoInCode),
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum AlsoInCode {
    Literals,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct When {
    pub key: String,
    /// The member's value, or a list of values of which it must have one.
    #[schemars(with = "serde_json::Value")]
    pub value: toml::Value,
}
