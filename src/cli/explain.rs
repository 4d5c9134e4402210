//! `explain`. The test writes the reference page from the same words.

use super::Global;
use super::output::{fill, print};
use crate::disk::Disk;
use crate::error::{Error, Result};
use crate::finding::Code;
use crate::policy::{Policy, config};

use crate::settings::nearest;

pub(super) fn run(name: &str, global: &Global) -> Result<()> {
    let policy = global.policy(&Disk::discover()?)?;
    let mut paragraphs =
        Vec::from_iter(policy.rules.rules.iter().flat_map(|rule| rule.explain(name)));
    paragraphs.extend(of_codes(&policy, name));
    if paragraphs.is_empty() {
        paragraphs = of_setting(name);
    }
    if paragraphs.is_empty() {
        return Err(unknown(&policy, name));
    }
    let filled: Vec<_> = paragraphs.iter().map(|text| fill(text, "")).collect();
    print(|out| writeln!(out, "{}", filled.join("\n\n")))
}

/// `name` is a code or a rule.
fn of_codes(policy: &Policy, name: &str) -> Vec<String> {
    let codes: Vec<_> = policy.rules.codes.iter().filter(|code| code.is_named(name)).collect();
    let mut paragraphs = Vec::new();
    for code in &codes {
        paragraphs.push(format!("{} ({})", code.name, code.severity.as_str()));
        paragraphs.extend(describe_code(code));
    }
    if let Some(rule) = codes.first().and_then(|code| policy.rules.with_id(code.rule())) {
        paragraphs.push(rule.describe());
        paragraphs.extend(rule.info().about.clone());
    }
    paragraphs
}

/// `name` is a key of the configuration.
fn of_setting(name: &str) -> Vec<String> {
    let schema = config::schema();
    let keys = schema["properties"].as_object().into_iter().flatten();
    let tables = keys.filter_map(|(key, setting)| {
        let definition = setting["items"]["$ref"].as_str()?.strip_prefix('#')?;
        Some((format!("`[[{key}]]`"), schema.pointer(definition)?))
    });
    let describe = |(place, table): (String, &serde_json::Value)| {
        Some(format!("`{name}` in {place}: {}", table["properties"][name]["description"].as_str()?))
    };
    [("driftgate.toml".to_owned(), &schema)]
        .into_iter()
        .chain(tables)
        .filter_map(describe)
        .collect()
}

fn unknown(policy: &Policy, name: &str) -> Error {
    let codes = || policy.rules.codes.iter().map(|code| code.name.as_str());
    let names = codes().chain(policy.rules.rules.iter().flat_map(|rule| rule.names()));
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

fn describe_code(code: &Code) -> Vec<String> {
    let what = format!("{} {}", code.summary, code.detail);
    let remedy = format!("What to do: {}", code.help.words(None));
    let way_out = Some(code.way_out.clone()).filter(|text| !text.is_empty());
    [what, remedy].into_iter().chain(way_out).collect()
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::{Policy, describe_code};
    use crate::rules::vocabulary::{Token, Vocabulary};

    /// The text of `docs/findings.md`.
    fn reference(policy: &Policy) -> String {
        let mut page = String::from(
            "# Findings\n\n`driftgate explain` prints the same text for any code, rule or \
             token. One mistake gives one finding.\n",
        );
        for codes in policy.rules.codes.chunk_by(|one, other| one.rule() == other.rule()) {
            let id = codes[0].rule();
            let _ = writeln!(page, "\n## {id}");
            let rule = policy.rules.with_id(id);
            page.extend(
                rule.and_then(|rule| rule.info().about.as_ref())
                    .map(|about| format!("\n{about}\n")),
            );
            if let Some(vocabulary) = rule.and_then(|rule| rule.as_kind::<Vocabulary>()) {
                page += "\n| Token | Category | Summary | Fix |\n|---|---|---|---|\n";
                for Token { name, meaning, .. } in &vocabulary.tokens {
                    let _ = writeln!(
                        page,
                        "| `{name}` | `{}` | {} | {} |",
                        meaning.category, meaning.summary, meaning.fix
                    );
                }
                page += "\n";
                page.extend(
                    vocabulary
                        .categories
                        .iter()
                        .map(|(category, sense)| format!("- `{category}`: {sense}\n")),
                );
            }
            for code in codes {
                let text = describe_code(code).join("\n\n");
                let _ =
                    writeln!(page, "\n### `{}` ({})\n\n{text}", code.name, code.severity.as_str());
            }
        }
        page
    }

    #[test]
    fn the_reference_page_is_current() {
        let page = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/findings.md");
        let text = reference(&Policy::built_in().unwrap());
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&page, &text).unwrap();
        }
        let written = std::fs::read_to_string(page).unwrap().replace("\r\n", "\n");
        assert_eq!(written, text, "run the tests with UPDATE_DOCS=1");
    }
}
