//! One row for each language.
//!
//! A query file has two sections. The first captures `@write` for a key that is written,
//! `@target` for what is assigned to, and `@tag` for a Go struct tag. The second captures `@string`
//! for a string literal, and `@value` with each `@name` or type that it is assigned or passed
//! under.

use std::sync::OnceLock;

use tree_sitter::{Query, QueryError};

use crate::input::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Writes,
    Strings,
}

pub(super) struct Grammar {
    pub language: fn() -> tree_sitter::Language,
    queries: &'static [&'static str],
    /// Nodes through which a name reaches the strings in its value, such as lists.
    pub wrappers: &'static [&'static str],
    compiled: [OnceLock<Result<Query, QueryError>>; 2],
}

const JAVASCRIPT: &str = include_str!("queries/javascript.scm");
const TYPESCRIPT: &str = include_str!("queries/typescript.scm");
const JSX: &str = include_str!("queries/jsx.scm");
const SCRIPT_WRAPPERS: &[&str] = &[
    "array",
    "parenthesized_expression",
    "ternary_expression",
    "jsx_expression",
    "as_expression",
    "satisfies_expression",
    "union_type",
    "literal_type",
];

static GRAMMARS: [(Language, Grammar); 5] = [
    (
        Language::Python,
        Grammar::new(
            || tree_sitter_python::LANGUAGE.into(),
            &[include_str!("queries/python.scm")],
            &[
                "list",
                "tuple",
                "set",
                "expression_list",
                "parenthesized_expression",
                "conditional_expression",
                "boolean_operator",
            ],
        ),
    ),
    (
        Language::JavaScript,
        Grammar::new(
            || tree_sitter_javascript::LANGUAGE.into(),
            &[JAVASCRIPT, JSX, include_str!("queries/class-fields.scm")],
            SCRIPT_WRAPPERS,
        ),
    ),
    (
        Language::TypeScript,
        Grammar::new(
            || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            &[JAVASCRIPT, TYPESCRIPT],
            SCRIPT_WRAPPERS,
        ),
    ),
    (
        Language::Tsx,
        Grammar::new(
            || tree_sitter_typescript::LANGUAGE_TSX.into(),
            &[JAVASCRIPT, TYPESCRIPT, JSX],
            SCRIPT_WRAPPERS,
        ),
    ),
    (
        Language::Go,
        Grammar::new(
            || tree_sitter_go::LANGUAGE.into(),
            &[include_str!("queries/go.scm")],
            &[
                "expression_list",
                "composite_literal",
                "literal_value",
                "literal_element",
                "parenthesized_expression",
            ],
        ),
    ),
];

impl Grammar {
    const fn new(
        language: fn() -> tree_sitter::Language,
        queries: &'static [&'static str],
        wrappers: &'static [&'static str],
    ) -> Self {
        Self { language, queries, wrappers, compiled: [const { OnceLock::new() }; 2] }
    }

    pub fn of(language: Language) -> Option<&'static Self> {
        GRAMMARS.iter().find(|(own, _)| *own == language).map(|(_, grammar)| grammar)
    }

    /// Compiling takes longer than a whole clean commit, so each section waits until a file needs
    /// it.
    pub fn query(&self, section: Section) -> Result<&Query, &QueryError> {
        let text_of = |file: &&'static str| {
            let (writes, strings) = file.split_once("; Strings").unwrap_or((file, ""));
            if section == Section::Writes { writes } else { strings }
        };
        let compile =
            || Query::new(&(self.language)(), &String::from_iter(self.queries.iter().map(text_of)));
        self.compiled[section as usize].get_or_init(compile).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::{GRAMMARS, Section};

    #[test]
    fn every_query_compiles() {
        for (language, grammar) in &GRAMMARS {
            for section in [Section::Writes, Section::Strings] {
                assert_eq!(grammar.query(section).err(), None, "{language:?}");
            }
        }
    }
}
