//! What a `[[vocabulary]]` table may say. The doc comments become the JSON Schema's descriptions.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, MapAccess, Visitor};
use toml::Spanned;

use crate::rules::one_or_more::OneOrMore;
use crate::settings::Text;

/// The `[extend.VOCABULARY]` tables.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(inline)]
#[serde(transparent)]
pub struct Extensions(
    #[schemars(with = "BTreeMap<String, ExtensionSchema>")]
    pub  BTreeMap<Text, BTreeMap<Text, TextOr<Meaning>>>,
);

/// More members for a vocabulary. Each key but `source` is a token.
#[derive(JsonSchema)]
#[schemars(rename = "Extension")]
#[expect(dead_code, reason = "it only describes the table in the JSON Schema")]
struct ExtensionSchema {
    /// A file with more members, of any kind that a vocabulary's `source` can name.
    source: Option<String>,
    #[schemars(flatten)]
    tokens: BTreeMap<String, Meaning>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Vocabulary")]
pub struct VocabularySettings {
    /// Gives the code `ID/unknown-token`, and with a prefix those for rows. The id of a built-in rule replaces that rule.
    #[schemars(with = "String")]
    pub id: Text,
    /// What every token starts with. Without it, every string under `keys` must be a member.
    #[schemars(with = "Option<String>")]
    pub prefix: Option<Text>,
    /// Patterns of the only files that the rule is for.
    #[schemars(with = "Option<Vec<String>>")]
    pub paths: Option<Spanned<Vec<Text>>>,
    /// The members, as names or as full rows.
    #[serde(default)]
    #[schemars(with = "Option<Vec<TokenSettings>>", !default)]
    pub tokens: Vec<Spanned<TokenSettings>>,
    /// A Markdown file with a `Token` column, a file with a `reasons` table, or `FILE#/pointer` to a list, a table, or a schema with an `enum`.
    #[schemars(with = "Option<String>")]
    pub source: Option<Text>,
    /// Check Python, JavaScript, TypeScript and Go too.
    #[schemars(with = "Option<bool>")]
    pub in_code: Option<Spanned<bool>>,
    /// People edit these files, so findings are counted. Editing beside an old one is not new, and one more is.
    #[serde(default)]
    pub hand_edited: bool,
    /// Background for `driftgate explain`.
    pub about: Option<String>,
    /// What each category means. When given, members may have no other category.
    #[serde(default)]
    pub categories: BTreeMap<String, String>,
    /// Keys under which a string with the prefix must be a member. A leading `*` matches any start. Replaces the defaults.
    pub keys: Option<Vec<String>>,
    /// Places that must hold a member, whatever they hold.
    #[serde(default)]
    #[schemars(with = "Option<Vec<Slot>>", !default)]
    pub slots: Vec<Spanned<Slot>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SlotCondition {
    pub key: String,
    /// The string under that key, or a list of strings of which it must be one.
    pub value: OneOrMore,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    /// Picks the objects that have the place.
    pub when: SlotCondition,
    /// The keys that lead from such an object to the place. A `*` stands for each item of a list, or each member of an object.
    pub path: Vec<String>,
    /// Such an object must have the place. Otherwise it may lack the first key, or have null on the way.
    #[serde(default)]
    pub required: bool,
}

#[derive(Debug, JsonSchema)]
#[schemars(untagged, rename = "Member")]
pub enum TextOr<Table> {
    Text(String),
    Table(Table),
}

/// A member's name, or its whole row.
pub type TokenSettings = TextOr<RowSettings>;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Row")]
pub struct RowSettings {
    pub token: String,
    pub category: String,
    /// One line on what the token means.
    pub summary: String,
    /// The next step.
    pub fix: String,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Meaning {
    pub category: String,
    /// One line on what the token means.
    pub summary: String,
    /// The next step.
    pub fix: String,
}

// `#[serde(untagged)]` would hide which key of a row is wrong, and where.
impl<'de, Table: Deserialize<'de>> Deserialize<'de> for TextOr<Table> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct EitherForm<Table>(PhantomData<Table>);

        impl<'de, Table: Deserialize<'de>> Visitor<'de> for EitherForm<Table> {
            type Value = TextOr<Table>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string, or a table that describes a token")
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(TextOr::Text(text.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                Table::deserialize(MapAccessDeserializer::new(map)).map(TextOr::Table)
            }
        }

        deserializer.deserialize_any(EitherForm(PhantomData))
    }
}
