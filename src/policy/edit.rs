//! Writes pins into a configuration's text. Everything else stays byte for byte.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml::Spanned;

use super::Checksum;
use super::config::Config;
use crate::error::Result;
use crate::input::to_hex;
use crate::location::Span;
use crate::settings::{SettingsFile, unrooted};

/// A span of the text, and what replaces it.
type Edit = (Span, String);

/// Adds a pin for each path that has none, and gives the others their new checksums.
pub fn with_pins(
    file: &Arc<SettingsFile>,
    checksums: &BTreeMap<String, Checksum>,
    reason: &str,
) -> Result<String> {
    let (config, _) = Config::parse(file)?;
    let mut unpinned = checksums.clone();
    let mut edits: Vec<Edit> = Vec::new();
    for frozen in config.frozen.iter().flat_map(Spanned::get_ref) {
        let Some(checksum) = unpinned.remove(unrooted(frozen.path.get_ref())) else { continue };
        edits.push((frozen.sha256.span(), string(&to_hex(&checksum.sha256))));
        if let (Some(written), Some(lines)) = (&frozen.lines, checksum.lines) {
            edits.push((written.span(), lines.to_string()));
        }
    }
    let entries: Vec<_> =
        unpinned.iter().map(|(path, checksum)| settings(path, checksum, reason)).collect();
    edits.push(addition(&file.text, config.frozen.map(|frozen| frozen.span()), &entries));
    Ok(apply(&file.text, edits))
}

fn settings(path: &str, checksum: &Checksum, reason: &str) -> Vec<String> {
    let mut settings = vec![
        format!("path = {}", string(path)),
        format!("sha256 = \"{}\"", to_hex(&checksum.sha256)),
    ];
    settings.extend(checksum.lines.map(|lines| format!("lines = {lines}")));
    settings.push(format!("reason = {}", string(reason)));
    settings
}

/// New entries go into `frozen = […]` if the file has that, and otherwise at its end as tables.
fn addition(text: &str, frozen: Option<Span>, entries: &[Vec<String>]) -> Edit {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if let Some(array) = frozen.filter(|span| !text[span.start..].starts_with("[[")) {
        let inline = |settings: &Vec<String>| format!("{newline}  {{ {} }},", settings.join(", "));
        return (array.start + 1..array.start + 1, entries.iter().map(inline).collect());
    }
    let table = |settings: &Vec<String>| {
        format!("{newline}[[frozen]]{newline}{}{newline}", settings.join(newline))
    };
    let mut tables: String = entries.iter().map(table).collect();
    if text.is_empty() {
        tables = tables.trim_start().to_owned();
    } else if !text.ends_with('\n') && !tables.is_empty() {
        tables.insert_str(0, newline);
    }
    (text.len()..text.len(), tables)
}

fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut edited, mut copied) = (String::new(), 0);
    for (span, replacement) in edits {
        edited.extend([&text[copied..span.start], &replacement]);
        copied = span.end;
    }
    edited + &text[copied..]
}

/// A JSON string is a TOML string on one line, but for the one control that JSON leaves bare.
fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}
