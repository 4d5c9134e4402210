//! Reads YAML, including templates and documents that have errors.
//!
//! [`parse`] is strict, and serves the files that rules are made from. [`read`] serves checked
//! files, and never fails. It tries three things in turn:
//!
//! 1. The text as it is. `events` copies what the parser reports into a document, and `source`
//!    gives each scalar its type.
//! 2. The text with its `{{ … }}` actions masked by `template`. `printed` then marks the mappings
//!    to which an action may add members.
//! 3. Each entry on its own, so that an error spoils only the value that it is in. `recovery` does
//!    that, with the entries that `outline` finds, and `anchors` keeps aliases working across them.

mod anchors;
mod events;
mod outline;
mod printed;
mod recovery;
mod source;
mod template;

use self::source::{Mode, Source};
use super::builder::Builder;
use super::{Document, Problem, SyntaxError};
use crate::location::Span;

/// One document of a checked file.
pub struct Reading {
    pub document: Document<'static>,
    /// Whether the text parsed as it is.
    pub is_valid: bool,
    /// The parts of the text that could not be parsed. The document has them as unknown values.
    pub gaps: Vec<Gap>,
}

pub struct Gap {
    pub span: Span,
    pub problem: Problem,
    /// It seems to hold an alias, which could repeat anything else in the document.
    pub has_alias: bool,
}

pub fn parse(text: &str) -> Result<Document<'static>, SyntaxError> {
    parse_whole(&Source::unmasked(text, Mode::Strict))
}

/// Gives the values that version 1 of the baseline made its digests from.
pub fn parse_as_version_1(text: &str) -> Result<Document<'static>, SyntaxError> {
    parse_whole(&Source::unmasked(text, Mode::Version1))
}

pub fn read(text: &str) -> Reading {
    if let Ok(document) = parse_whole(&Source::unmasked(text, Mode::Template)) {
        return Reading { document, is_valid: true, gaps: Vec::new() };
    }
    let masked = anchors::mask_aliases(template::mask(text));
    let source =
        Source { text: &masked.text, written: text, filled: &masked.filled, mode: Mode::Template };
    let (mut document, gaps) = recovery::recover(&source);
    document.open_ended = printed::open_ended(&document, text, masked.printing);
    Reading { document, is_valid: false, gaps }
}

fn parse_whole(source: &Source) -> Result<Document<'static>, SyntaxError> {
    let mut builder = Builder::default();
    source.add_values(&mut builder, 0..source.text.len())?;
    Ok(builder.finish())
}

#[cfg(test)]
mod tests {
    use super::parse;
    use crate::syntax::{Digester, Document, json};

    pub(super) fn digests(document: &Document) -> Vec<u128> {
        document.roots().map(|root| Digester::default().digest(root)).collect()
    }

    #[test]
    fn values_equal_their_json() {
        for (yaml, json) in [
            ("a: [1, 0x10, +1.50, 1e3, -.inf]", r#"{"a": [1, 16, 1.5, 1000, -Infinity]}"#),
            (
                "- ~\n- True\n- '1'\n- !!str 2\n- no\n- inf",
                r#"[null, true, "1", "2", "no", "inf"]"#,
            ),
            (
                "[!!int '7', !!float '1.5', !!bool 'true', !!null '', !!int x, !!binary aGk=]",
                r#"[7, 1.5, true, null, "x", "aGk="]"#,
            ),
            ("1: {null: }\n---\nb: |\n  x\r\n  y\n", r#"{"1": {"null": null}} {"b": "x\ny\n"}"#),
        ] {
            assert_eq!(
                digests(&parse(yaml).unwrap()),
                digests(&json::parse(json.as_bytes()).unwrap()),
                "{yaml}"
            );
        }
    }

    #[test]
    fn spans_count_bytes() {
        let text = "# é\né: |\n  ü😀\n'ö': \"ß\" # é\nkey: é\n";
        let document = parse(text).unwrap();
        let keys =
            document.roots().flat_map(|root| root.members()).map(|(key, _)| &text[key.span()]);
        assert_eq!(Vec::from_iter(keys), ["é", "'ö'", "key"]);
    }
}
