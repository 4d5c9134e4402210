//! Quoted strings and spacing in text that no parser reads.
//!
//! A quote may have backslashes before it, as in the rest of a string that was cut.

use crate::location::Span;

/// A key is never looked for further back than this.
pub(super) const LONGEST_KEY: usize = 256;
const ESCAPE: u8 = 0x1b;

#[derive(Debug, Clone)]
pub(super) struct Quoted {
    /// With its quotes.
    pub span: Span,
    pub content: Span,
}

fn is_quote(byte: &u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

pub(super) fn backslashes_at_end(text: &[u8]) -> usize {
    text.iter().rev().take_while(|byte| **byte == b'\\').count()
}

/// The short string on one line that the text ends with.
pub(super) fn ending(text: &[u8]) -> Option<Quoted> {
    let quote = *text.last().filter(|byte| is_quote(byte))?;
    let backslashes = backslashes_at_end(&text[..text.len() - 1]);
    let end = text.len() - 1 - backslashes;
    let from = end.saturating_sub(LONGEST_KEY);
    let opening = from + memchr::memrchr2(quote, b'\n', &text[from..end])?;
    let is_paired = text[opening] == quote && backslashes_at_end(&text[..opening]) == backslashes;
    is_paired.then(|| Quoted { span: opening - backslashes..text.len(), content: opening + 1..end })
}

/// The quote at `start`, with its backslashes.
pub(super) fn opening(text: &[u8], start: usize) -> Option<&[u8]> {
    let backslashes = text[start..].iter().take_while(|byte| **byte == b'\\').count();
    text.get(start..=start + backslashes).filter(|opening| opening.last().is_some_and(is_quote))
}

/// The string that starts at `start`, if it ends on the same line.
pub(super) fn starting(text: &[u8], start: usize) -> Option<Quoted> {
    let opening = opening(text, start)?;
    let (from, backslashes) = (start + opening.len(), opening.len() - 1);
    let stops =
        memchr::memchr2_iter(opening[backslashes], b'\n', &text[from..]).map(|at| from + at);
    // Each level of escaping doubles the backslashes of the content.
    let is_closing =
        |at: &usize| backslashes_at_end(&text[from..*at]) % (2 * opening.len()) == backslashes;
    let closing = stops.take_while(|at| text[*at] != b'\n').find(is_closing)?;
    Some(Quoted { span: start..closing + 1, content: from..closing - backslashes })
}

/// The offset after the spaces and colour codes at `at`.
pub(super) fn skip_spacing(text: &[u8], mut at: usize) -> usize {
    loop {
        at += match &text[at..] {
            [b' ' | b'\t', ..] => 1,
            [ESCAPE, b'[', rest @ ..] => 2 + rest.iter().take_while(|byte| is_colour(byte)).count(),
            [b'm', ..] if ends_with_open_colour_code(&text[..at]).is_some() => 1,
            _ => return at,
        };
    }
}

/// The text without the spaces and colour codes at its end.
pub(super) fn trim_spacing(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [rest @ .., b' ' | b'\t'] => rest,
            [rest @ .., b'm'] if let Some(before) = ends_with_open_colour_code(rest) => before,
            _ => return text,
        };
    }
}

fn is_colour(byte: &u8) -> bool {
    byte.is_ascii_digit() || *byte == b';'
}

/// The text before a colour code that lacks only its final `m`.
fn ends_with_open_colour_code(text: &[u8]) -> Option<&[u8]> {
    let numbers = text.iter().rev().take_while(|byte| is_colour(byte)).count();
    text[..text.len() - numbers].strip_suffix(&[ESCAPE, b'['])
}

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
