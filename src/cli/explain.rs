//! `explain` and `rules`. The test writes the reference page from the same words.

use super::Global;
use super::output::print;
use crate::disk::Disk;
use crate::error::{Error, Result};
use crate::escape::terminal;
use crate::finding::Code;
use crate::policy::Policy;
use crate::rules::vocabulary::{Token, Vocabulary};
use crate::settings::nearest;

const WIDTH: usize = 88;

pub(super) fn list_rules(global: &Global) -> Result<()> {
    let policy = global.policy(&Disk::discover()?)?;
    let width = policy.rules.codes.iter().map(|code| code.name.len()).fold(0, usize::max).min(80);
    print(|out| {
        policy.rules.codes.iter().try_for_each(|code| {
            writeln!(
                out,
                "{:width$}  {:7}  {}",
                code.name,
                code.severity.as_str(),
                terminal(&code.summary)
            )
        })
    })
}

pub(super) fn explain(name: &str, global: &Global) -> Result<()> {
    let policy = global.policy(&Disk::discover()?)?;
    let tokens = || {
        policy
            .rules
            .vocabularies
            .iter()
            .flat_map(|rule| rule.tokens.iter().map(move |token| (rule, token)))
    };
    let mut paragraphs = Vec::new();
    for (vocabulary, token) in tokens() {
        if token.name == name {
            paragraphs.extend(describe_token(vocabulary, token));
        } else if vocabulary.id == name || !name.is_empty() && token.meaning.category == name {
            paragraphs.push(describe_token(vocabulary, token).join(" "));
        }
    }
    let codes: Vec<_> = policy.rules.codes.iter().filter(|code| code.is_named(name)).collect();
    for code in &codes {
        paragraphs.push(format!("{} ({})", code.name, code.severity.as_str()));
        paragraphs.extend(describe_code(code));
    }
    paragraphs.extend(codes.first().and_then(|code| about(&policy, code.rule())));
    if paragraphs.is_empty() {
        let names = policy
            .rules
            .codes
            .iter()
            .map(|code| code.name.as_str())
            .chain(tokens().map(|(_, token)| token.name.as_str()));
        let ending = format!("/{name}");
        let by_ending = policy
            .rules
            .codes
            .iter()
            .map(|code| code.name.as_str())
            .find(|code| code.ends_with(&ending));
        let closest = by_ending.or_else(|| nearest(name, names)).unwrap_or_default();
        return Err(Error::usage(
            format!("`{name}` is not a code, a rule or a token"),
            format!("The nearest is `{closest}`. `driftgate rules` lists the codes."),
        ));
    }
    let options =
        textwrap::Options::new(WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let filled: Vec<_> =
        paragraphs.iter().map(|text| textwrap::fill(&terminal(text), &options)).collect();
    print(|out| writeln!(out, "{}", filled.join("\n\n")))
}

fn describe_code(code: &Code) -> [String; 2] {
    [format!("{} {}", code.summary, code.detail), format!("What to do: {}", code.help)]
}

fn describe_token(vocabulary: &Vocabulary, token: &Token) -> Vec<String> {
    let meaning = &token.meaning;
    let mut category = format!("{}.", meaning.category);
    category.extend(vocabulary.categories.get(&meaning.category).map(|sense| format!(" {sense}")));
    let parts = [
        ("Category", &meaning.category, &category),
        ("Fires when", &meaning.summary, &meaning.summary),
        ("Next step", &meaning.fix, &meaning.fix),
    ];
    let parts = parts
        .into_iter()
        .filter(|(_, given, _)| !given.is_empty())
        .map(|(title, _, text)| format!("{title}: {text}"));
    [format!("{} is a token of the {} vocabulary.", token.name, vocabulary.id)]
        .into_iter()
        .chain(parts)
        .collect()
}

fn about(policy: &Policy, id: &str) -> Option<String> {
    let retired = policy.rules.retired.iter().map(|rule| (&rule.id, &rule.about));
    let mut rules =
        retired.chain(policy.rules.vocabularies.iter().map(|rule| (&rule.id, &rule.about)));
    rules.find(|(own, _)| *own == id)?.1.clone()
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::{Policy, Token, about, describe_code};

    /// The text of `docs/findings.md`.
    fn reference(policy: &Policy) -> String {
        let mut page = String::from(
            "# Findings\n\n`driftgate explain` prints the same text for any code, rule or token. One mistake gives one finding.\n",
        );
        for codes in policy.rules.codes.chunk_by(|one, other| one.rule() == other.rule()) {
            let id = codes[0].rule();
            let _ = writeln!(page, "\n## {id}");
            page.extend(about(policy, id).map(|about| format!("\n{about}\n")));
            for vocabulary in
                policy.rules.vocabularies.iter().filter(|vocabulary| vocabulary.id == id)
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
