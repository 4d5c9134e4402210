//! Finds the code cells of a Jupyter notebook.

use bstr::ByteSlice;

use super::excerpt::Excerpt;
use crate::input::Language;
use crate::syntax::escape::RawOffsets;
use crate::syntax::{Value, json};

/// IPython's commands that make the rest of a cell something other than the notebook's language.
const FOREIGN_CELLS: [&str; 12] =
    ["bash", "sh", "script", "sql", "html", "markdown", "latex", "svg", "perl", "ruby", "R", "cmd"];
/// IPython's commands that run the rest of their line as Python.
const RUNNING_COMMANDS: [&str; 3] = ["%time", "%timeit", "%prun"];

/// A notebook that is not JSON has no cells. The check of its JSON reports that.
pub(super) fn cells(file: &[u8]) -> Vec<Excerpt<'static>> {
    let Ok(document) = json::parse(file) else { return Vec::new() };
    let mut excerpts = Vec::new();
    for notebook in document.roots() {
        let language = language_of(notebook);
        // Before version 4 of the format, cells were in worksheets and their code was `input`.
        let worksheets = notebook.get_all("worksheets").flat_map(Value::items);
        let lists = worksheets.chain([notebook]).flat_map(|holder| holder.get_all("cells"));
        for cell in lists.flat_map(Value::items).filter(|cell| cell.has_member("cell_type", "code"))
        {
            let sources = cell.get_all("source").chain(cell.get_all("input"));
            excerpts.extend(sources.filter_map(|source| excerpt_of(source, language)));
        }
    }
    excerpts
}

/// A notebook that names no language is in Python.
fn language_of(notebook: Value) -> Option<Language> {
    let named = |part: &str, key: &str| notebook.get("metadata")?.get(part)?.get(key)?.text();
    match named("language_info", "name").or_else(|| named("kernelspec", "language")) {
        Some(name) => Language::named(&name.to_ascii_lowercase()),
        None => Some(Language::Python),
    }
}

/// `source` is one string, or a list of strings that are joined.
fn excerpt_of(source: Value, language: Option<Language>) -> Option<Excerpt<'static>> {
    let (mut text, mut anchors) = (Vec::new(), Vec::new());
    for string in source.items().chain([source]) {
        let Some(content) = string.text() else { continue };
        let mut offsets = RawOffsets::new(string.raw());
        let mut expected = None;
        for at in 0..=content.len() {
            // Each escape puts the file further ahead of the text.
            let in_file = string.span().start + offsets.advance_to(at);
            if expected != Some(in_file) || at == content.len() {
                anchors.push((text.len() + at, in_file));
            }
            expected = Some(in_file + 1);
        }
        text.extend_from_slice(&content);
    }
    let language = match text.trim_ascii_start().strip_prefix(b"%%") {
        Some(command) => language_after(command.fields().next().unwrap_or_default(), language)?,
        None => language?,
    };
    if language == Language::Python {
        blank_commands(&mut text);
    } else if text.starts_with(b"%%") {
        text[..2].copy_from_slice(b"//");
    }
    Some(Excerpt::new(language, text.into(), anchors))
}

/// The language of a cell that starts with `%%` and this command.
fn language_after(command: &[u8], of_notebook: Option<Language>) -> Option<Language> {
    let is_foreign = FOREIGN_CELLS.iter().any(|own| own.as_bytes() == command);
    if is_foreign { None } else { Language::named(command).or(of_notebook) }
}

/// A line such as `%matplotlib inline` or `!ls` is for IPython, and would be a syntax error.
fn blank_commands(text: &mut [u8]) {
    for line in text.split_mut(|byte| *byte == b'\n') {
        let indent = line.len() - line.trim_ascii_start().len();
        let line = &mut line[indent..];
        let command = line.fields().next().unwrap_or_default();
        if let Some(running) = RUNNING_COMMANDS.iter().find(|own| own.as_bytes() == command) {
            // An empty statement in its place keeps the indentation.
            line[..running.len()].fill(b' ');
            line[..2].copy_from_slice(b"0;");
        } else if matches!(line, [b'%', b'%' | b'a'..=b'z', ..])
            || line.starts_with(b"!") && !line.starts_with(b"!=")
        {
            line.fill(b' ');
            line[0] = b'0';
        }
    }
}
