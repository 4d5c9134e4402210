//! Works out, from the lines just above, under which key a member or a document stands.

use super::lines::{line_start, shared_prefix, skip_spacing, trim_spacing};
use super::quotes::{self, Quoted};
use super::{Member, member};
use crate::input::LOOK_BEHIND;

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

fn key_at_end(text: &[u8]) -> Option<Quoted> {
    let [before @ .., b':' | b'='] = trim_spacing(text.trim_ascii_end()) else { return None };
    member::key_at_end(before)
}

/// The key of the object that holds the member.
///
/// If `text` is a string's content, `outer` is the file before that string: loggers and
/// notebooks store each line of output as a string of its own.
pub fn enclosing_key(text: &[u8], member: &Member, outer: &[u8]) -> Option<Vec<u8>> {
    let at = member.span().start;
    let own = &text[at.saturating_sub(LOOK_BEHIND)..at];
    let indented = || member.is_bare().then(|| by_indentation(own)).flatten();
    member.has_colon.then(|| by_braces(own, outer).or_else(indented)).flatten()
}

/// `own` ends where the member's key starts.
fn by_braces(own: &[u8], outer: &[u8]) -> Option<Vec<u8>> {
    let (above, brace) = open_brace(own, outer)?;
    let key = key_at_end(&above[..brace])?;
    // Where lines were left out, a brace may look open that is not.
    let is_around = !above[brace..].contains(&b'\n')
        || spaces_at_end(&above[..key.span.start]) < spaces_at_end(&above);
    is_around.then(|| above[key.content].to_vec())
}

/// If the member's string is one line of an object, the earlier lines of that object.
pub fn earlier_lines(text: &[u8], member: &Member, outer: &[u8]) -> Option<Vec<u8>> {
    let own = &text[..member.span().start];
    let is_one_line = text.len() < LOOK_BEHIND && !text.trim_ascii_end().contains(&b'\n');
    let is_indented = spaces_at_end(own) > 0;
    let (mut above, brace) = (is_one_line && is_indented).then(|| open_brace(own, outer))??;
    above.truncate(above.len() - own.len());
    (brace < above.len()).then(|| above.split_off(brace))
}

/// The text up to the member's key, and the offset in it of the brace that is still open there.
fn open_brace(own: &[u8], outer: &[u8]) -> Option<(Vec<u8>, usize)> {
    let outer = &outer[outer.len().saturating_sub(LOOK_BEHIND - own.len())..];
    let above = [&inside_strings(outer), &b"\n"[..], own].concat();
    let brace = unclosed_bracket(&above).filter(|at| above[*at] == b'{')?;
    Some((above, brace))
}

/// Keeps the content of the strings, and turns every other byte into a line end. The JSON must
/// end outside a string.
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
    let (above, own) = above.split_at(line_start(above, above.len(), usize::MAX));
    let is_further_out = |line: &&[u8]| {
        let (own_prefix, prefix) = shared_prefix(own, line);
        let start = skip_spacing(line, prefix);
        !matches!(line[start..], [] | [b'#' | b'{', ..]) && start - prefix < own.len() - own_prefix
    };
    let line = above.split(|byte| matches!(byte, b'\n' | b'\r')).rfind(is_further_out)?;
    key_before(line, line.len())
}

#[cfg(test)]
mod tests {
    use super::enclosing_key;
    use crate::syntax::text::tests::items;
    use crate::syntax::text::{Dialect, Item};

    #[test]
    fn the_lines_above_give_the_key_only_if_it_is_still_open() {
        for (outer, text, expected) in [
            ("", "1  \"p\": {\n2    \"a\": {},\n3    \"key\": 1", Some("p")),
            ("", "{'p': {'a': [1], 'key': 1", Some("p")),
            ("", "\"p\": {},\n  \"key\": 1", None),
            ("", "  \"p\": {\n… cut …\n  \"key\": 1", None),
            ("", "p:\n  a:\n    b: 1\n{{ x }}\n  key: 1", Some("p")),
            ("", "9 | p:\n10 |   key: 1", Some("p")),
            (r#"{"log": " \"p\": {\n"}"#, "   \"key\": 1", Some("p")),
            (r#"{"p": {"a": "#, "   \"key\": 1", None),
        ] {
            let Some(Item::Member(member)) = items(text, Dialect::Plain).pop() else {
                panic!("{text}")
            };
            let found = enclosing_key(text.as_bytes(), &member, outer.as_bytes());
            assert_eq!(found.as_deref(), expected.map(str::as_bytes), "{text}");
        }
    }
}
