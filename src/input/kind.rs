//! A file's kind, which chooses its parser. The name gives it, or else a shebang.

use std::fmt;

use super::language::Language;
use super::name::{Compression, Name};

/// How a file divides into parts that stand alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Framing {
    /// The file is read as one text.
    Whole,
    /// Text that is read a piece at a time, and in which a record is a paragraph.
    Paragraphs,
    /// The documents of YAML, or the blocks of Markdown, which are read a few at a time.
    Sections,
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
    Code(Program),
}

/// Where a file has its source code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    /// The whole file is code.
    Plain(Language),
    /// The code is in the script blocks of a Vue or Svelte component.
    Component,
    /// The code is in the cells of a Jupyter notebook.
    Notebook,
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
    /// JSON that also holds source code.
    Notebook,
    /// The name says nothing about the file.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileKind {
    /// What the name announces, whatever the content turns out to be.
    pub compression: Option<Compression>,
    pub framing: Framing,
    pub syntax: Syntax,
    purpose: Purpose,
}

impl FileKind {
    /// Text of no known kind.
    pub(super) const UNKNOWN: Self = Self::text(Purpose::Unknown);

    const fn whole(syntax: Syntax) -> Self {
        Self { compression: None, framing: Framing::Whole, syntax, purpose: Purpose::General }
    }

    const fn text(purpose: Purpose) -> Self {
        Self { compression: None, framing: Framing::Paragraphs, syntax: Syntax::Text, purpose }
    }

    const fn in_sections(self) -> Self {
        Self { framing: Framing::Sections, ..self }
    }

    const fn in_records(self) -> Self {
        Self { framing: Framing::Records, ..self }
    }

    pub fn of(path: &[u8]) -> Self {
        let name = Name::of(path);
        // Code that is compressed or has a backup's suffix does not run, so it is only text.
        let code = |program| if name.is_plain() { Self::code(program) } else { Self::UNKNOWN };
        let kind = match &*name.extension {
            b"ipynb" if name.is_plain() => {
                Self { purpose: Purpose::Notebook, ..Self::whole(Syntax::Json) }
            }
            b"json" | b"jsonc" | b"geojson" | b"har" | b"ipynb" => Self::whole(Syntax::Json),
            b"jsonl" | b"ndjson" => Self::whole(Syntax::Json).in_records(),
            b"toml" => Self::whole(Syntax::Toml),
            b"yaml" | b"yml" => Self::whole(Syntax::Yaml).in_sections(),
            b"log" => Self::text(Purpose::Output).in_records(),
            b"txt" | b"out" | b"golden" | b"snap" | b"json5" => Self::text(Purpose::Output),
            b"md" | b"markdown" | b"mdx" => Self::whole(Syntax::Markdown).in_sections(),
            b"rst" | b"adoc" => Self::text(Purpose::Documentation),
            b"py" | b"pyi" | b"pyw" => code(Program::Plain(Language::Python)),
            b"js" | b"mjs" | b"cjs" | b"jsx" => code(Program::Plain(Language::JavaScript)),
            b"ts" | b"mts" | b"cts" => code(Program::Plain(Language::TypeScript)),
            b"tsx" => code(Program::Plain(Language::Tsx)),
            b"go" => code(Program::Plain(Language::Go)),
            b"vue" | b"svelte" => code(Program::Component),
            _ => Self::UNKNOWN,
        };
        Self { compression: name.compression, ..kind }
    }

    /// The kind that the name gives, if it gives one.
    pub fn known(path: &[u8]) -> Option<Self> {
        Some(Self::of(path)).filter(|kind| kind.is_known())
    }

    pub fn code(program: Program) -> Self {
        Self::whole(Syntax::Code(program))
    }

    /// The kind once the first bytes are seen. A shebang makes a file of no known kind a script.
    pub(super) fn given_first_bytes(self, head: &[u8]) -> Self {
        let language = if self.is_known() { None } else { Language::of_shebang(head) };
        language.map_or(self, |language| Self::code(Program::Plain(language)))
    }

    /// The source code in the file. A notebook has some, and is JSON as well.
    pub fn program(self) -> Option<Program> {
        match self.syntax {
            Syntax::Code(program) => Some(program),
            _ => (self.purpose == Purpose::Notebook).then_some(Program::Notebook),
        }
    }

    pub fn is_known(self) -> bool {
        self.purpose != Purpose::Unknown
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
            Syntax::Json if self.purpose != Purpose::Notebook => "JSON",
            Syntax::Json | Syntax::Code(Program::Notebook) => "a notebook",
            Syntax::Toml => "TOML",
            Syntax::Yaml => "YAML",
            Syntax::Markdown => "Markdown",
            Syntax::Text if self.is_log() => "a log",
            Syntax::Text if self.is_documentation() => "documentation",
            Syntax::Text if self.takes_bare_keys() => "text",
            Syntax::Text => "text of no known kind",
            Syntax::Code(Program::Component) => "a component",
            Syntax::Code(Program::Plain(language)) => return write!(f, "{language:?}"),
        };
        f.write_str(name)
    }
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
