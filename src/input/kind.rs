//! A file's kind, which its name decides once for every later step.

use std::fmt;

use bstr::ByteSlice;

/// How a file divides into parts that stand alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Framing {
    /// The file is read as one text.
    Whole,
    /// Text that is read a piece at a time, where a finding belongs to its paragraph.
    Paragraphs,
    /// A log: records follow each other, and the file may grow without bound.
    Records,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Syntax {
    Json,
    Toml,
    Yaml,
    Markdown,
    Text,
    Code(Language),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Compression {
    Gzip,
    Zstandard,
    Xz,
    Bzip2,
}

/// What a kind of file is for, where that changes how its syntax is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    /// The syntax says all that there is to know.
    General,
    /// Text that a program printed.
    Output,
    /// Text that people write, in a markup language that has no parser here.
    Documentation,
    /// The name says nothing about the file.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileKind {
    pub compression: Option<Compression>,
    pub framing: Framing,
    pub syntax: Syntax,
    purpose: Purpose,
}

const COMPRESSIONS: &[(&str, Compression)] = &[
    (".gz", Compression::Gzip),
    (".zst", Compression::Zstandard),
    (".xz", Compression::Xz),
    (".bz2", Compression::Bzip2),
];

const EXTENSIONS: &[(&[&str], FileKind)] = &[
    (&[".json", ".jsonc", ".geojson", ".har", ".ipynb"], FileKind::whole(Syntax::Json)),
    (&[".jsonl", ".ndjson"], FileKind::whole(Syntax::Json).in_records()),
    (&[".toml"], FileKind::whole(Syntax::Toml)),
    (&[".yaml", ".yml"], FileKind::whole(Syntax::Yaml)),
    (&[".log"], FileKind::text(Purpose::Output).in_records()),
    (&[".txt", ".out", ".golden", ".snap", ".json5"], FileKind::text(Purpose::Output)),
    (&[".md", ".markdown", ".mdx"], FileKind::whole(Syntax::Markdown)),
    (&[".rst", ".adoc"], FileKind::text(Purpose::Documentation)),
];

/// Code that is compressed or has a backup's suffix does not run, so it has no kind.
const LANGUAGES: &[(&[&str], Language)] = &[
    (&[".py"], Language::Python),
    (&[".js", ".mjs", ".cjs", ".jsx"], Language::JavaScript),
    (&[".ts", ".mts", ".cts"], Language::TypeScript),
    (&[".tsx"], Language::Tsx),
    (&[".go"], Language::Go),
];

impl FileKind {
    const fn whole(syntax: Syntax) -> Self {
        Self { compression: None, framing: Framing::Whole, syntax, purpose: Purpose::General }
    }

    const fn text(purpose: Purpose) -> Self {
        Self { compression: None, framing: Framing::Paragraphs, syntax: Syntax::Text, purpose }
    }

    const fn in_records(self) -> Self {
        Self { framing: Framing::Records, ..self }
    }

    /// The kind that the name gives, in any letter case: first its compression, then its
    /// rotation, then its extension.
    pub fn known(path: &[u8]) -> Option<Self> {
        let (_, last) = split_suffix(file_name(path))?;
        if let Some(&(_, language)) = LANGUAGES.iter().find(|(names, _)| is_any_of(last, names)) {
            return Some(Self::whole(Syntax::Code(language)));
        }
        let (mut name, compression) = without_compression(file_name(path));
        loop {
            let (stem, suffix) = split_suffix(name)?;
            let known = EXTENSIONS.iter().find(|(names, ..)| is_any_of(suffix, names));
            if let Some(&(_, kind)) = known {
                return Some(Self { compression, ..kind });
            }
            name = is_rotation(suffix).then_some(stem)?;
        }
    }

    /// The kind of a file that is to be checked whatever its name.
    pub fn of(path: &[u8]) -> Self {
        Self::known(path).unwrap_or_else(|| Self {
            compression: without_compression(path).1,
            ..Self::text(Purpose::Unknown)
        })
    }

    pub fn is_code(self) -> bool {
        matches!(self.syntax, Syntax::Code(_))
    }

    pub fn is_log(self) -> bool {
        self.framing == Framing::Records
    }

