//! A file that the editor has open.

use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice, ByteVec};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value as Json;

use super::position::{EditorPosition, EditorRange};
use crate::disk::{Disk, with_slashes};
use crate::engine::Judged;
use crate::location::Span;
use crate::report::encode_path;

pub struct OpenDocument {
    /// Of its project.
    pub root: PathBuf,
    /// From that root.
    pub path: BString,
    pub text: String,
    pub version: Json,
    /// Absent until the text is checked.
    pub findings: Option<Vec<Judged>>,
    pub is_published: bool,
}

impl OpenDocument {
    /// Nothing unless the URI names a file.
    pub fn open(item: &Json) -> Option<Self> {
        let location = location_of(item["uri"].as_str()?)?;
        let disk =
            Disk::around(location.ancestors().skip(1).find(|folder| folder.is_dir())?).ok()?;
        Some(Self {
            path: disk.path_of(&location),
            root: disk.root,
            text: item["text"].as_str()?.to_owned(),
            version: item["version"].clone(),
            findings: None,
            is_published: false,
        })
    }

    pub fn change(&mut self, params: &Json) {
        for change in params["contentChanges"].as_array().into_iter().flatten() {
            let span = EditorRange::deserialize(&change["range"])
                .map_or(0..self.text.len(), |range| range.span_in(&self.text));
            self.text.replace_range(span, change["text"].as_str().unwrap_or_default());
        }
        self.version = params["textDocument"]["version"].clone();
        self.forget_findings();
    }

    pub fn forget_findings(&mut self) {
        (self.findings, self.is_published) = (None, false);
    }

    /// The request's position, and the name around it.
    pub fn word_at(&self, params: &Json) -> Option<(usize, Span)> {
        let at = EditorPosition::deserialize(&params["position"]).ok()?.offset_in(&self.text);
        let is_in_word =
            |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
        let start = self.text[..at].trim_end_matches(is_in_word).len();
        Some((at, start..self.text.len() - self.text[at..].trim_start_matches(is_in_word).len()))
    }
}

fn location_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest.strip_prefix("//").filter(|path| path.starts_with('/')).unwrap_or(rest);
    let path = Vec::from_iter(percent_decode_str(rest));
    let has_drive = cfg!(windows) && matches!(path[..], [b'/', _, b':', ..]);
    Some(path[usize::from(has_drive)..].to_vec().into_path_buf_lossy())
}

pub fn uri_of(location: &Path) -> String {
    let path = with_slashes(dunce::simplified(location));
    format!("file:///{}", encode_path(path.trim_start_with(|sign| sign == '/')))
}
