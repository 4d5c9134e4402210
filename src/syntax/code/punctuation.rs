//! Tells from the punctuation around a name whether it may be a written key.
//!
//! This is for code with no reliable tree. It errs towards "it may be".

use bstr::ByteSlice;

pub(super) fn is_quote(byte: u8) -> bool {
    b"\"'`".contains(&byte)
}

/// `before` and `after` are the text on the two sides of the name, with any quotes that it has.
pub(super) fn may_be_written(before: &[u8], after: &[u8]) -> bool {
    let is_quoted = before.last().copied().is_some_and(is_quote);
    let before = before.trim_end_with(|sign| "\"'`\\".contains(sign));
    let next = after_closers(after);
    if is_quoted {
        let is_tag = before.ends_with(b"json:");
        let is_argument = before.trim_ascii_end().ends_with(b"setdefault(");
        is_tag
            || is_argument
            || starts_with_any(next, &[":", "as ", "satisfies "])
            || ends_target(next)
    } else if before.trim_ascii_end().ends_with(b".") && !before.ends_with(b"...") {
        ends_target(next)
    } else if starts_with_assignment(next) {
        before.contains_str("dict(") || before.contains_str("update(")
    } else {
        starts_with_any(next, &[":", ",", "}", "("]) && may_start_entry(before)
    }
}

fn starts_with_any(text: &[u8], starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with_str(start))
}

/// Whether what comes next may assign to the expression before it.
fn ends_target(next: &[u8]) -> bool {
    let is_assigned_later = || next.lines().next().is_some_and(|line| line.contains(&b'='));
    starts_with_assignment(next)
        || starts_with_any(next, &["++", "--", "of "])
        || starts_with_any(next, &[",", "}", "as ", "satisfies "]) && is_assigned_later()
}

/// Whether an entry of an object literal may start after this text.
fn may_start_entry(before: &[u8]) -> bool {
    let on_line = before.trim_end_with(|sign| sign == ' ' || sign == '\t');
    let openers = ["{", ",", "\n", "*/", "*", "get", "set", "async"];
    openers.iter().any(|opener| on_line.ends_with_str(opener)) && !is_in_round_brackets(before)
}

/// Whether the innermost open bracket is surely a round one, as around a parameter. A string or a
/// comment could hold any bracket, so the search gives up at one.
fn is_in_round_brackets(before: &[u8]) -> bool {
    let mut depth = 0;
    for line in before.lines().rev() {
        if line.find_byteset("\"'`/*").is_some() {
            return false;
        }
        for byte in line.iter().rev() {
            match byte {
                b')' | b']' | b'}' => depth += 1,
                b'(' | b'[' | b'{' if depth == 0 => return *byte == b'(',
                b'(' | b'[' | b'{' => depth -= 1,
                _ => {}
            }
        }
    }
    false
}

/// Skips closing quotes and brackets, white space and comments.
fn after_closers(mut text: &[u8]) -> &[u8] {
    loop {
        let end_mark = match text {
            [b'/', b'*', ..] => "*/",
            [b'/', b'/', b' ', ..] | [b'#', ..] => "\n",
            [b'!', b'=', ..] => return text,
            [byte, rest @ ..] if byte.is_ascii_whitespace() || b"\"'`)]!".contains(byte) => {
                text = rest;
                continue;
            }
            _ => return text,
        };
        text = text.split_once_str(end_mark).unwrap_or_default().1;
    }
}

/// `=`, or an operator such as `+=` or `??=`, but no comparison and no arrow.
fn starts_with_assignment(text: &[u8]) -> bool {
    let operator = text.iter().take_while(|byte| b"+-*/%&|^?<>@".contains(byte)).count();
    let is_comparison = matches!(text[..operator], [b'<' | b'>']);
    match text[operator..] {
        [b'=', b'=' | b'>', ..] => false,
        [b'=', ..] => !is_comparison,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::may_be_written;

    #[test]
    fn punctuation_tells_a_possible_write_from_a_read() {
        let writes = [
            "{ @: 1 }",
            "{ a, @ }",
            "f({ a: '(', @: 1 })",
            "{ // a (\n  @: 1 }",
            "d.update(a=1, @=2)",
            "(d.@ as P) = 1",
            "{ get @() {} }",
            "d['@'] = 1",
            "d['@' /* c */ as K] ??= 1",
            "(d.@!) >>= 1",
            "d.@, e = 1, 2",
            "d.setdefault('@')",
            "`json:\"@,omitempty\"`",
        ];
        let reads = [
            "x = d.@;",
            "(a: A[], @: B)",
            "f(\n  @,\n)",
            "{ readonly @: A }",
            "a ? d.@ : b",
            "let @ = 1",
            "f(d['@'], 1)",
            "d.get('@')\nx = 1",
            "d.@ === 1",
            "d.@ != 1",
            "d.@ <= 1",
        ];
        for (cases, expected) in [(&writes[..], true), (&reads, false)] {
            for case in cases {
                let (before, after) = case.split_once('@').unwrap();
                assert_eq!(may_be_written(before.as_bytes(), after.as_bytes()), expected, "{case}");
            }
        }
    }
}
