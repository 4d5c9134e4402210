//! Finds a name in the spelling of a string literal.

use bstr::ByteSlice;

use crate::location::Span;

/// Leaves out a string's quotes, and a prefix such as Python's `rb`. Any other span stays as it is.
pub fn unquoted(text: &[u8], span: Span) -> Span {
    let spelled = &text[span.clone()];
    let prefix = spelled.iter().take(2).take_while(|byte| byte.is_ascii_alphabetic()).count();
    let quotes = match spelled[prefix..] {
        [a @ (b'"' | b'\''), b, c, _, _, _, ..] if a == b && b == c => 3,
        [first @ (b'"' | b'\'' | b'`'), .., last] if first == last => 1,
        _ => return span,
    };
    span.start + prefix + quotes..span.end - quotes
}

/// The name in a Go struct tag such as `yaml:"a" json:"b,omitempty"`.
pub(super) fn json_name(text: &[u8], tag: Span) -> Option<Span> {
    let spelled = &text[tag.clone()];
    let key = spelled.find_iter("json:").find(|at| *at == 1 || spelled[..*at].ends_with(b" "))?;
    let value = key + "json:".len();
    let start = value + spelled[value..].find_not_byteset(r#"\""#)?;
    Some(tag.start + start..tag.start + start + spelled[start..].find_byteset(r#",\""#)?)
}

#[cfg(test)]
mod tests {
    use super::{json_name, unquoted};

    #[test]
    fn quotes_and_prefixes_are_not_content() {
        for (spelled, content) in [
            ("'a'", "a"),
            (r#"rb"""a""""#, "a"),
            ("`a`", "a"),
            ("\"\"", ""),
            ("ab", "ab"),
            ("'a", "'a"),
        ] {
            assert_eq!(&spelled[unquoted(spelled.as_bytes(), 0..spelled.len())], content);
        }
    }

    #[test]
    fn only_the_json_key_of_a_tag_gives_a_name() {
        for (tag, name) in [
            (r#"`bson:"a" json:"b,omitempty"`"#, Some("b")),
            (r#""json:\"a\"""#, Some("a")),
            (r#"`geojson:"a"`"#, None),
        ] {
            assert_eq!(json_name(tag.as_bytes(), 0..tag.len()).map(|span| &tag[span]), name);
        }
    }
}
