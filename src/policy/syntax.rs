//! What `driftgate.toml` and rule files may say, before it is validated.
//!
//! The doc comments here become the descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, MapAccess, Visitor};
use toml::Spanned;

use crate::finding::{Code, Severity};

pub type Text = Spanned<String>;
pub type Extensions = BTreeMap<Text, BTreeMap<Text, Meaning>>;

/// The configuration of driftgate: `driftgate.toml` at the root of a repository.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(title = "driftgate.toml", !default)]
pub struct Config {
    /// Patterns of files and folders to leave unchecked.
    #[schemars(with = "Option<Vec<String>>")]
    pub exclude: Vec<Text>,
    /// Patterns of more files to check: as Markdown if `.md`, otherwise as JSON.
    #[schemars(with = "Option<Vec<String>>")]
    pub include: Vec<Text>,
    /// Patterns of rule files.
    #[schemars(with = "Option<Vec<String>>")]
    pub rules: Vec<Text>,
    /// Severities, by code or by rule id.
    #[schemars(with = "Option<BTreeMap<String, Severity>>")]
    pub severity: BTreeMap<Text, Severity>,
    /// Findings to waive.
    #[schemars(with = "Option<Vec<Allow>>")]
    pub allow: Vec<Allow>,
    /// Files accepted as history, and protected. `driftgate freeze` writes these.
    #[schemars(with = "Option<Vec<Frozen>>")]
    pub frozen: Option<Spanned<Vec<Frozen>>>,
    /// Fields that new output must not carry.
    #[schemars(with = "Option<Vec<Retired>>")]
    pub retired: Vec<Retired>,
    /// Closed sets of tokens.
    #[schemars(with = "Option<Vec<Vocabulary>>")]
    pub vocabulary: Vec<Vocabulary>,
    /// Programs that read a `[reasons]` table.
    #[schemars(with = "Option<Vec<Loader>>")]
    pub loader: Vec<Loader>,
    /// More tokens, as `[extend.VOCABULARY.TOKEN]`.
    #[schemars(with = "Option<BTreeMap<String, BTreeMap<String, Meaning>>>")]
    pub extend: Extensions,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RuleFile {
    pub retired: Vec<Retired>,
    pub vocabulary: Vec<Vocabulary>,
    pub loader: Vec<Loader>,
    pub extend: Extensions,
}

/// A configuration with everything else in it ignored.
#[derive(Debug, Default, Deserialize)]
pub struct OnlyPins {
    pub frozen: Vec<Frozen>,
}

/// `rules/defaults.toml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Defaults {
    pub describing_maps: Vec<String>,
    pub token_keys: Vec<String>,
    pub optional_row_keys: Vec<String>,
    pub codes: BTreeMap<String, Code>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Allow {
    /// A pattern of files or folders.
    #[schemars(with = "String")]
    pub path: Text,
    /// A code, or a rule id for all of its codes.
    #[schemars(with = "String")]
    pub code: Text,
    /// Why these findings are acceptable.
    #[schemars(with = "String")]
    pub reason: Text,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Frozen {
    /// The file's path from the root. Not a pattern.
    #[schemars(with = "String")]
    pub path: Text,
    /// The SHA-256 of the content with LF line ends.
    #[schemars(with = "String")]
    pub sha256: Text,
    /// JSON Lines only: this many lines are pinned, and the file may grow.
    #[schemars(with = "Option<usize>")]
    pub lines: Option<Spanned<usize>>,
    /// Why the file is kept as it is.
    #[schemars(with = "String")]
    pub reason: Text,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Retired {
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

/// A member of an object.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    pub key: String,
    pub value: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    /// Gives the codes `ID/unknown-token`, `ID/wrong-category`, `ID/bad-row` and `ID/duplicate-token`.
    #[schemars(with = "String")]
    pub id: Text,
    /// What every token starts with.
    #[schemars(with = "String")]
    pub prefix: Text,
    /// The members, as names or as full rows.
    #[serde(default)]
    #[schemars(with = "Option<Vec<Member>>", !default)]
    pub tokens: Vec<Spanned<Member>>,
    /// A Markdown file whose tables list the members in a `Token` column.
    #[schemars(with = "Option<String>")]
    pub source: Option<Text>,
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

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    /// Picks the objects that have the place.
    pub when: Marker,
    /// The keys that lead from such an object to the place.
    pub path: Vec<String>,
}

#[derive(Debug, JsonSchema)]
#[schemars(untagged)]
pub enum Member {
    Name(String),
    Row(Row),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub token: String,
    pub category: String,
    /// One line on when the token fires.
    pub summary: String,
    /// The next step.
    pub fix: String,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Meaning {
    pub category: String,
    /// One line on when the token fires.
    pub summary: String,
    /// The next step.
    pub fix: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Loader {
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

// `#[serde(untagged)]` would hide which key of a row is wrong, and where.
impl<'de> Deserialize<'de> for Member {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameOrRow;

        impl<'de> Visitor<'de> for NameOrRow {
            type Value = Member;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a token, or a table with `token`, `category`, `summary` and `fix`")
            }

            fn visit_str<E>(self, name: &str) -> Result<Member, E> {
                Ok(Member::Name(name.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Member, A::Error> {
                Row::deserialize(MapAccessDeserializer::new(map)).map(Member::Row)
            }
        }

        deserializer.deserialize_any(NameOrRow)
    }
}

/// In draft 7, which the TOML support of editors reads.
pub fn schema() -> serde_json::Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>().to_value()
}
