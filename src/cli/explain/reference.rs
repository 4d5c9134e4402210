//! Keeps docs/findings.md equal to what `explain` prints. `UPDATE_DOCS=1` rewrites the page.

use std::path::Path;

use super::article::{Block, Explanations};
use crate::finding::Code;
use crate::policy::Policy;
use crate::rules::RuleSet;
use crate::rules::vocabulary::{Token, Vocabulary};

const INTRODUCTION: &str = "# Findings

Each finding has a code, such as `relay/unknown-token`: the id of its rule, and what went wrong. \
`driftgate explain CODE` prints that code's part of this page, and a test runs every example.

Your own rules have the same codes under their own ids. For `user-id/emitted`, read \
[`protocol-action-packet/emitted`](#protocol-action-packetemitted).";

fn page(rules: &RuleSet) -> String {
    let explanations = Explanations::load().unwrap();
    let mut parts = vec![INTRODUCTION.to_owned(), table_of_codes(rules)];
    for codes in rules.codes.chunk_by(|one, other| one.rule() == other.rule()) {
        let id = codes[0].rule();
        parts.push(format!("## {id}"));
        parts.extend(explanations.about(rules, id).map(String::from));
        parts.extend(rules.with_id(id).and_then(|rule| rule.as_kind()).map(tables_of_vocabulary));
        for code in codes {
            parts.push(format!("### `{}`", code.name));
            parts.extend(explanations.article(rules, code).into_iter().map(markdown));
        }
    }
    parts.join("\n\n") + "\n"
}

fn table_of_codes(rules: &RuleSet) -> String {
    let mut table = String::from("| Code | By default | What it is |\n|---|---|---|");
    for code in &rules.codes {
        let Code { name, severity, summary, .. } = &**code;
        let anchor = name.replace('/', "");
        table += &format!("\n| [`{name}`](#{anchor}) | {} | {summary} |", severity.as_str());
    }
    table
}

fn tables_of_vocabulary(vocabulary: &Vocabulary) -> String {
    let mut text = String::from("| Token | Category | Summary | Fix |\n|---|---|---|---|");
    for Token { name, meaning, .. } in &vocabulary.tokens {
        let (category, summary, fix) = (&meaning.category, &meaning.summary, &meaning.fix);
        text += &format!("\n| `{name}` | `{category}` | {summary} | {fix} |");
    }
    text += "\n\n| Category | Meaning |\n|---|---|";
    for (category, meaning) in &vocabulary.categories {
        text += &format!("\n| `{category}` | {meaning} |");
    }
    text
}

fn markdown(block: Block) -> String {
    match block {
        Block::Paragraph { label, text } => format!("**{label}:** {text}"),
        Block::File { path, content } => {
            let language = path.rsplit('.').next().unwrap();
            let fence = if content.contains("```") { "````" } else { "```" };
            format!("`{path}`\n\n{fence}{language}\n{content}{fence}")
        }
    }
}

#[test]
fn the_reference_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/findings.md");
    let text = page(&Policy::built_in().unwrap().rules);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert_eq!(written, text, "run the tests with UPDATE_DOCS=1");
}
