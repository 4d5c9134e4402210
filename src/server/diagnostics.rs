//! Findings and errors as the protocol's diagnostics.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use lsp_server::Notification;
use serde_json::{Value as Json, json};

use super::document::OpenDocument;
use super::position::{EditorRange, EditorRanges};
use crate::engine::{Judged, Workspace};
use crate::error::{Error, Result};
use crate::escape;
use crate::finding::Severity;
use crate::input::{FileKind, decode};
use crate::settings::CONFIG_NAME;

/// The protocol's numbers for an error and a warning, in a diagnostic or a pop-up.
const ERROR: u8 = 1;
const WARNING: u8 = 2;
/// Sending and drawing more diagnostics would make each keystroke wait.
const MOST_SHOWN: usize = 1000;

pub fn check(workspace: &Workspace, document: &OpenDocument) -> Result<Vec<Judged>> {
    let OpenDocument { path, text, .. } = document;
    let is_pinned = workspace.policy.pin_of(path).is_some();
    // An editor shows a compressed file's content, which is not what its pin covers.
    let is_checked = if is_pinned {
        FileKind::of(path).compression.is_none()
    } else {
        workspace.policy.scope.contains(path)
    };
    if !is_checked {
        return Ok(Vec::new());
    }
    let mut findings = workspace.check_buffer(path, text.as_bytes().to_vec().into())?;
    // An editor hides a byte order mark, so the text of an intact file can differ from its pin.
    let is_as_saved = || {
        std::fs::read(workspace.disk.location_of(path))
            .is_ok_and(|saved| saved != text.as_bytes() && decode(&saved) == *text)
    };
    if is_pinned && is_as_saved() {
        findings.retain(|finding| finding.code.name != workspace.policy.rules.frozen_changed.name);
    }
    findings.truncate(MOST_SHOWN);
    Ok(findings)
}

pub fn of_document(document: &OpenDocument) -> Vec<Json> {
    let mut ranges = EditorRanges::new(&document.text);
    document
        .findings
        .iter()
        .map(|finding| of_finding(finding, ranges.of(finding.span.clone())))
        .collect()
}

pub fn of_finding(finding: &Judged, range: EditorRange) -> Json {
    let mut diagnostic =
        diagnostic(range, finding.severity(), &finding.full_message(), &finding.help().words(None));
    diagnostic["code"] = finding.code.name.as_str().into();
    diagnostic
}

/// The location of the file that an error is about, and the error as a diagnostic in it.
pub fn of_error(root: &Path, error: &Error) -> (PathBuf, Json) {
    let citation = error.citation.as_deref();
    let location = root.join(
        citation.map_or(Path::new(CONFIG_NAME).into(), |citation| citation.path.to_path_lossy()),
    );
    let saved = std::fs::read(&location).unwrap_or_default();
    let range =
        citation.map(|citation| EditorRanges::new(&decode(&saved)).of(citation.span.clone()));
    (
        dunce::simplified(&location).to_owned(),
        diagnostic(range.unwrap_or_default(), Severity::Error, &error.cause, &error.remedy),
    )
}

fn diagnostic(range: EditorRange, severity: Severity, message: &str, help: &str) -> Json {
    let help = help.replace('\n', " ");
    json!({
        "range": range,
        "severity": if severity == Severity::Error { ERROR } else { WARNING },
        "source": "driftgate",
        "message": format!("{}\n{}", escape::terminal(message), escape::terminal(&help)),
    })
}

/// Replaces all the diagnostics that the editor shows for a file.
pub fn publication(uri: &str, version: &Json, diagnostics: Vec<Json>) -> Notification {
    let mut params = json!({"uri": uri});
    params["diagnostics"] = diagnostics.into();
    if version.is_number() {
        params["version"] = version.clone();
    }
    Notification { method: "textDocument/publishDiagnostics".to_owned(), params }
}

/// A pop-up with an error that belongs to no place in a file.
pub fn alert(message: &str) -> Notification {
    Notification::new(
        "window/showMessage".to_owned(),
        json!({"type": ERROR, "message": format!("driftgate: {message}")}),
    )
}
