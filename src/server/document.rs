//! A file that the editor has open.

use std::path::{Path, PathBuf};

use bstr::BString;
use serde::Deserialize;
use serde_json::Value as Json;

use super::position::{EditorPosition, EditorRange};
use crate::disk::Disk;
use crate::engine::Judged;
use crate::location::Span;

pub struct OpenDocument {
    /// The URI as the editor spelled it.
    pub uri: String,
    /// The root of the project that the file is in.
    pub root: PathBuf,
    /// The path from that root.
    pub path: BString,
    /// Where the file is, with the links in its folders resolved.
    pub real_location: PathBuf,
    pub text: String,
    pub version: Json,
    pub findings: Vec<Judged>,
    /// Whether `findings` are those of the current text and settings.
    pub is_checked: bool,
}

impl OpenDocument {
    /// `item` is the protocol's `TextDocumentItem`. The file and its folder need not exist yet.
    pub fn open(location: &Path, item: &Json) -> Option<Self> {
        let folder = location.ancestors().skip(1).find(|folder| folder.is_dir())?;
        let disk = Disk::around(folder).ok()?;
        let path = disk.path_of(location);
        Some(Self {
            uri: item["uri"].as_str()?.to_owned(),
            real_location: dunce::simplified(&disk.location_of(&path)).to_owned(),
            root: disk.root,
            path,
            text: item["text"].as_str()?.to_owned(),
            version: item["version"].clone(),
            findings: Vec::new(),
            is_checked: false,
        })
    }

    pub fn change(&mut self, params: &Json) {
        for change in params["contentChanges"].as_array().into_iter().flatten() {
            let new_text = change["text"].as_str().unwrap_or_default();
            match EditorRange::deserialize(&change["range"]) {
                Ok(range) => range.replace_in(&mut self.text, new_text),
                Err(_) => self.text = new_text.to_owned(),
            }
        }
        self.version = params["textDocument"]["version"].clone();
        self.is_checked = false;
    }

    /// The offset of a request's position, and the span of the name around it.
    pub fn word_at(&self, params: &Json) -> Option<(usize, Span)> {
        let at = EditorPosition::deserialize(&params["position"]).ok()?.offset_in(&self.text);
        let is_in_word =
            |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
        let start = self.text[..at].trim_end_matches(is_in_word).len();
        Some((at, start..self.text.len() - self.text[at..].trim_start_matches(is_in_word).len()))
    }
}
