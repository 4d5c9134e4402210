//! Tells output from a mention, which is an example inside a sentence or in inline code.

use bstr::ByteSlice;

use super::enclosing::unclosed_bracket;
use super::lines::{line_end, line_start};
use crate::input::LOOK_BEHIND;
use crate::location::Span;

/// Nobody puts more than this into the middle of a sentence.
const LONGEST_EXAMPLE: usize = 400;

/// Whether the item at `span` is inline code, or has the words of a sentence on both sides.
pub fn is_mention(text: &[u8], span: Span) -> bool {
    if is_inline_code(text, span.clone()) {
        return true;
    }
    let (before, after) = rest_of_line(text, span.clone());
    let (before, after, added) = around_brackets(before, after);
    span.len() + added <= LONGEST_EXAMPLE && ends_in_sentence(before) && sentence_goes_on(after)
}

/// What stands before and after the span on its line.
fn rest_of_line(text: &[u8], span: Span) -> (&[u8], &[u8]) {
    let (start, end) =
        (line_start(text, span.start, LOOK_BEHIND), line_end(text, span.end, LOOK_BEHIND));
    (&text[start..span.start], &text[span.end..end])
}

/// The parts of the line around the offset that are not inline code.
pub fn line_outside_code(text: &[u8], at: usize) -> impl Iterator<Item = &[u8]> {
    let (before, after) = rest_of_line(text, at..at);
    text[at - before.len()..at + after.len()].split_str("`").step_by(2)
}

pub fn is_inline_code(text: &[u8], span: Span) -> bool {
    let (before, after) = rest_of_line(text, span);
    let runs = before.chunk_by(|one, other| one == other).filter(|run| run[0] == b'`');
    let Some(backtick) = before.rfind_byte(b'`') else { return false };
    // Three backticks are a fence, and Jest keeps a snapshot in a template literal.
    runs.count() % 2 == 1
        && after.contains(&b'`')
        && !before[..backtick].ends_with(b"``")
        && !before[..backtick].ends_with(b"] = ")
}

/// Widens a member to the brackets around it and around its value. Gives the text that is left
/// before and after, and the number of bytes that were taken in.
fn around_brackets<'a>(before: &'a [u8], after: &'a [u8]) -> (&'a [u8], &'a [u8], usize) {
    let (mut start, mut depth) = (before.len(), 0);
    let nearest = before.len().saturating_sub(LONGEST_EXAMPLE);
    while let Some(bracket) = unclosed_bracket(&before[nearest..start]) {
        (start, depth) = (nearest + bracket, depth + 1);
    }
    let mut end = 0;
    for byte in after {
        match byte {
            b'{' | b'[' => depth += 1,
            b'0'..=b'9' if depth == 0 => {}
            _ if depth == 0 => break,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        end += 1;
    }
    (&before[..start], &after[end..], before.len() - start + end)
}

fn is_word(text: &[u8]) -> bool {
    let is_letter =
        |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii() || b".'".contains(byte);
    text.iter().all(is_letter)
        && !text.iter().all(|byte| byte.is_ascii_uppercase() || *byte == b'.')
}

/// One word before a colon is a label, as in `stdout: `. It takes two to be a sentence.
fn ends_in_sentence(before: &[u8]) -> bool {
    let Some(before) = before.strip_suffix(b"(").unwrap_or(before).strip_suffix(b" ") else {
        return false;
    };
    let (words, needed) = match before {
        [words @ .., b':' | b','] => (words, 2),
        words => (words, 1),
    };
    let words =
        words.rsplit(|byte| *byte == b' ').map(|word| word.strip_suffix(b",").unwrap_or(word));
    words.take(needed).filter(|word| is_word(word)).count() == needed
}

/// Whether a full stop or a word follows. The name in `exit=0` or `exit: 0` is not a word.
fn sentence_goes_on(after: &[u8]) -> bool {
    let after = after.strip_prefix(b")").unwrap_or(after);
    match after {
        [b'.' | b'?' | b'!'] | [b'.' | b'?' | b'!', b' ' | b'\r', ..] => true,
        [b' ', rest @ ..] | [b',' | b';', b' ', rest @ ..] => {
            let word = rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
            is_word(word.trim_with(|sign| ",;()?!".contains(sign)))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_mention;

    #[test]
    fn only_inline_code_and_the_middle_of_a_sentence_are_mentions() {
        for (text, expected) in [
            ("Readers refuse `@` too", true),
            ("Old clients sent @ with each call", true),
            ("Old clients sent {'x': 1, @{}} with each call", true),
            ("It looks like this: @, or so", true),
            ("Never write @.", true),
            ("`a` gives @", false),
            ("exports[`run 1`] = `@`;", false),
            ("stdout: @, exit=0", false),
            ("stdout: @ done", false),
            ("INFO @ done", false),
            ("12:00 tick @ (12 ms)", false),
            ("got @ status=200", false),
            ("got {@{'a': 1, and more", false),
        ] {
            let at = text.find('@').unwrap();
            assert_eq!(is_mention(text.as_bytes(), at..at + 1), expected, "{text}");
        }
    }
}
