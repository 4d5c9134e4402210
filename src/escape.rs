//! Keeps text from checked files as text, wherever it is printed.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

/// Controls, and the characters that reorder, break or hide the text around them.
fn is_disruptive(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Replaces each character that is unsafe to print. The runner of GitHub Actions
/// obeys `##[` anywhere in a line, so that bracket is one of them.
fn replace_unsafe(text: &str, replace: impl Fn(char, &mut String)) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') & (byte != b'#')) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        if is_disruptive(character) || character == '[' && text[..at].ends_with("##") {
            replace(character, &mut safe);
        } else {
            safe.push(character);
        }
    }
    safe.into()
}

/// One line that a terminal or a CI log shows as it is.
pub fn terminal(text: &str) -> Cow<'_, str> {
    replace_unsafe(text, |character, safe| match character {
        '[' => safe.push_str("\\["),
        _ => safe.extend(character.escape_default()),
    })
}

/// A path may start a line, where `::` would start a workflow command.
pub fn path(path: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in path.utf8_chunks() {
        shown += &terminal(chunk.valid());
        shown.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    if shown.trim_start().starts_with("::") { format!("./{shown}") } else { shown }
}

/// A code span, in which no link, mention or HTML is live, that also fits a table cell.
pub fn markdown(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 { " " } else { "" };
    // Renderers disagree on `\\|`, so a backslash never stands right before an escaped pipe.
    let text = terminal(text).replace("\\|", "\\ |").replace('|', "\\|");
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// JSON that is as safe in a terminal as [`terminal`] text, and decodes to the original.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    struct Escaping;

    impl Formatter for Escaping {
        fn write_string_fragment<W: ?Sized + Write>(
            &mut self,
            out: &mut W,
            text: &str,
        ) -> io::Result<()> {
            let safe = replace_unsafe(text, |character, safe| {
                let _ = write!(safe, "\\u{:04x}", u32::from(character));
            });
            out.write_all(safe.as_bytes())
        }
    }

    let mut out = io::BufWriter::with_capacity(64 << 10, out);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Escaping))?;
    writeln!(out)?;
    out.flush()
}
