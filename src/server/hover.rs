//! `textDocument/hover`: what a token means.

use serde_json::{Value as Json, json};

use super::document::OpenDocument;
use super::position::EditorRanges;
use crate::engine::Workspace;
use crate::rules::vocabulary::Vocabulary;

pub fn answer(workspace: &Workspace, document: &OpenDocument, params: &Json) -> Option<Json> {
    let (_, span) = document.word_at(params)?;
    let word = document.text[span.clone()].as_bytes();
    let rules = workspace.policy.rules.for_file(&document.path);
    let meaning = rules
        .context()
        .rules_of_kind::<Vocabulary>()
        .find_map(|vocabulary| Some(vocabulary.describe_token(vocabulary.member(word)?)))?;
    // A meaning comes from the project's files, so it is not taken for Markdown.
    let contents = json!({"kind": "plaintext", "value": meaning.join("\n")});
    Some(json!({"contents": contents, "range": EditorRanges::new(&document.text).of(span)}))
}
