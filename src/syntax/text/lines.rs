//! Lines, the spacing in them, and the prefixes that loggers put before them.

const ESCAPE: u8 = 0x1b;
/// Text that is copied from a web page has these in place of spaces.
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// Where the line ends, or where `reach` bytes of it do. A lone CR ends it too, as on a terminal.
pub(super) fn line_end(text: &[u8], at: usize, reach: usize) -> usize {
    let end = at.saturating_add(reach).min(text.len());
    memchr::memchr2(b'\n', b'\r', &text[at..end]).map_or(end, |length| at + length)
}

/// Where the line starts, or where the last `reach` bytes of it do.
pub(super) fn line_start(text: &[u8], at: usize, reach: usize) -> usize {
    let start = at.saturating_sub(reach);
    memchr::memrchr2(b'\n', b'\r', &text[start..at]).map_or(start, |end| start + end + 1)
}

/// The start of the next line, if only spacing is left of this one.
pub(super) fn next_line(text: &[u8], at: usize) -> Option<usize> {
    let end = skip_spacing(text, at);
    match text[end..] {
        [b'\r', b'\n', ..] => Some(end + 2),
        [b'\r' | b'\n', ..] => Some(end + 1),
        _ => None,
    }
}

/// The offset after the spaces and colour codes at `at`.
pub(super) fn skip_spacing(text: &[u8], mut at: usize) -> usize {
    loop {
        at += match colour_code_length(&text[at..]) {
            Some(length) => length,
            None if matches!(text.get(at), Some(b' ' | b'\t')) => 1,
            None if text[at..].starts_with(NO_BREAK_SPACE) => NO_BREAK_SPACE.len(),
            None => return at,
        };
    }
}

/// The text without the spaces and colour codes at its end.
pub(super) fn trim_spacing(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [rest @ .., b' ' | b'\t'] => rest,
            [rest @ .., b'm'] if let Some(before) = before_colour_numbers(rest) => before,
            _ if let Some(rest) = text.strip_suffix(NO_BREAK_SPACE) => rest,
            _ => return text,
        };
    }
}

fn is_colour_number(byte: &&u8) -> bool {
    byte.is_ascii_digit() || **byte == b';'
}

fn colour_code_length(text: &[u8]) -> Option<usize> {
    let numbers = text.strip_prefix(&[ESCAPE, b'['])?.iter().take_while(is_colour_number).count();
    (text.get(2 + numbers) == Some(&b'm')).then_some(3 + numbers)
}

/// The text before a colour code that lacks only its final `m`.
pub(super) fn before_colour_numbers(text: &[u8]) -> Option<&[u8]> {
    let numbers = text.iter().rev().take_while(is_colour_number).count();
    text[..text.len() - numbers].strip_suffix(&[ESCAPE, b'['])
}

/// The lengths of the prefix that two lines share, such as a time or a line number.
///
/// Numbers and spaces may differ. A prefix ends before the first word with a quote or a brace.
pub(super) fn shared_prefix(first: &[u8], second: &[u8]) -> (usize, usize) {
    let indented = |line: &[u8], at: usize| {
        at + line[at..].iter().take_while(|byte| b" \t".contains(byte)).count()
    };
    let mut shared = (0, 0);
    loop {
        let (start, other) = (indented(first, shared.0), indented(second, shared.1));
        let length = first[start..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        match length_of_like(&first[start..start + length], &second[other..]) {
            Some(other_length @ 1..) => shared = (start + length, other + other_length),
            _ => return shared,
        }
    }
}

/// The length of the start of `text` that equals the word, but for its numbers.
fn length_of_like(word: &[u8], text: &[u8]) -> Option<usize> {
    let mut parts = word.chunk_by(|one, next| one.is_ascii_digit() && next.is_ascii_digit());
    parts.try_fold(0, |at, part| {
        let length = match part[0] {
            b'0'..=b'9' => text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count(),
            b'"' | b'\'' | b'{' => 0,
            byte => usize::from(text.get(at) == Some(&byte)),
        };
        (length > 0).then_some(at + length)
    })
}

#[cfg(test)]
mod tests {
    use super::shared_prefix;

    #[test]
    fn a_prefix_is_what_repeats_but_for_numbers() {
        for (first, second, expected) in [
            ("[9:59] web | got ", "[10:00] web |   a: 1", "[10:00] web |"),
            ("  9→", " 10→}", " 10→"),
            ("12:00 got ", "  12,", ""),
            ("7 'a': ", "8 'a': 1", "8"),
        ] {
            assert_eq!(&second[..shared_prefix(first.as_bytes(), second.as_bytes()).1], expected);
        }
    }
}
