//! Works out, from the lines just above, under which key a member or a document stands.

use super::quotes::{self, LONGEST_KEY, line_start, trim_spacing};
use super::{KeyForm, Member};
use crate::input::LOOK_BEHIND;
use crate::location::Span;

/// The key whose value starts at the offset.
pub fn key_before(text: &[u8], at: usize) -> Option<Vec<u8>> {
    Some(text[key_at_end(&text[..at])?.content].to_vec())
}

/// Whether the value at the offset follows a quoted key, a bracket or an earlier item.
pub fn continues_json(text: &[u8], at: usize) -> bool {
    matches!(
        text[..at].trim_ascii_end(),
        [.., b'"' | b'\'', b':'] | [.., b'['] | [.., b'}' | b']' | b'"', b',']
    )
}

fn key_at_end(text: &[u8]) -> Option<quotes::Quoted> {
    let text = trim_spacing(trim_spacing(text).strip_suffix(b":")?);
    quotes::ending(text).or_else(|| {
        let name =
            text.iter().rev().take(LONGEST_KEY).take_while(|byte| !b" \t\n{,".contains(byte));
        let content: Span = text.len() - name.count()..text.len();
        Some(quotes::Quoted { span: content.clone(), content })
    })
}

/// The key of the object that holds the member.
///
/// If `text` is a string's content, `outer` is the file before that string: loggers and
/// notebooks store each line of output as a string of its own.
pub fn enclosing_key(text: &[u8], member: &Member, outer: &[u8]) -> Option<Vec<u8>> {
    let at = member.span().start;
    let own = &text[at.saturating_sub(LOOK_BEHIND)..at];
    if member.form != KeyForm::Quoted {
        return by_indentation(own);
    }
    let outer = &outer[outer.len().saturating_sub(LOOK_BEHIND - own.len())..];
    let above = [&inside_strings(outer), &b"\n"[..], own].concat();
    let brace = unclosed_bracket(&above).filter(|at| above[*at] == b'{')?;
    let key = key_at_end(&above[..brace])?;
    // Where lines were left out, a brace may look open that is not.
    let is_around = !above[brace..].contains(&b'\n')
        || spaces_at_end(&above[..key.span.start]) < spaces_at_end(&above);
    is_around.then(|| above[key.content].to_vec())
}

/// JSON that ends outside a string, with line ends in place of all but the strings' content.
fn inside_strings(json: &[u8]) -> Vec<u8> {
    let mut kept = json.to_vec();
    let mut is_inside = false;
    for (at, byte) in kept.iter_mut().enumerate().rev() {
        let is_quote = *byte == b'"' && quotes::backslashes_at_end(&json[..at]).is_multiple_of(2);
        is_inside ^= is_quote;
        if is_quote || !is_inside {
            *byte = b'\n';
        }
    }
    kept
}

/// The last opening bracket that the text does not close.
pub(super) fn unclosed_bracket(text: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, byte) in text.iter().enumerate().rev() {
        let is_colour_code = text[..at].ends_with(b"\x1b");
        match byte {
            b'}' | b']' => depth += 1,
            b'{' | b'[' if is_colour_code => {}
            b'{' | b'[' if depth == 0 => return Some(at),
            b'{' | b'[' => depth -= 1,
            _ => {}
        }
    }
    None
}

fn spaces_at_end(text: &[u8]) -> usize {
    text.len() - trim_spacing(text).len()
}

/// `above` ends where the member's key starts.
fn by_indentation(above: &[u8]) -> Option<Vec<u8>> {
    let own_line = line_start(above, above.len(), usize::MAX);
    let is_further_out = |line: &&[u8]| {
        let content = line.trim_ascii_start();
        !matches!(content, [] | [b'#' | b'{', ..])
            && line.len() - content.len() < above.len() - own_line
    };
    let line =
        above[..own_line].split(|byte| matches!(byte, b'\n' | b'\r')).rfind(is_further_out)?;
    key_before(line, line.len())
}

#[cfg(test)]
mod tests {
    use super::enclosing_key;
    use crate::syntax::text::{Dialect, Item, Items};

    #[test]
    fn the_lines_above_give_the_key_only_if_it_is_still_open() {
        for (outer, text, expected) in [
            ("", "1  \"p\": {\n2    \"a\": {},\n3    \"last\": 1", Some("p")),
            ("", "{'p': {'a': [1], 'last': 1", Some("p")),
            ("", "\"p\": {},\n  \"last\": 1", None),
            ("", "  \"p\": {\n… cut …\n  \"last\": 1", None),
            ("", "p:\n  a:\n    b: 1\n{{ x }}\n  last: 1", Some("p")),
            (r#"{"log": " \"p\": {\n"}"#, "   \"last\": 1", Some("p")),
            (r#"{"p": {"a": "#, "   \"last\": 1", None),
        ] {
            let last = Items::new(text.as_bytes(), 0..text.len(), Dialect::Plain, 9).last();
            let Some((_, Item::Member(member))) = last else { panic!("{text}") };
            let found = enclosing_key(text.as_bytes(), &member, outer.as_bytes());
            assert_eq!(found.as_deref(), expected.map(str::as_bytes), "{text}");
        }
    }
}
