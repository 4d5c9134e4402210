//! Recognises the few plain forms of a shell script that certainly run a command and heed it.
//!
//! Nobody can tell that of a script in general. So a line that is not known here counts as one
//! that could do anything, and the script is not vouched for.

/// The options of `set` that only make the shell stricter or louder.
const HARMLESS_OPTIONS: [&str; 5] = ["errexit", "nounset", "pipefail", "verbose", "xtrace"];
/// The starts of the names of the variables that steer what a hook checks.
const STEERING_VARIABLES: [&str; 3] = ["GIT_", "PRE_COMMIT", "DRIFTGATE"];

/// The lines of a script from the first one that matters.
pub(super) struct Script<'a> {
    lines: Vec<&'a str>,
    /// `set -e` holds, so the script ends when a command fails.
    ends_on_failure: bool,
}

impl<'a> Script<'a> {
    /// Passes over the first lines that cannot end the script, change its flow or read its input.
    pub fn new(text: &'a str) -> Self {
        let interpreter = text.strip_prefix("#!").and_then(|rest| rest.lines().next());
        let mut ends_on_failure =
            interpreter.is_some_and(|line| line.split_whitespace().any(sets_errexit));
        // A carriage return stays in its line, as the shell takes it for a part of the last word.
        let mut lines = text
            .split('\n')
            .map(|line| line.trim_matches([' ', '\t']))
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .peekable();
        while let Some(line) = lines.next_if(|line| is_harmless(line)) {
            if let Some(["set", options @ ..]) = words(line).as_deref() {
                ends_on_failure |= options.iter().copied().any(sets_errexit);
            }
        }
        Self { lines: lines.collect(), ends_on_failure }
    }

    pub fn starts_with_line(&self, line: &str) -> bool {
        self.lines.first() == Some(&line)
    }

    /// Whether the script starts by running `command`, and fails if that does.
    pub fn starts_by_heeding(&self, command: &str) -> bool {
        let Some((first, later)) = self.lines.split_first() else { return false };
        let (Some(call), Some(command)) = (words(first), words(command)) else { return false };
        let (is_exec, call) = match &call[..] {
            ["exec", call @ ..] => (true, call),
            call => (false, call),
        };
        match call.strip_prefix(&command[..]) {
            Some([]) => is_exec || self.ends_on_failure || later.is_empty(),
            Some(["||", "exit"] | ["||", "exit", "1" | "$?"]) => true,
            _ => false,
        }
    }

    /// Whether a command after the first could have a use for standard input.
    pub fn may_read_input_later(&self) -> bool {
        let is_exit = |line| matches!(words(line).as_deref(), Some(["exit"] | ["exit", _]));
        !self.lines.iter().skip(1).all(|line| is_harmless(line) || is_exit(line))
    }
}

fn is_harmless(line: &str) -> bool {
    match words(line).as_deref() {
        Some(["echo", text @ ..]) => !text.contains(&"||"),
        Some(["set", first, rest @ ..]) => {
            is_harmless_flag(first)
                && rest.iter().all(|word| is_harmless_flag(word) || HARMLESS_OPTIONS.contains(word))
                && are_all_options(first, rest)
        }
        Some([assignment] | ["export", assignment]) => is_harmless_assignment(assignment),
        _ => false,
    }
}

/// Another flag, such as `-n`, may stop the shell from running anything.
fn is_harmless_flag(word: &str) -> bool {
    let letters = word.strip_prefix('-').filter(|letters| !letters.is_empty());
    letters.is_some_and(|letters| letters.chars().all(|letter| "euvxo".contains(letter)))
}

/// An option's name must follow `-o`. Any other word would replace the script's arguments.
fn are_all_options(first: &str, rest: &[&str]) -> bool {
    let previous = std::iter::once(&first).chain(rest);
    rest.iter().zip(previous).all(|(word, previous)| {
        word.starts_with('-') || previous.starts_with('-') && previous.ends_with('o')
    })
}

fn sets_errexit(word: &str) -> bool {
    word == "errexit" || is_harmless_flag(word) && word.contains('e')
}

