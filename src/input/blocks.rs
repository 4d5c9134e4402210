//! Where a Markdown page divides into blocks.
//!
//! This needs no parse. So a large page is read a chunk at a time, and only the blocks that hold a
//! word are parsed.

use bstr::ByteSlice;

use super::records;
use crate::bytes::line_start;
use crate::location::Span;

/// How many blocks are tried as the start of the next chunk, before more of the page is read.
const STARTS_TRIED: usize = 4;

/// The YAML between the two lines of `---` that a Markdown page may start with.
pub fn front_matter(page: &[u8]) -> Option<Span> {
    let mut lines = page.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
    let start = lines.next().filter(|line| line.trim_ascii_end() == b"---")?.len();
    // A page may also start with a horizontal rule, and then prose follows.
    let is_content = |line: &&[u8]| !matches!(line.trim_ascii(), [] | [b'#', ..]);
    let first = lines.clone().find(is_content)?.trim_ascii();
    if !(first.starts_with(b"{") || first.ends_with(b":") || first.contains_str(": ")) {
        return None;
    }
    let mut end = start;
    for line in lines {
        if matches!(line.trim_ascii_end(), b"---" | b"...") {
            return Some(start..end);
        }
        end += line.len();
    }
    None
}

/// An offset no later than `limit` at which a chunk may end, or 0 if there is none. A block and a
/// record must both start there. The text must start the page, or at such an offset.
pub(super) fn chunk_end(text: &[u8], limit: usize, starts_page: bool) -> usize {
    let body = match front_matter(text) {
        _ if !starts_page || !text.starts_with(b"---") => 0,
        Some(front_matter) if front_matter.end < limit => front_matter.end,
        _ => return 0,
    };
    let start_before = |end: &usize| {
        let place = end.checked_sub(body + 1)?;
        let start = Fences::new(&text[body..]).block_start_before(place);
        (start > 0).then_some(body + start)
    };
    let mut starts = std::iter::successors(Some(limit), start_before).skip(1).take(STARTS_TRIED);
    starts.find(|start| records::start_at_or_before(text, *start) == *start).unwrap_or(0)
}

/// The parts of a page that hold the `places`, which are in order. Each part parses on its own
/// as it does within the page, so the rest of the page needs no parse.
pub fn parts_around(text: &[u8], places: impl Iterator<Item = usize>) -> Vec<Span> {
    let mut fences = Fences::new(text);
    let mut parts: Vec<Span> = Vec::new();
    for place in places {
        if parts.last().is_some_and(|part| place < part.end) {
            continue;
        }
        let start = fences.block_start_before(place);
        let line_starts = text[place..].find_iter("\n").map(|newline| place + newline + 1);
        let end = { line_starts }.find(|at| starts_block(text, *at)).unwrap_or(text.len());
        match parts.last_mut() {
            Some(part) if start < part.end => part.end = end,
            _ => parts.push(start..end),
        }
    }
    parts
}

/// Outside a fence or HTML, a line with no indentation after a blank line ends every block.
fn starts_block(text: &[u8], line: usize) -> bool {
    matches!(text[..line], [.., b'\n', b'\n'] | [.., b'\n', b'\r', b'\n'])
        && text.get(line).is_some_and(|byte| !byte.is_ascii_whitespace())
}

/// Follows the code fences of a page without parsing it.
struct Fences<'a> {
    text: &'a [u8],
    /// The fences before this offset are known.
    at: usize,
    /// The latest offset at which a block is known to start.
    block_start: usize,
    /// The backticks or tildes of the fence that is open.
    open: Option<&'a [u8]>,
    /// HTML or an indented fence was met, so only a parser can tell where later blocks start.
    is_unsure: bool,
}

impl<'a> Fences<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, block_start: 0, open: None, is_unsure: false }
    }

    fn block_start_before(&mut self, place: usize) -> usize {
        let text = self.text;
        while !self.is_unsure && self.at <= place {
            let sign = memchr::memchr3(b'`', b'~', b'<', &text[self.at..=place]);
            let line = sign.map(|distance| line_start(text, self.at + distance));
            if self.open.is_none() {
                let passed = self.at..line.unwrap_or(place).max(self.at);
                let lines = text[passed.clone()].rfind_iter("\n").map(|end| passed.start + end + 1);
                let start = { lines }.find(|at| starts_block(text, *at));
                self.block_start = start.unwrap_or(self.block_start);
            }
            let Some(line) = line else {
                self.at = place + 1;
                break;
            };
            self.pass_line(line);
        }
        self.block_start
    }

    fn line(&self, start: usize) -> &[u8] {
        self.text[start..].lines_with_terminator().next().unwrap_or_default()
    }

    fn is_special(&self, start: usize) -> bool {
        let line = self.line(start);
        line.trim_ascii_start().starts_with(b"<")
            || line.contains_str("```")
            || line.contains_str("~~~")
    }

    fn pass_line(&mut self, start: usize) {
        let line = &self.text[start..start + self.line(start).len()];
        let content = line.trim_ascii();
        let run = content.chunk_by(|one, next| one == next).next().unwrap_or_default();
        let is_fence = matches!(run, [b'`' | b'~', _, _, ..]);
        let indentation = &line[..line.len() - line.trim_ascii_start().len()];
        self.at = start + line.len();
        match self.open {
            Some(open) => {
                let is_code = indentation.len() > 3 || indentation.contains(&b'\t');
                if content == run && run.starts_with(open) && !is_code {
                    (self.open, self.block_start) = (None, self.at);
                }
            }
            None if is_fence && indentation.is_empty() && !content[run.len()..].contains(&b'`') => {
                (self.open, self.block_start) = (Some(run), start);
            }
            None => self.is_unsure = self.is_special(start),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::parts_around;

    #[test]
    fn a_part_starts_outside_every_block() {
        for (text, expected) in [
            ("a\n\nb\n@\n\n  c\n\nd\n\n@", &["b\n@\n\n  c\n\n", "@"][..]),
            ("a\n\n````\n```\n\n@\n\nb\n````\n", &["````\n```\n\n@\n\n"]),
            ("```\na\n```\n\n`b`\n\n@", &["@"]),
            ("a\n\n- ```\n  b\n\nc\n\n@\n\nd", &["- ```\n  b\n\nc\n\n@\n\n"]),
            ("a\n\n<!--\n\n@", &["<!--\n\n@"]),
        ] {
            let parts = parts_around(text.as_bytes(), text.match_indices('@').map(|(at, _)| at));
            assert_eq!(Vec::from_iter(parts.into_iter().map(|part| &text[part])), expected);
        }
    }
}
