//! `textDocument/codeAction`: corrects a misspelled token or a wrong category.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::diagnostics;
use super::document::OpenDocument;
use super::position::{EditorRange, EditorRanges};
use crate::engine::Workspace;
use crate::input::{FileKind, Syntax};
use crate::location::Span;
use crate::syntax::code::unquoted;

pub fn answer(_: &Workspace, document: &OpenDocument, params: &Json) -> Option<Json> {
    let OpenDocument { uri, path, text, findings, .. } = document;
    // People write these kinds of file. Any other may be a program's output, which is evidence
    // and must not be edited.
    let is_editable =
        matches!(FileKind::of(path).syntax, Syntax::Code(_) | Syntax::Toml | Syntax::Markdown);
    let asked = EditorRange::deserialize(&params["range"]).ok()?.span_in(text);
    let mut ranges = EditorRanges::new(text);
    let actions = findings.iter().filter(|_| is_editable).filter_map(|finding| {
        let span = finding.span.clone();
        let correction = finding
            .details()?
            .correction
            .as_deref()
            .filter(|_| span.start <= asked.end && asked.start <= span.end)?;
        let diagnostic = diagnostics::of_finding(finding, ranges.of(span.clone()));
        let edit =
            json!({"range": ranges.clone().of(inside_marks(text, span)), "newText": correction});
        Some(json!({
            "title": format!("Change it to {correction}"),
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [diagnostic],
            "edit": {"changes": {uri: [edit]}},
        }))
    });
    Some(actions.collect())
}

/// The span without the quotes, or Markdown's backticks and stars, around the token.
fn inside_marks(text: &str, span: Span) -> Span {
    let stars = text[span.clone()].len() - text[span.clone()].trim_start_matches('*').len();
    let plain = text[span.clone()].trim_matches('*');
    unquoted(text.as_bytes(), span.start + stars..span.start + stars + plain.len())
}