fn is_harmless_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, value)| {
        let keeps_path = name != "PATH" || value.contains("$PATH") || value.contains("${PATH}");
        is_name(name) && keeps_path && !STEERING_VARIABLES.iter().any(|it| name.starts_with(it))
    })
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_in_name)
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The words of a line as they are written, less its comment. Gives nothing unless each word is
/// `||`, or only text, closed quotes and variables.
fn words(line: &str) -> Option<Vec<&str>> {
    let (mut words, mut rest) = (Vec::new(), line);
    while !rest.is_empty() && !rest.starts_with('#') {
        let after = rest.strip_prefix("||").or_else(|| after_word(rest))?;
        words.push(&rest[..rest.len() - after.len()]);
        rest = after.trim_start_matches([' ', '\t']);
    }
    Some(words)
}

/// What follows the plain word that `text` starts with.
fn after_word(mut text: &str) -> Option<&str> {
    let mut is_in_double_quotes = false;
    while let Some(character) = text.chars().next() {
        let rest = &text[character.len_utf8()..];
        text = match character {
            '"' => {
                is_in_double_quotes = !is_in_double_quotes;
                rest
            }
            '$' => after_variable_start(rest)?,
            '`' => return None,
            // This passes over the character that the backslash escapes.
            '\\' => rest.strip_prefix(|_| true)?,
            _ if is_in_double_quotes => rest,
            ' ' | '\t' => break,
            '\'' => rest.split_once('\'')?.1,
            ';' | '&' | '|' | '<' | '>' | '(' | ')' | '{' | '}' | '\r' => return None,
            _ => rest,
        };
    }
    (!is_in_double_quotes).then_some(text)
}

/// `text` follows a `$`. Only a variable may stand there, as other forms can run commands.
fn after_variable_start(text: &str) -> Option<&str> {
    match text.strip_prefix('{') {
        Some(braced) => braced.split_once('}').filter(|(name, _)| is_name(name)).map(|it| it.1),
        None => text.strip_prefix(|first| is_in_name(first) || first == '@' || first == '?'),
    }
}

#[cfg(test)]
mod tests {
    use super::Script;

    fn heeds(text: &str) -> bool {
        Script::new(text).starts_by_heeding("lint \"$@\"")
    }

    #[test]
    fn a_call_counts_only_if_its_failure_ends_the_script() {
        for (text, counts) in [
            ("CALL\n# The end.\n", true),
            ("exec CALL\nmake", true),
            ("  CALL || exit # Stop here.\nmake", true),
            ("CALL || exit 1\nmake", true),
            ("CALL || exit $?\nmake", true),
            ("set -euo pipefail\nCALL\nmake", true),
            ("set -o errexit\nCALL\nmake", true),
            ("#!/bin/sh -e\nCALL\nmake", true),
            ("set -o verbose\nCALL\nmake", false),
            ("CALL\necho checked", false),
            ("CALL || exit 0", false),
            ("set -e\nCALL || true", false),
            ("CALL &", false),
            ("CALL | cat", false),
            ("CALL --help", false),
            ("CALL || exit\r\necho checked\r\n", false),
            ("# CALL", false),
            ("echo CALL", false),
        ] {
            assert_eq!(heeds(&text.replace("CALL", "lint \"$@\"")), counts, "{text}");
        }
    }

    #[test]
    fn only_harmless_lines_may_come_first() {
        for (line, is_harmless) in [
            ("echo Checking… \"it's ${USER}; (wait)\" '$(x)' # Don't worry.", true),
            ("PATH=\"$PATH\":'/it'\\''s'", true),
            ("export LANG=C", true),
            ("exit 0", false),
            ("echo a; exit 0", false),
            ("echo a#; exit 0", false),
            ("echo a ||", false),
            ("echo \\", false),
            ("echo \"open", false),
            ("echo ${open:-", false),
            ("echo <<END", false),
            ("refs=\"$(cat)\"", false),
            ("refs=`cat`", false),
            ("A=1 exit", false),
            ("./a=b", false),
            ("PATH=/nowhere", false),
            ("export GIT_INDEX_FILE=other", false),
            ("set -n", false),
            ("set -o noexec", false),
            ("set -e pipefail", false),
            ("set -- other", false),
        ] {
            assert_eq!(heeds(&format!("{line}\nlint \"$@\"")), is_harmless, "{line}");
        }
    }
}
