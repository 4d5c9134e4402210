//! Finds where a log divides into records.
//!
//! A record is a line, together with the lines that continue it. A line continues the one before
//! if that ends with one of `{[,:`, or if it starts with one of `}],:`. Inside a JSON value, one of
//! the two is always true, so no value is ever divided. The test needs no parse, and gives the
//! same records wherever reading starts.

use memchr::{memchr, memrchr};

use crate::location::Span;

/// White space, the record separator of RFC 7464, and the NULs that a crash leaves.
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t' | 0x1e | 0)
}

/// The run of blanks around a line end, and whether one record ends there and the next starts.
struct Gap {
    span: Span,
    divides: bool,
}

impl Gap {
    fn around(text: &[u8], newline: usize) -> Self {
        let before = text[..newline].iter().rposition(|byte| !is_blank(*byte));
        let after = text[newline..].iter().position(|byte| !is_blank(*byte)).map(|at| newline + at);
        let expects_more = before.is_some_and(|at| b"{[,:".contains(&text[at]));
        let starts_anew = after.is_some_and(|at| !b"}],:".contains(&text[at]));
        let span = before.map_or(0, |at| at + 1)..after.unwrap_or(text.len());
        Self { span, divides: starts_anew && !expects_more }
    }

    /// The start of the line that has the first token after the gap.
    fn next_record(&self, text: &[u8]) -> usize {
        memrchr(b'\n', &text[..self.span.end]).map_or(0, |newline| newline + 1)
    }
}

/// The start of the record that holds the offset.
pub fn start_at_or_before(text: &[u8], offset: usize) -> usize {
    let mut end = offset;
    while let Some(newline) = memrchr(b'\n', &text[..end]) {
        let gap = Gap::around(text, newline);
        if gap.divides && gap.next_record(text) <= offset {
            return gap.next_record(text);
        }
        end = gap.span.start;
    }
    0
}

/// The record that holds the offset, with the blank lines after it.
pub fn around(text: &[u8], offset: usize) -> Span {
    let start = start_at_or_before(text, offset);
    let mut from = offset;
    while let Some(distance) = memchr(b'\n', &text[from..]) {
        let gap = Gap::around(text, from + distance);
        if gap.divides {
            return start..gap.next_record(text);
        }
        from = gap.span.end;
    }
    start..text.len()
}

/// The length of the whole records that both texts start with. Each must end with a whole record.
pub fn common_prefix(one: &[u8], other: &[u8]) -> usize {
    let common = crate::bytes::common_prefix(one, other);
    let is_boundary =
        |text: &[u8]| common == text.len() || start_at_or_before(text, common) == common;
    if is_boundary(one) && is_boundary(other) {
        return common;
    }
    start_at_or_before(&one[..common], common)
}

#[cfg(test)]
mod tests {
    use super::{around, common_prefix};

    #[test]
    fn every_offset_gives_the_same_records() {
        for records in [
            &["{}\n", "[1]\n", "text"][..],
            &["{\n \"a\": [\n  {},\n  {}\n ]\n}\n", "{}\n"],
            &["{\"a\"\n:\n1\n,\"b\": 2}\r\n\r\n", "  {}"],
            &["{\"torn\n", "\x1e{}\n", "\0\0{}\n\0\0"],
            &["\n\n", "{}\n"],
        ] {
            let text = records.concat();
            let mut start = 0;
            for record in records {
                let span = start..start + record.len();
                span.clone().for_each(|at| {
                    assert_eq!(around(text.as_bytes(), at), span, "{text:?} at {at}")
                });
                start = span.end;
            }
        }
    }

    #[test]
    fn a_common_prefix_holds_only_whole_records() {
        for (one, other, expected) in [
            ("{}\n", "{}\n[]\n", "{}\n"),
            ("{}\n[1]\n", "{}\n[2]\n", "{}\n"),
            ("{}\n[1", "{}\n[1]\n", "{}\n"),
            ("[\n1,\n", "[\n1,\n2]\n", ""),
            ("[1\n", "[1\n]\n", ""),
        ] {
            assert_eq!(
                common_prefix(one.as_bytes(), other.as_bytes()),
                expected.len(),
                "{other:?}"
            );
        }
    }
}