    /// Whether it is text that a program printed, where a name without quotes can be a key.
    pub fn takes_bare_keys(self) -> bool {
        self.purpose == Purpose::Output
    }

    /// Whether it is reStructuredText or AsciiDoc, which are read as text.
    pub fn is_documentation(self) -> bool {
        self.purpose == Purpose::Documentation
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.syntax {
            Syntax::Json if self.is_log() => "JSON Lines",
            Syntax::Json => "JSON",
            Syntax::Toml => "TOML",
            Syntax::Yaml => "YAML",
            Syntax::Markdown => "Markdown",
            Syntax::Text if self.is_log() => "a log",
            Syntax::Text if self.is_documentation() => "documentation",
            Syntax::Text if self.takes_bare_keys() => "text",
            Syntax::Text => "text of no known kind",
            Syntax::Code(language) => return write!(f, "{language:?}"),
        };
        write!(f, "{name}{}", if self.compression.is_some() { ", compressed" } else { "" })
    }
}

/// For source code. Tests write old output on purpose.
pub fn is_test(path: &[u8]) -> bool {
    let mut parts = path.rsplit(|byte| *byte == b'/');
    let name = parts.next().unwrap_or_default();
    parts.any(|folder| matches!(folder, b"test" | b"tests" | b"testdata" | b"__tests__"))
        || name.starts_with(b"test_") && name.ends_with(b".py")
        || name == b"conftest.py"
        || ["_test.go", "_test.py"].iter().any(|ending| name.ends_with_str(ending))
        || name.split(|byte| *byte == b'.').skip(1).any(|part| matches!(part, b"test" | b"spec"))
}

/// Whether the file can hold settings. A backup such as `rules.toml.bak` cannot.
pub fn is_plain_toml(path: &[u8]) -> bool {
    split_suffix(path).is_some_and(|(_, suffix)| is_any_of(suffix, &[".toml"]))
}

fn without_compression(name: &[u8]) -> (&[u8], Option<Compression>) {
    let Some((stem, suffix)) = split_suffix(name) else { return (name, None) };
    let known = COMPRESSIONS.iter().find(|(own, _)| suffix.eq_ignore_ascii_case(own.as_bytes()));
    known.map_or((name, None), |(_, compression)| (stem, Some(*compression)))
}

/// The suffix starts with the last `.` or `-`.
fn split_suffix(name: &[u8]) -> Option<(&[u8], &[u8])> {
    Some(name.split_at(name.iter().rposition(|byte| matches!(byte, b'.' | b'-'))?))
}

/// A number, one part of a date or a time, or the mark of a backup.
fn is_rotation(suffix: &[u8]) -> bool {
    let is_in_date = |byte: &u8| byte.is_ascii_digit() || b"_:+TtZz".contains(byte);
    matches!(suffix, [_, b'0'..=b'9', rest @ ..] if rest.iter().all(is_in_date))
        || is_any_of(suffix, &[".old", ".bak"])
}

fn is_any_of(suffix: &[u8], names: &[&str]) -> bool {
    names.iter().any(|name| suffix.eq_ignore_ascii_case(name.as_bytes()))
}

/// The last part of a path.
pub fn file_name(path: &[u8]) -> &[u8] {
    &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..]
}

#[cfg(test)]
mod tests {
    use super::FileKind;

    #[test]
    fn rotation_and_letter_case_do_not_change_a_kind() {
        for (name, plain) in [
            ("Ledger.JSONL.3.GZ", "a.jsonl.gz"),
            ("a.jsonl-20261231", "a.jsonl"),
            ("a.jsonl.2026-12-31T10:00:00Z.zst", "a.jsonl.zst"),
            ("a.toml.json.old.1", "a.json"),
            ("a.2026-12-31.json", "a.json"),
        ] {
            assert!(FileKind::known(name.as_bytes()).is_some(), "{name}");
            assert_eq!(FileKind::known(name.as_bytes()), FileKind::known(plain.as_bytes()));
        }
    }

    #[test]
    fn other_suffixes_hide_the_extension() {
        for name in
            ["a.tar.gz", "a.json.j2", "a.json-schema", "to-json", "a.json/1", "a.so.1", "a.py.bak"]
        {
            assert_eq!(FileKind::known(name.as_bytes()), None, "{name}");
        }
    }
}
