//! The state of a running server: the open files, their projects, and what the editor was told.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use lsp_server::Notification;
use serde_json::Value as Json;

use super::diagnostics::{self, alert, publication};
use super::document::OpenDocument;
use super::project::Projects;
use super::uri::{location_of, uri_of};
use super::{code_action, completion, hover};

pub struct Session<'a> {
    projects: Projects<'a>,
    /// The key is the location that the editor's URI names, which may pass through links.
    documents: BTreeMap<PathBuf, OpenDocument>,
    /// The diagnostic of each file of settings that did not load. The key is its real location.
    settings_errors: BTreeMap<PathBuf, Json>,
    outbox: Vec<Notification>,
}

impl<'a> Session<'a> {
    pub fn new(projects: Projects<'a>) -> Self {
        Self {
            projects,
            documents: BTreeMap::new(),
            settings_errors: BTreeMap::new(),
            outbox: Vec::new(),
        }
    }

    /// Takes a notification, which is a message that gets no answer.
    pub fn take(&mut self, method: &str, params: &Json) {
        match (method, location_in(params)) {
            ("textDocument/didOpen", Some(location)) => {
                if let Some(document) = OpenDocument::open(&location, &params["textDocument"]) {
                    self.documents.insert(location, document);
                }
            }
            ("textDocument/didChange", Some(location)) => {
                if let Some(document) = self.documents.get_mut(&location) {
                    document.change(params);
                }
            }
            ("textDocument/didClose", Some(location)) => {
                if let Some(document) = self.documents.remove(&location) {
                    let error = Vec::from_iter(self.settings_errors.get(&location).cloned());
                    self.outbox.push(publication(&document.uri, &Json::Null, error));
                }
            }
            (
                "textDocument/didSave"
                | "workspace/didChangeWatchedFiles"
                | "workspace/didChangeConfiguration",
                _,
            ) => self.projects.expire(),
            _ => {}
        }
    }

    /// Answers a request. Returns `None` for a method that the server does not have.
    pub fn answer(&mut self, method: &str, params: &Json) -> Option<Json> {
        let answer = match method {
            "textDocument/hover" => hover::answer,
            "textDocument/completion" => completion::answer,
            "textDocument/codeAction" => code_action::answer,
            _ => return None,
        };
        let answer = location_in(params).and_then(|location| {
            let document = self.documents.get(&location)?;
            answer(self.projects.workspace(&document.root)?, document, params)
        });
        Some(answer.unwrap_or_default())
    }

    /// Checks what has changed, and returns all that the editor has not been told yet.
    pub fn publish(&mut self) -> Vec<Notification> {
        self.reload_projects();
        for document in self.documents.values_mut().filter(|document| !document.is_checked) {
            // Should the check panic, this keeps it from running again until the text changes.
            document.is_checked = true;
            document.findings.clear();
            if let Some(workspace) = self.projects.workspace(&document.root) {
                match diagnostics::check(workspace, document) {
                    Ok(findings) => document.findings = findings,
                    Err(error) => self.outbox.push(alert(&error.cause)),
                }
            }
            let mut all = diagnostics::of_document(document);
            all.extend(self.settings_errors.get(&document.real_location).cloned());
            self.outbox.push(publication(&document.uri, &document.version, all));
        }
        std::mem::take(&mut self.outbox)
    }

    /// Loads the settings that have changed, and marks their open files for another check.
    fn reload_projects(&mut self) {
        let mut reloaded: BTreeSet<_> =
            self.documents.values().map(|document| document.root.clone()).collect();
        reloaded.retain(|root| self.projects.refresh(root));
        if reloaded.is_empty() {
            return;
        }
        for document in self.documents.values_mut() {
            document.is_checked &= !reloaded.contains(&document.root);
        }
        self.report_settings_errors();
    }

    fn report_settings_errors(&mut self) {
        let errors = self.projects.errors().map(|(root, error)| diagnostics::of_error(root, error));
        let earlier = std::mem::replace(&mut self.settings_errors, errors.collect());
        let files: BTreeSet<_> = earlier.keys().chain(self.settings_errors.keys()).collect();
        for file in files {
            let error = self.settings_errors.get(file);
            if error == earlier.get(file) {
                continue;
            }
            if let Some(message) = error.and_then(|error| error["message"].as_str()) {
                self.outbox.push(alert(&format!("the settings did not load. {message}")));
            }
            // An open file gets the error along with its findings, under the editor's own URI.
            match self.documents.get_mut(file) {
                Some(document) => document.is_checked = false,
                None => {
                    let error = Vec::from_iter(error.cloned());
                    self.outbox.push(publication(&uri_of(file), &Json::Null, error));
                }
            }
        }
    }
}

fn location_in(params: &Json) -> Option<PathBuf> {
    location_of(params["textDocument"]["uri"].as_str()?)
}
