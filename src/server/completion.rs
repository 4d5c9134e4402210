//! `textDocument/completion`: the members of a vocabulary.

use serde_json::{Value as Json, json};

use super::document::OpenDocument;
use super::position::EditorRanges;
use crate::engine::Workspace;
use crate::rules::vocabulary::Vocabulary;

/// The protocol's number for a member of an enumeration.
const ENUM_MEMBER: u8 = 20;

pub fn answer(workspace: &Workspace, document: &OpenDocument, params: &Json) -> Option<Json> {
    let (at, span) = document.word_at(params)?;
    let typed = &document.text[span.start..at];
    let key = last_word(&document.text[..span.start]);
    let range = EditorRanges::new(&document.text).of(span);
    let rules = workspace.policy.rules.for_file(&document.path);
    let wanted = rules.context().rules_of_kind::<Vocabulary>().filter(|vocabulary| {
        vocabulary.is_token_key(key.as_bytes()) || fits_prefix(typed, vocabulary)
    });
    let items = wanted.flat_map(|vocabulary| {
        vocabulary.tokens.iter().map(|token| {
            json!({
                "label": token.name,
                "kind": ENUM_MEMBER,
                "detail": token.meaning.category,
                "documentation": token.meaning.summary,
                "textEdit": {"range": range, "newText": token.name},
            })
        })
    });
    Some(items.collect())
}

/// The key or variable that a value typed at the end of the text would belong to.
fn last_word(text: &str) -> &str {
    let text = text.trim_end_matches([' ', '"', '\'', '`', ':', '=', '[']);
    &text[text
        .trim_end_matches(|character: char| character.is_alphanumeric() || character == '_')
        .len()..]
}

/// Whether the typed text could become a word with the vocabulary's prefix.
fn fits_prefix(typed: &str, vocabulary: &Vocabulary) -> bool {
    let agrees = |prefix: &String| typed.starts_with(prefix) || prefix.starts_with(typed);
    !typed.is_empty() && vocabulary.prefix.as_ref().is_some_and(agrees)
}
