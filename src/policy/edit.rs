//! Writes pins into a configuration's text. Everything else stays byte for byte.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::patterns::unrooted;
use super::syntax::Config;
use super::{PolicyFile, Seal};
use crate::error::Result;
use crate::location::Span;

/// Adds a pin for each path that has none, and moves the others to their new seals.
pub fn with_pins(
    file: &Arc<PolicyFile>,
    seals: &BTreeMap<String, Seal>,
    reason: &str,
) -> Result<String> {
    let config: Config = file.parse()?;
    let mut missing: BTreeMap<&str, &Seal> =
        seals.iter().map(|(path, seal)| (path.as_str(), seal)).collect();
    let mut edits: Vec<(Span, String)> = Vec::new();
    for frozen in config.frozen.iter().flat_map(toml::Spanned::get_ref) {
        let Some(seal) = missing.remove(unrooted(frozen.path.get_ref())) else { continue };
        edits.push((frozen.sha256.span(), string(&seal.sha256)));
        edits.extend(
            frozen
                .lines
                .as_ref()
                .zip(seal.lines)
                .map(|(old, lines)| (old.span(), lines.to_string())),
        );
    }

    let text = &file.text;
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let inline_array = config
        .frozen
        .map(|frozen| frozen.span())
        .filter(|span| !text[span.start..].starts_with("[["));
    let mut added = String::new();
    for (path, seal) in missing {
        let mut settings =
            vec![format!("path = {}", string(path)), format!("sha256 = {}", string(&seal.sha256))];
        settings.extend(seal.lines.map(|lines| format!("lines = {lines}")));
        settings.push(format!("reason = {}", string(reason)));
        added += &match inline_array {
            Some(_) => format!("{newline}  {{ {} }},", settings.join(", ")),
            None => format!("{newline}[[frozen]]{newline}{}{newline}", settings.join(newline)),
        };
    }
    edits.push(match inline_array {
        Some(array) => (array.start + 1..array.start + 1, added),
        None if text.is_empty() => (0..0, added.trim_start().to_owned()),
        None if text.ends_with('\n') || added.is_empty() => (text.len()..text.len(), added),
        None => (text.len()..text.len(), format!("{newline}{added}")),
    });

    edits.sort_by_key(|(span, _)| span.start);
    let (mut edited, mut copied) = (String::new(), 0);
    for (span, replacement) in edits {
        edited.extend([&text[copied..span.start], &replacement]);
        copied = span.end;
    }
    Ok(edited + &text[copied..])
}

/// A JSON string is a TOML string on one line, but for the one control that JSON leaves bare.
fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}
