//! Finds JSON in the content of a string, such as a tool's captured output.
//!
//! A value counts when it starts or ends a line, which takes in banners and log
//! prefixes and leaves out an example in the middle of a sentence. Output that
//! was cut off counts as far as it goes.

use memchr::{memchr2, memrchr};

use super::json::parse_first;
use super::{Document, Problem, SyntaxError};

/// Each document with its offset. The only error is nesting past `depth_left`.
pub fn fragments(
    text: &[u8],
    depth_left: usize,
) -> impl Iterator<Item = Result<(usize, Document<'_>), SyntaxError>> {
    let last_brace = memrchr(b'}', text);
    let mut at = 0;
    let mut last_end = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr2(b'{', b'[', text.get(at..)?)?;
            let starts_line = reaches_line_break(text[last_end..start].iter().rev());
            let (document, end) = parse_first(&text[start..], depth_left);
            let counts = match end {
                Ok(length) => {
                    at = start + length;
                    starts_line || reaches_line_break(text[at..].iter())
                }
                Err(error) if error.problem == Problem::TooDeep => {
                    at = text.len();
                    return Some(Err(error));
                }
                Err(error) => {
                    at = start + error.span.start.max(1);
                    let is_cut_off = error.problem == Problem::UnclosedString
                        || last_brace.is_none_or(|brace| brace < at);
                    starts_line && is_cut_off
                }
            };
            if counts {
                last_end = at;
                return Some(Ok((start, document)));
            }
        }
    })
}

fn reaches_line_break<'a>(mut bytes: impl Iterator<Item = &'a u8>) -> bool {
    matches!(bytes.find(|byte| !matches!(byte, b' ' | b'\t')), None | Some(b'\n' | b'\r'))
}
