//! `explain`: what a code, a rule, a field, a token or a setting means.
//!
//! This file finds out what the name stands for, and prints the answer. `article` has what is said
//! about one code. `reference` is a test that writes docs/findings.md from the same articles.

mod article;
#[cfg(test)]
mod reference;

use serde_json::Value as Json;

use self::article::{Block, Explanations};
use super::Global;
use super::output::{fill, print};
use crate::disk::Disk;
use crate::error::{Error, Result};
use crate::finding::Code;
use crate::policy::config;
use crate::rules::RuleSet;
use crate::rules::retired::Retired;
use crate::rules::vocabulary::{Token, Vocabulary};
use crate::settings::nearest;

pub(super) fn run(name: &str, global: &Global) -> Result<()> {
    let policy = global.policy(&Disk::discover()?)?;
    let parts = explain(&policy.rules, name)?;
    print(|out| writeln!(out, "{}", parts.join("\n\n")))
}

/// The parts of the answer, each laid out for the terminal.
fn explain(rules: &RuleSet, name: &str) -> Result<Vec<String>> {
    let explanations = Explanations::load()?;
    if let Some(code) = rules.codes.iter().find(|code| code.name == name) {
        return Ok(about_code(rules, &explanations, code));
    }
    let mut parts = about_rule(rules, &explanations, name);
    // One rule's id may also be a field or a token of another.
    let other_rules = rules.rules.iter().filter(|rule| rule.info().id != name);
    parts.extend(other_rules.flat_map(|rule| rule.explain(name)).map(|text| fill(&text, "")));
    if parts.is_empty() {
        parts = about_setting(name);
    }
    if parts.is_empty() { Err(unknown_name(rules, name)) } else { Ok(parts) }
}

fn about_code(rules: &RuleSet, explanations: &Explanations, code: &Code) -> Vec<String> {
    let mut parts = vec![format!("{} ({})", code.name, code.severity.as_str())];
    for block in explanations.article(rules, code) {
        parts.push(match block {
            Block::Paragraph { label, text } => fill(&format!("{label}: {text}"), ""),
            Block::File { path, content } => {
                format!("  {path}\n{}", textwrap::indent(content.trim_end(), "  │ "))
            }
        });
    }
    parts.extend(background(rules, explanations, code.rule()));
    parts
}

/// An overview that fits a screen, or nothing if no code has this id.
fn about_rule(rules: &RuleSet, explanations: &Explanations, id: &str) -> Vec<String> {
    let codes = Vec::from_iter(rules.codes.iter().filter(|code| code.rule() == id));
    let Some(main_code) = codes.first() else { return Vec::new() };
    let mut parts = background(rules, explanations, id);
    if let Some(rule) = rules.with_id(id) {
        parts.extend(rule.as_kind::<Vocabulary>().map(|rule| token_list(&rule.tokens)));
        if rule.as_kind::<Retired>().is_some() {
            parts.push(fill(&format!("What to do: {}", main_code.help.words(None)), ""));
        }
    }
    let names = Vec::from_iter(codes.iter().map(|code| code.name.as_str())).join(", ");
    let more = "Give any name above to `driftgate explain` for more.";
    parts.push(fill(&format!("Codes: {names}. {more} {}", main_code.way_out), ""));
    parts
}

/// What the rule demands, and what it is for. An id such as `policy` has codes, but no rule.
fn background(rules: &RuleSet, explanations: &Explanations, id: &str) -> Vec<String> {
    let demand = rules.with_id(id).map(|rule| format!("{id}: {}", rule.describe()));
    let paragraphs = [demand.as_deref(), explanations.about(rules, id)];
    paragraphs.into_iter().flatten().map(|text| fill(text, "")).collect()
}

/// Each token with its summary, in two columns.
fn token_list(tokens: &[Token]) -> String {
    /// A longer name does not widen the column, so that the summaries keep their room.
    const WIDEST_COLUMN: usize = 30;
    let names = Vec::from_iter(tokens.iter().map(|token| fill(&token.name, "")));
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or_default();
    let width = width.min(WIDEST_COLUMN);
    let indent = " ".repeat(width + 1);
    let rows = names.iter().zip(tokens).map(|(name, token)| {
        let summary = fill(&token.meaning.summary, &indent);
        format!("{name:width$} {}", summary.trim_start()).trim_end().to_owned()
    });
    Vec::from_iter(rows).join("\n")
}

/// One paragraph for each table of the configuration that has the key `name`.
fn about_setting(name: &str) -> Vec<String> {
    let schema = config::schema();
    let mut tables: Vec<(String, &Json)> = vec![("driftgate.toml".to_owned(), &schema)];
    for (key, setting) in schema["properties"].as_object().into_iter().flatten() {
        let reference = setting["items"]["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
        if let Some(table) = reference.and_then(|pointer| schema.pointer(pointer)) {
            tables.push((format!("`[[{key}]]`"), table));
        }
    }
    let describe = |(place, table): &(String, &Json)| {
        let description = table["properties"][name]["description"].as_str()?;
        Some(fill(&format!("`{name}` in {place}: {description}"), ""))
    };
    tables.iter().filter_map(describe).collect()
}

fn unknown_name(rules: &RuleSet, name: &str) -> Error {
    let codes = || rules.codes.iter().map(|code| code.name.as_str());
    let names = codes().chain(rules.rules.iter().flat_map(|rule| rule.names()));
    let ending = format!("/{name}");
    let closest = codes().find(|code| code.ends_with(&ending)).or_else(|| nearest(name, names));
    Error::usage(
        format!("`{name}` is not a code, a rule, a field, a token or a setting"),
        format!(
            "The nearest is `{}`. `driftgate rules` lists the codes.",
            closest.unwrap_or_default()
        ),
    )
}
