//! Finds the syntax that TOML 1.1 added, which Python's `tomllib` refused up to 3.14.

use toml_parser::Source;
use toml_parser::decoder::Encoding;
use toml_parser::parser::{Event, EventKind, parse_document};

use crate::location::Span;

/// The first use of that syntax in valid TOML, with a description of it.
pub fn first_use_of_1_1(text: &str) -> Option<(Span, &'static str)> {
    let mut events: Vec<Event> = Vec::new();
    parse_document(&Source::new(text).lex().into_vec(), &mut events, &mut ());
    events.retain(|event| event.kind() != EventKind::Whitespace);

    let mut open_brackets = Vec::new();
    let mut previous = EventKind::Newline;
    for event in events {
        let span = event.span().start()..event.span().end();
        let is_in_inline_table = open_brackets.last() == Some(&EventKind::InlineTableOpen);
        match event.kind() {
            EventKind::Newline | EventKind::Comment if is_in_inline_table => {
                return Some((span, "a line break in an inline table"));
            }
            EventKind::InlineTableClose if previous == EventKind::ValueSep => {
                return Some((span, "a trailing comma in an inline table"));
            }
            EventKind::InlineTableOpen | EventKind::ArrayOpen => open_brackets.push(event.kind()),
            EventKind::InlineTableClose | EventKind::ArrayClose => drop(open_brackets.pop()),
            EventKind::Scalar | EventKind::SimpleKey => {
                if let Some(novelty) = novelty_in_scalar(&text[span.clone()], event.encoding()) {
                    return Some((span, novelty));
                }
            }
            _ => {}
        }
        previous = event.kind();
    }
    None
}

fn novelty_in_scalar(raw: &str, encoding: Option<Encoding>) -> Option<&'static str> {
    match encoding {
        Some(Encoding::BasicString | Encoding::MlBasicString) => {
            let is_new = |part: &str| part.contains(r"\e") || part.contains(r"\x");
            raw.split(r"\\").any(is_new).then_some(r"a `\e` or `\x` escape")
        }
        Some(_) => None,
        // Of the values without quotes only a time has a colon, and a second colon starts its seconds.
        None => {
            let (_, after_hour) = raw.split_once(':')?;
            (after_hour.as_bytes().get(2) != Some(&b':')).then_some("a time without seconds")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::first_use_of_1_1;

    #[test]
    fn only_what_1_1_added_is_found() {
        for (text, is_new) in [
            ("a = { b = 1,\n c = 2 }", true),
            ("a = { b = 1, }", true),
            ("a = { b = [\n1, # one\n2,\n] }\n", false),
            (r#"a = "\e""#, true),
            (r#""\x41" = 1"#, true),
            (r#"a = ["\\e", '\x']"#, false),
            ("a = 07:32", true),
            ("a = 1979-05-27 07:32+01:00", true),
            ("a = 1979-05-27T07:32:00+01:00", false),
        ] {
            assert_eq!(first_use_of_1_1(text).is_some(), is_new, "{text}");
        }
    }
}
