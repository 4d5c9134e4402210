//! Masks the actions of a template, such as a Helm chart, so that what is left parses as YAML.
//!
//! Each byte of an action is replaced by one other byte, so offsets stay true. An action that
//! stands for part of a scalar becomes filler, and any other becomes white space:
//!
//! ```text
//! {{- if .Values.on }}
//! name: {{ .Release.Name }}-web      name: ^^^^^^^^^^^^^^^^^^^-web
//! {{- end }}
//! ```

use std::borrow::Cow;

use bstr::{ByteSlice, ByteVec};

use crate::location::Span;

/// How actions start and end in Go's templates, Jinja and ERB.
const DELIMITERS: [(&str, &str); 4] = [("{{", "}}"), ("{%", "%}"), ("{#", "#}"), ("<%", "%>")];
/// The first words of the actions of Go that print nothing.
const KEYWORDS: [&str; 8] = ["if", "else", "end", "range", "with", "define", "break", "continue"];
/// YAML allows it anywhere in a scalar, and gives it no meaning.
pub(super) const FILLER: u8 = b'^';

pub(super) struct Masked {
    pub text: String,
    /// The actions that became filler, in order.
    pub filled: Vec<Span>,
    /// The actions that print whole lines: the column of those lines, and the action's offset.
    pub printing: Vec<(usize, usize)>,
}

struct Action {
    span: Span,
    /// The indentation of its line, if only other actions stand before it there.
    indentation: Option<usize>,
}

pub(super) fn starts_with_action(text: &str) -> bool {
    DELIMITERS.iter().any(|(opening, _)| text.starts_with(opening))
}

pub(super) fn has_action(text: &str) -> bool {
    memchr::memchr2(b'{', b'<', text.as_bytes()).is_some()
        && DELIMITERS.iter().any(|(opening, closing)| {
            text.split_once(opening).is_some_and(|(_, rest)| rest.contains(closing))
        })
}

pub(super) fn mask(written: &str) -> Masked {
    // Joining files with `cat` leaves byte order marks at the starts of lines.
    let mut text = written.replace("\n\u{feff}", "\n\n\n\n").into_bytes();
    // A lone carriage return ends a line too, and the later steps look only for line feeds.
    for at in memchr::memchr_iter(b'\r', written.as_bytes()) {
        if text.get(at + 1) != Some(&b'\n') {
            text[at] = b'\n';
        }
    }
    let (mut filled, mut printing) = (Vec::new(), Vec::new());
    // Going backwards, the rest of an action's line is already masked.
    for Action { span, indentation } in actions(&text).into_iter().rev() {
        let action = &written[span.clone()];
        let rest = &text[span.end..];
        let ends_line = rest.find_not_byteset(" \t").is_none_or(|at| b"\r\n".contains(&rest[at]));
        let starts_value = text[..span.start].last().is_some_and(|byte| b" [{,".contains(byte));
        let is_silent = is_silent(action);
        let masked = &mut text[span.clone()];
        // Helm's `indent` and `nindent` print whole lines.
        if ends_line && (indentation.is_some() || is_silent || action.contains("indent ")) {
            masked.fill(b'\n');
            let column = printed_indentation(action).or(indentation).filter(|_| !is_silent);
            printing.extend(column.map(|column| (column, span.start)));
        } else if let Some(indentation) = indentation.filter(|_| is_silent) {
            let line_ends = masked.len().saturating_sub(indentation);
            masked.fill(b' ');
            masked[..line_ends].fill(b'\n');
        } else if is_silent && starts_value && !action.contains("else") {
            masked.fill(b' ');
        } else {
            masked.fill(FILLER);
            filled.push(span);
        }
    }
    filled.reverse();
    Masked { text: text.into_string_lossy(), filled, printing }
}

/// The number after Helm's `indent` or `nindent`.
fn printed_indentation(action: &str) -> Option<usize> {
    let (_, rest) = action.rsplit_once("indent ")?;
    rest.split(|sign: char| !sign.is_ascii_digit()).next()?.parse().ok()
}

/// Puts the actions back into the content of the scalar at `span`.
pub(super) fn restore<'a>(
    content: Cow<'a, str>,
    span: &Span,
    filled: &[Span],
    written: &str,
) -> Cow<'a, str> {
    let from = filled.partition_point(|action| action.start < span.start);
    let to = filled.partition_point(|action| action.start < span.end);
    if from == to {
        return content;
    }
    let (mut restored, mut rest) = (String::new(), &*content);
    for action in &filled[from..to] {
        let filler = String::from(char::from(FILLER)).repeat(action.len());
        let Some((before, after)) = rest.split_once(&filler) else { break };
        restored.extend([before, &written[action.clone()]]);
        rest = after;
    }
    (restored + rest).into()
}

