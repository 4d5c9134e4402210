//! A file's kind, which its name decides once for every later step.

/// How a file divides into parts that stand alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Framing {
    /// The file is read as one text.
    Whole,
    /// A log: records follow each other, and the file may grow without bound.
    Records,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Syntax {
    Json,
    Toml,
    Markdown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileKind {
    pub framing: Framing,
    pub syntax: Syntax,
}

const EXTENSIONS: &[(&str, Framing, Syntax)] = &[
    ("json", Framing::Whole, Syntax::Json),
    ("jsonc", Framing::Whole, Syntax::Json),
    ("jsonl", Framing::Records, Syntax::Json),
    ("ndjson", Framing::Records, Syntax::Json),
    ("toml", Framing::Whole, Syntax::Toml),
    ("md", Framing::Whole, Syntax::Markdown),
];

impl FileKind {
    /// The kind that the name gives, in any letter case.
    pub fn known(path: &[u8]) -> Option<Self> {
        let extension = &path[path.iter().rposition(|byte| *byte == b'.')? + 1..];
        let is_named = |(name, ..): &&(&str, _, _)| extension.eq_ignore_ascii_case(name.as_bytes());
        EXTENSIONS.iter().find(is_named).map(|&(_, framing, syntax)| Self { framing, syntax })
    }

    /// The kind of a file that is to be checked whatever its name.
    pub fn of(path: &[u8]) -> Self {
        Self::known(path).unwrap_or(Self { framing: Framing::Records, syntax: Syntax::Json })
    }

    pub fn is_log(self) -> bool {
        self.framing == Framing::Records
    }

    /// Whether the file can hold settings.
    pub fn is_plain_toml(self) -> bool {
        self.syntax == Syntax::Toml
    }
}

/// The last part of a path.
pub fn file_name(path: &[u8]) -> &[u8] {
    &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..]
}
