//! A scanner for JSON as real tools write it.
//!
//! No crate gives key offsets while taking comments, `NaN`, lone surrogates and
//! stray bytes. A fault that leaves it unclear where a string ends is still an error.

use bstr::ByteSlice;
use memchr::memchr3;

use super::escape::escape_length;
use super::value::{Document, ESCAPED, Node};
use super::{MAX_DEPTH, Problem, SyntaxError};
use crate::input::records::is_blank;

type Scanned = Result<(), Problem>;

/// Parses any number of documents in a row.
pub fn parse(text: &[u8]) -> Result<Document<'_>, SyntaxError> {
    let (document, end) = scan(text, |scanner| {
        scanner.nodes.reserve_exact(estimate_nodes(text));
        while let Some(byte) = scanner.skip_trivia()? {
            if is_blank(byte) {
                scanner.at += 1;
            } else {
                scanner.value(MAX_DEPTH)?;
            }
        }
        Ok(())
    });
    end.map(|_| document)
}

/// Estimates the number of nodes from a sample of the text. A huge list that has to grow is held
/// in memory twice while it does.
fn estimate_nodes(text: &[u8]) -> usize {
    const ONE_IN: usize = 64;
    let sample = text.chunks_exact(1 << 10).skip(ONE_IN - 1).step_by(ONE_IN).flatten();
    let separators = sample.filter(|byte| matches!(byte, b',' | b':' | b'[' | b'{')).count();
    (separators * ONE_IN * 9 / 8).min(text.len() / 2)
}

/// Parses the value that starts the text, and gives its length. Comments are errors here.
/// If it does not parse, this gives the offsets of the brackets that were still open.
pub fn parse_first(text: &[u8], depth_left: usize) -> Result<(Document<'_>, usize), Vec<usize>> {
    let mut unclosed = Vec::new();
    let (document, end) = scan(text, |scanner| {
        scanner.takes_comments = false;
        scanner.value(depth_left).inspect_err(|_| unclosed = std::mem::take(&mut scanner.unclosed))
    });
    end.map(|length| (document, length)).map_err(|_| unclosed)
}

fn scan(
    text: &[u8],
    read: impl FnOnce(&mut Scanner) -> Scanned,
) -> (Document<'_>, Result<usize, SyntaxError>) {
    let mut scanner =
        Scanner { text, at: 0, nodes: Vec::new(), takes_comments: true, unclosed: Vec::new() };
    let scanned = read(&mut scanner);
    let Scanner { at, nodes, .. } = scanner;
    let end = scanned.map(|()| at).map_err(|problem| SyntaxError { problem, span: at..at + 1 });
    (Document { text: text[..at].into(), nodes, ..Document::default() }, end)
}

struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    nodes: Vec<Node>,
    takes_comments: bool,
    /// After an error, the offsets of the containers that it happened in.
    unclosed: Vec<usize>,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = self.text.get(self.at).is_some_and(|byte| any_of.contains(byte));
        self.at += usize::from(found);
        found
    }

    /// Moves past white space and comments, and returns the next byte.
    #[inline(always)]
    fn skip_trivia(&mut self) -> Result<Option<u8>, Problem> {
        while let Some(&byte) = self.text.get(self.at) {
            match byte {
                // Stray bytes, and the byte order marks of files joined with `cat`, count as space.
                b' ' | b'\r' | b'\t' | 0x80.. => self.at += 1,
                b'\n' => self.at += 1 + indentation(&self.text[self.at + 1..]),
                b'/' | b'#' if self.takes_comments => self.skip_comment()?,
                _ => return Ok(Some(byte)),
            }
        }
        Ok(None)
    }

    #[cold]
    fn skip_comment(&mut self) -> Scanned {
        self.at += match self.rest() {
            [b'/', b'*', body @ ..] => body.find("*/").ok_or(Problem::Expected("`*/`"))? + 4,
            rest @ ([b'#', ..] | [b'/', b'/', ..]) => {
                rest.find_byteset("\r\n").unwrap_or(rest.len())
            }
            _ => return Err(Problem::Expected("JSON or a comment")),
        };
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, depth_left: usize) -> Scanned {
        match self.skip_trivia()? {
            Some(b'"') => self.string(),
            Some(b'{') => self.container(b'}', depth_left),
            Some(b'[') => self.container(b']', depth_left),
            _ => self.bare_word(),
        }
    }

    fn container(&mut self, close: u8, depth_left: usize) -> Scanned {
        let depth_left = depth_left.checked_sub(1).ok_or(Problem::TooDeep)?;
        let id = self.nodes.len();
        self.nodes.push(Node { start: self.at as u32, tail: 0 });
        self.at += 1;
        let scanned = self.entries(close, depth_left);
        self.nodes[id].tail = self.nodes.len() as u32;
        scanned.inspect_err(|_| self.unclosed.push(self.nodes[id].start as usize))
    }

    fn entries(&mut self, close: u8, depth_left: usize) -> Scanned {
        let in_object = close == b'}';
        while self.skip_trivia()? != Some(close) {
            if in_object {
                self.key()?;
            }
            self.value(depth_left)?;
            match self.skip_trivia()? {
                Some(b',') => self.at += 1,
                Some(byte) if byte == close => {}
                _ => {
                    return Err(Problem::Expected(if in_object {
                        "`,` or `}`"
                    } else {
                        "`,` or `]`"
                    }));
                }
            }
        }
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self) -> Scanned {
        if self.text.get(self.at) != Some(&b'"') {
            return Err(Problem::Expected("a key in double quotes"));
        }
        self.string()?;
        self.skip_trivia()?;
        if self.eat(b":") { Ok(()) } else { Err(Problem::Expected("`:`")) }
    }

    #[inline(always)]
    fn string(&mut self) -> Scanned {
        let start = self.at as u32;
        let mut flags = 0;
        self.at += 1;
        loop {
            self.at += plain_length(self.rest());
            match self.rest() {
                [b'"', ..] => break,
                rest @ [b'\\', ..] => {
                    self.at += escape_length(rest).ok_or(Problem::Expected("a JSON escape"))?
                }
                _ => return Err(Problem::UnclosedString),
            }
            flags = ESCAPED;
        }
        self.at += 1;
        self.nodes.push(Node { start, tail: self.at as u32 | flags });
        Ok(())
    }

    fn bare_word(&mut self) -> Scanned {
        const WORDS: [&str; 6] = ["true", "false", "null", "NaN", "Infinity", "-Infinity"];
        let start = self.at;
        match WORDS.iter().find(|word| self.rest().starts_with(word.as_bytes())) {
            Some(word) => self.at += word.len(),
            None if self.number() => {}
            None => {
                self.at = start;
                return Err(Problem::Expected("a value"));
            }
        }
        self.nodes.push(Node { start: start as u32, tail: self.at as u32 });
        Ok(())
    }

    fn number(&mut self) -> bool {
        self.eat(b"-");
        self.digits()
            && (!self.eat(b".") || self.digits())
            && (!self.eat(b"eE") || {
                self.eat(b"+-");
                self.digits()
            })
    }

    fn digits(&mut self) -> bool {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        count > 0
    }
}

/// How many spaces start the text, counted eight at a time. The last few bytes of it are left out.
#[inline(always)]
fn indentation(text: &[u8]) -> usize {
    let (words, _) = text.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let not_spaces = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
        if not_spaces != 0 {
            return index * 8 + not_spaces.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8
}

/// How many bytes come before a quote, a backslash or a line end.
#[inline(always)]
fn plain_length(text: &[u8]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // Most strings end within a few words, before a call to `memchr3` would pay off.
    let (words, _) = text.as_chunks::<8>();
    for (index, word) in words.iter().take(8).enumerate() {
        let zero_where = |byte: u8| {
            let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
            differences.wrapping_sub(ONES) & !differences & (ONES << 7)
        };
        let stops = zero_where(b'"') | zero_where(b'\\') | zero_where(b'\n');
        if stops != 0 {
            return index * 8 + stops.trailing_zeros() as usize / 8;
        }
    }
    memchr3(b'"', b'\\', b'\n', text).unwrap_or(text.len())
}
