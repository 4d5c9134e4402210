//! Finds JSON in the content of a string, such as a tool's captured output.
//!
//! Banners, log prefixes and colour codes may surround it, and output that was
//! cut off counts as far as it goes. An example inside a sentence is prose.

use memchr::{memchr2, memrchr};

use super::json::parse_start;
use super::{Document, Problem, SyntaxError};

/// Each document with its offset. The only error is nesting past `depth_left`.
pub fn fragments(
    text: &[u8],
    depth_left: usize,
) -> impl Iterator<Item = Result<(usize, Document<'_>), SyntaxError>> {
    let last_brace = memrchr(b'}', text);
    // JSON that was encoded twice is one string, and brackets in it are escaped text.
    let whole = text.trim_ascii_end();
    let encoded_again = (text.starts_with(b"\"") && memchr2(b'{', b'[', text).is_some())
        .then(|| parse_start(whole, depth_left))
        .and_then(|(document, end)| (end == Ok(whole.len())).then_some(Ok((0, document))));
    let mut at = if encoded_again.is_some() { text.len() } else { 0 };
    encoded_again.into_iter().chain(std::iter::from_fn(move || {
        loop {
            let start = at + memchr2(b'{', b'[', text.get(at..)?)?;
            // `[#1]` is a log's prefix, not an array with a comment that hides the rest of the line.
            if matches!(text[start + 1..].trim_ascii_start(), [b'#', ..]) {
                at = start + 1;
                continue;
            }
            let (document, end) = parse_start(&text[start..], depth_left);
            let is_json = match end {
                Ok(length) => {
                    at = start + length;
                    true
                }
                Err(error) if error.problem == Problem::TooDeep => {
                    at = text.len();
                    return Some(Err(error));
                }
                Err(error) => {
                    at = text.len().min(start + error.span.start.max(1));
                    error.problem == Problem::UnclosedString
                        || last_brace.is_none_or(|brace| brace < at)
                }
            };
            if is_json && !is_prose(&text[..start], &text[at..]) {
                return Some(Ok((start, document)));
            }
        }
    }))
}

/// Inline code, or a place where a sentence runs into the value and on after it.
fn is_prose(before: &[u8], after: &[u8]) -> bool {
    let runs_in = matches!(before, [.., b'a'..=b'z' | b',' | b':' | b'.', b' '] | [.., b' ', b'(']);
    let runs_on = matches!(
        after,
        [b' ', b'a'..=b'z', ..]
            | [b'a'..=b'z' | b',' | b';' | b')', ..]
            | [b'.']
            | [b'.', b' ' | b'\n', ..]
    );
    runs_in && runs_on || before.ends_with(b"`") && !before.ends_with(b"``")
}
