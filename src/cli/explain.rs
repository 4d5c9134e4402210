//! `explain`. The test writes the reference page from the same words.

use super::output::{fill, print};
use super::{Global, rules};
use crate::disk::Disk;
use crate::error::{Error, Result};
use crate::finding::Code;
use crate::policy::{Policy, config};
use crate::rules::vocabulary::{Token, Vocabulary};
use crate::settings::nearest;

pub(super) fn run(name: &str, global: &Global) -> Result<()> {
    let policy = global.policy(&Disk::discover()?)?;
    let mut paragraphs = of_tokens(&policy, name);
    paragraphs.extend(of_codes(&policy, name));
    for rule in &policy.rules.retired {
        if let Some(help) = rule.help_for(name).filter(|_| rule.info.id != name) {
            paragraphs
                .push(format!("`{name}` is a retired field, under the rule {}.", rule.info.id));
            paragraphs.extend(of_rule(&policy, &rule.info.id));
            paragraphs.push(format!("What to do: {help}"));
        }
    }
    if paragraphs.is_empty() {
        paragraphs = of_setting(name);
    }
    if paragraphs.is_empty() {
        return Err(unknown(&policy, name));
    }
    let filled: Vec<_> = paragraphs.iter().map(|text| fill(text, "")).collect();
    print(|out| writeln!(out, "{}", filled.join("\n\n")))
}

fn tokens(policy: &Policy) -> impl Iterator<Item = (&Vocabulary, &Token)> {
    policy
        .rules
        .vocabularies
        .iter()
        .flat_map(|rule| rule.tokens.iter().map(move |token| (rule, token)))
}

/// `name` is a token, a vocabulary or a category.
fn of_tokens(policy: &Policy, name: &str) -> Vec<String> {
    let mut paragraphs = Vec::new();
    for (vocabulary, token) in tokens(policy) {
        if token.name == name {
            paragraphs.extend(vocabulary.describe(token));
        } else if vocabulary.info.id == name || !name.is_empty() && token.meaning.category == name {
            paragraphs.push(vocabulary.describe(token).join(" "));
        }
    }
    paragraphs
}

/// `name` is a code or a rule.
fn of_codes(policy: &Policy, name: &str) -> Vec<String> {
    let codes: Vec<_> = policy.rules.codes.iter().filter(|code| code.is_named(name)).collect();
    let mut paragraphs = Vec::new();
    for code in &codes {
        paragraphs.push(format!("{} ({})", code.name, code.severity.as_str()));
        paragraphs.extend(describe_code(code));
    }
    paragraphs.extend(codes.first().into_iter().flat_map(|code| of_rule(policy, code.rule())));
    paragraphs
}

fn of_rule(policy: &Policy, id: &str) -> Vec<String> {
    rules::describe(policy, id).into_iter().chain(about(policy, id)).collect()
}

/// `name` is a key of the configuration.
fn of_setting(name: &str) -> Vec<String> {
    let schema = config::schema();
    let tables = ["Retired", "Vocabulary", "Loader", "Allow", "Frozen"].into_iter();
    let tables = tables
        .map(|table| (format!("`[[{}]]`", table.to_lowercase()), &schema["definitions"][table]));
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
    let fields = policy.rules.retired.iter().flat_map(|rule| rule.names());
    let names = codes().chain(fields).chain(tokens(policy).map(|(_, token)| token.name.as_str()));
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

fn describe_code(code: &Code) -> [String; 2] {
    [format!("{} {}", code.summary, code.detail), format!("What to do: {}", code.help)]
}

fn about(policy: &Policy, id: &str) -> Option<String> {
    policy.rules.infos().find(|info| info.id == id)?.about.clone()
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::{Policy, Token, about, describe_code};

    /// The text of `docs/findings.md`.
    fn reference(policy: &Policy) -> String {
        let mut page = String::from(
            "# Findings\n\n`driftgate explain` prints the same text for any code, rule or \
             token. One mistake gives one finding.\n",
        );
        for codes in policy.rules.codes.chunk_by(|one, other| one.rule() == other.rule()) {
            let id = codes[0].rule();
            let _ = writeln!(page, "\n## {id}");
            page.extend(about(policy, id).map(|about| format!("\n{about}\n")));
            for vocabulary in
                policy.rules.vocabularies.iter().filter(|vocabulary| vocabulary.info.id == id)
            {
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
                let [what, remedy] = describe_code(code);
                let _ = writeln!(
                    page,
                    "\n### `{}` ({})\n\n{what}\n\n{remedy}",
                    code.name,
                    code.severity.as_str()
                );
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