/// Whether the action prints nothing: a condition, a loop, a comment or an assignment.
fn is_silent(action: &str) -> bool {
    let Some(body) = action.strip_prefix("{{") else { return !action.starts_with("<%=") };
    let mut words = body.trim_matches(['-', '}']).split_ascii_whitespace();
    let first = words.next().unwrap_or_default();
    KEYWORDS.contains(&first) || first.starts_with("/*") || matches!(words.next(), Some(":=" | "="))
}

fn actions(text: &[u8]) -> Vec<Action> {
    let mut actions: Vec<Action> = Vec::new();
    let mut delimiters = DELIMITERS.to_vec();
    let mut at = 0;
    while let Some(distance) = memchr::memchr2(b'{', b'<', &text[at..]) {
        let start = at + distance;
        at = start + 1;
        let opens_here = |(opening, _): &(&str, &str)| text[start..].starts_with_str(opening);
        let Some(kind) = delimiters.iter().position(opens_here) else { continue };
        // A shell script in a string may ask for a length, as in `${#name}`.
        if text[..at + 1].ends_with(b"${#") {
            continue;
        }
        let Some(end) = action_end(text, start + 2, delimiters[kind].1) else {
            // Searching for the same end again would take quadratic time.
            delimiters.remove(kind);
            continue;
        };
        at = end;
        let previous = actions.last();
        let gap = &text[previous.map_or(0, |action| action.span.end)..start];
        let line = &gap[gap.rfind_byte(b'\n').map_or(0, |newline| newline + 1)..];
        // In a comment, braces that close on a later line must not hide the lines between.
        if line.contains(&b'#') && text[start..end].contains(&b'\n') {
            continue;
        }
        let indentation = match previous {
            _ if !line.trim_ascii().is_empty() => None,
            Some(action) if line.len() == gap.len() => action.indentation,
            _ => Some(line.len()),
        };
        actions.push(Action { span: start..end, indentation });
    }
    actions
}

/// The offset after `closing`. A string in the action may hold those signs too, as `{{ "}}" }}` does.
fn action_end(text: &[u8], mut at: usize, closing: &str) -> Option<usize> {
    let is_comment = closing == "#}"
        || text[at..].trim_start_with(|sign| "- ".contains(sign)).starts_with(b"/*");
    if is_comment {
        let length = text[at..].find(if closing == "#}" { "#}" } else { "*/" })?;
        return Some(at + length + text[at + length..].find(closing)? + closing.len());
    }
    loop {
        let rest = &text[at..];
        at += match rest {
            _ if rest.starts_with_str(closing) => return Some(at + closing.len()),
            [b'"', string @ ..] if let Some(length) = length_on_line(string) => length + 2,
            [b'`', string @ ..] if let Some(length) = string.find_byte(b'`') => length + 2,
            [b'\\', b'"', ..] => 2,
            [] => return None,
            _ => 1,
        };
    }
}

/// The length of the content of a string that ends on its line.
fn length_on_line(string: &[u8]) -> Option<usize> {
    let is_end = |at: &usize| !string[..*at].ends_with(b"\\");
    memchr::memchr2_iter(b'"', b'\n', string).find(is_end).filter(|at| string[*at] == b'"')
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn actions_become_filler_or_white_space() {
        for (written, expected) in [
            ("{{- if .a }}\nb: {{ .é }}-c\n  {{ d }} {{ e }}\n", "b: ^^^^^^^^^-c"),
            ("a:\n  {{ if b }}c: 1{{ end }}\n", "a:|  c: 1"),
            ("a: {{- toYaml . | nindent 2 }}\n  b: 1", "a: |  b: 1"),
            ("a: {{if b}}c{{else}}d{{end}}", "a:         c^^^^^^^^d"),
            ("{{/* a:\nb */}}\nc: {{ \"}}\" }}", "c: ^^^^^^^^^^"),
            ("{% if a %}\nb: <%= c %>\n{# d #}", "b: ^^^^^^^^"),
            ("# {{\na: {b: {c: 1}}", "# {{|a: {b: {c: 1}}"),
        ] {
            let masked = mask(written).text;
            assert_eq!(masked.len(), written.len());
            let lines = masked.lines().filter(|line| !line.trim().is_empty());
            assert_eq!(Vec::from_iter(lines).join("|"), expected);
        }
    }
}
