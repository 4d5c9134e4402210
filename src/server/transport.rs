//! Reads the editor's messages from standard input.
//!
//! lsp-server's own reader ends the session at the first message that it cannot parse. An editor
//! sends such a message whenever its text holds half of a UTF-16 surrogate pair, as that has no
//! place in a Rust string. Here each half becomes U+FFFD, which is also one UTF-16 unit long, so
//! all positions stay right.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver};

use lsp_server::Message;

const REPLACEMENT: &str = "\u{fffd}";
/// A longer header is not from an editor.
const LONGEST_HEADER: u64 = 4096;

/// One message, or why its body is none. After a bad body the next message can still be read.
pub type Parsed = serde_json::Result<Message>;

/// Reads on a thread of its own, so that the server can see whether more messages are waiting.
/// The channel closes at the end of the input, or after an error.
pub fn listen() -> io::Result<Receiver<io::Result<Parsed>>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = read_body(&mut input).transpose() {
            let is_broken = body.is_err();
            if sender.send(body.map(|body| parse(&body))).is_err() || is_broken {
                break;
            }
        }
    })?;
    Ok(receiver)
}

/// Returns `None` at the end of the input.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut header = String::new();
        if input.take(LONGEST_HEADER).read_line(&mut header)? == 0 {
            return Ok(None);
        }
        match header.trim_end().split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse::<u64>().ok();
            }
            Some(_) => {}
            None => break,
        }
    }
    let length = length.ok_or_else(|| io::Error::other("a message has no `Content-Length`"))?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok((body.len() as u64 == length).then_some(body))
}

fn parse(body: &[u8]) -> Parsed {
    serde_json::from_slice(body).or_else(|_| serde_json::from_str(&without_lone_surrogates(body)))
}

/// Replaces each half of a surrogate pair that stands alone, as an escape or as raw bytes.
fn without_lone_surrogates(mut json: &[u8]) -> String {
    let mut repaired = Vec::with_capacity(json.len());
    while !json.is_empty() {
        let next_unit = json.get(6..).and_then(escaped_unit);
        let (length, is_lone_half) = match (json, escaped_unit(json), next_unit) {
            (_, Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (_, Some(0xd800..0xe000), _) => (6, true),
            ([0xed, 0xa0..0xc0, 0x80..0xc0, ..], ..) => (3, true),
            // The second backslash of a pair starts no escape.
            ([b'\\', b'\\', ..], ..) => (2, false),
            _ => (1, false),
        };
        let (piece, rest) = json.split_at(length);
        repaired.extend_from_slice(if is_lone_half { REPLACEMENT.as_bytes() } else { piece });
        json = rest;
    }
    String::from_utf8_lossy(&repaired).into_owned()
}

/// The UTF-16 unit of the `\uXXXX` escape that the text starts with.
fn escaped_unit(json: &[u8]) -> Option<u16> {
    let digits = json.strip_prefix(br"\u")?.get(..4)?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::{read_body, without_lone_surrogates};

    #[test]
    fn only_a_half_that_stands_alone_is_replaced() {
        for (json, repaired) in [
            (&br"a\ud83d\ude00\u00e9"[..], r"a\ud83d\ude00\u00e9"),
            (br"\ude00\uD83D", "\u{fffd}\u{fffd}"),
            (br"\ud83d\ud83d\ude00", "\u{fffd}\\ud83d\\ude00"),
            (br"\\ud83d\ude00", "\\\\ud83d\u{fffd}"),
            (b"a\xed\xa0\xbdb", "a\u{fffd}b"),
            (br"\ud8", r"\ud8"),
        ] {
            assert_eq!(without_lone_surrogates(json), repaired);
        }
    }

    #[test]
    fn a_body_is_as_long_as_its_header_says() {
        let read = |input: &str| read_body(&mut input.as_bytes()).map_err(drop);
        assert_eq!(read("content-length: 2\r\nOther: x\r\n\r\n{}rest"), Ok(Some(b"{}".to_vec())));
        assert_eq!(read("Content-Length: 99999999999999\r\n\r\n{}"), Ok(None));
        assert_eq!(read("hello\n"), Err(()));
    }
}
