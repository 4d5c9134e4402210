//! The languages that have a grammar, and the programs that run them.

use bstr::ByteSlice;

use super::encoding::UTF8_MARK;
use super::name::file_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
}

impl Language {
    /// The language with this name, or the one that a program of this name runs. A version at the
    /// end, as in `python3.12`, does not matter.
    pub fn named(name: &[u8]) -> Option<Self> {
        match name.trim_end_with(|sign| sign.is_ascii_digit() || sign == '.') {
            b"python" | b"ipython" | b"pypy" | b"uv" => Some(Self::Python),
            b"javascript" | b"js" | b"node" | b"nodejs" | b"zx" => Some(Self::JavaScript),
            b"typescript" | b"deno" | b"bun" | b"tsx" | b"ts-node" => Some(Self::TypeScript),
            b"go" => Some(Self::Go),
            _ => None,
        }
    }

    /// The language of a script that starts with `#!`. Any word of that line may name it, as
    /// launchers such as `env` and `npx` come first.
    pub(super) fn of_shebang(head: &[u8]) -> Option<Self> {
        let rest = head.strip_prefix(UTF8_MARK).unwrap_or(head).strip_prefix(b"#!")?;
        let line = rest.split(|byte| matches!(byte, b'\n' | b'\r')).next()?;
        let words = line.fields().map(|word| word.strip_prefix(b"-S").unwrap_or(word));
        words.map(file_name).find_map(Self::named)
    }
}

#[cfg(test)]
mod tests {
    use super::Language;

    #[test]
    fn a_shebang_names_its_language_after_any_launcher() {
        for (head, expected) in [
            ("#!/usr/bin/python3.12 -u\n", Some(Language::Python)),
            ("\u{feff}#! /usr/bin/env -S uv run --script\r\n", Some(Language::Python)),
            ("#!/usr/bin/env -Snode --no-warnings", Some(Language::JavaScript)),
            ("#!/usr/bin/env -S A=1 npx tsx\n", Some(Language::TypeScript)),
            ("#!/opt/python/bin/bash\npython\n", None),
            ("# python\n", None),
        ] {
            assert_eq!(Language::of_shebang(head.as_bytes()), expected, "{head}");
        }
    }
}
