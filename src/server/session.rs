//! What the server knows, and which part of it each message goes to.

use std::collections::{BTreeMap, BTreeSet};

use lsp_server::Notification;
use serde_json::{Value as Json, json};

use super::diagnostics::{self, publication};
use super::document::OpenDocument;
use super::project::Projects;
use super::{code_action, completion, hover};

/// The protocol's number for a message that is an error.
const ERROR: u8 = 1;

pub struct Session<'a> {
    projects: Projects<'a>,
    /// By URI.
    documents: BTreeMap<String, OpenDocument>,
    /// The diagnostic that stands on each file of settings, by URI.
    errors: BTreeMap<String, Json>,
    outbox: Vec<Notification>,
}

impl<'a> Session<'a> {
    pub fn new(projects: Projects<'a>) -> Self {
        Self { projects, documents: BTreeMap::new(), errors: BTreeMap::new(), outbox: Vec::new() }
    }

    pub fn take(&mut self, method: &str, params: &Json) {
        let uri = uri_in(params);
        match method {
            "textDocument/didOpen" => {
                self.documents.extend(
                    OpenDocument::open(&params["textDocument"])
                        .map(|document| (uri.to_owned(), document)),
                );
            }
            "textDocument/didChange" => {
                self.documents.get_mut(uri).into_iter().for_each(|document| document.change(params))
            }
            "textDocument/didClose" => {
                self.documents.remove(uri);
                self.outbox.push(publication(
                    uri,
                    &Json::Null,
                    Vec::from_iter(self.errors.get(uri).cloned()),
                ));
            }
            "textDocument/didSave"
            | "workspace/didChangeWatchedFiles"
            | "workspace/didChangeConfiguration" => self.projects.expire(),
            _ => {}
        }
    }

    /// Nothing for a method that the server does not have.
    pub fn answer(&mut self, method: &str, params: &Json) -> Option<Json> {
        let answer = match method {
            "textDocument/hover" => hover::answer,
            "textDocument/completion" => completion::answer,
            "textDocument/codeAction" => code_action::answer,
            _ => return None,
        };
        self.check();
        let document = self.documents.get(uri_in(params));
        let answer = document.and_then(|document| {
            answer(self.projects.workspace(&document.root)?, document, params)
        });
        Some(answer.unwrap_or_default())
    }

    /// What the editor has not been told yet.
    pub fn publish(&mut self) -> Vec<Notification> {
        self.check();
        for (uri, document) in
            self.documents.iter_mut().filter(|(_, document)| !document.is_published)
        {
            document.is_published = true;
            let mut all = diagnostics::of_document(document);
            all.extend(self.errors.get(uri).cloned());
            self.outbox.push(publication(uri, &document.version, all));
        }
        std::mem::take(&mut self.outbox)
    }

    fn check(&mut self) {
        let mut roots: BTreeSet<_> =
            self.documents.values().map(|document| document.root.clone()).collect();
        roots.retain(|root| self.projects.refresh(root));
        if !roots.is_empty() {
            self.report_settings();
        }
        for document in self.documents.values_mut() {
            if roots.contains(&document.root) {
                document.forget_findings();
            }
            if let Some(workspace) =
                self.projects.workspace(&document.root).filter(|_| document.findings.is_none())
            {
                // Should the check panic, this keeps it from running again until the text changes.
                document.findings = Some(Vec::new());
                match diagnostics::check(workspace, document) {
                    Ok(findings) => document.findings = Some(findings),
                    Err(error) => self.outbox.push(alert(&error.cause)),
                }
            }
        }
    }

    fn report_settings(&mut self) {
        let errors = self.projects.iter().filter_map(|(root, project)| {
            Some(diagnostics::of_error(root, project.error.as_ref()?))
        });
        let errors: BTreeMap<_, _> = errors.collect();
        for uri in self.errors.keys().filter(|uri| !errors.contains_key(*uri)) {
            self.outbox.push(publication(uri, &Json::Null, Vec::new()));
        }
        for (uri, error) in
            errors.iter().filter(|(uri, error)| self.errors.get(*uri) != Some(error))
        {
            self.outbox.push(alert(&format!(
                "the settings did not load. {}",
                error["message"].as_str().unwrap_or_default()
            )));
            self.outbox.push(publication(uri, &Json::Null, vec![error.clone()]));
        }
        self.errors = errors;
    }
}

fn uri_in(params: &Json) -> &str {
    params["textDocument"]["uri"].as_str().unwrap_or_default()
}

fn alert(message: &str) -> Notification {
    Notification::new(
        "window/showMessage".to_owned(),
        json!({"type": ERROR, "message": format!("driftgate: {message}")}),
    )
}
