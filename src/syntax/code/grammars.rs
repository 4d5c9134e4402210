//! One row for each language.
//!
//! A query file has two sections, which start at `; Writes` and `; Strings`. `captures` says what
//! their captures mean. The row lists the kinds of node that may nest to any depth, which a query
//! cannot express.

use std::sync::OnceLock;

use tree_sitter::{Node, Query, QueryError};

use super::site::Section;
use crate::input::Language;

pub(super) struct Grammar {
    pub language: fn() -> tree_sitter::Language,
    queries: &'static [&'static str],
    /// Nodes that stand for their first operand, such as brackets.
    pub casts: &'static [&'static str],
    /// Whether a call of this function stands for its last argument.
    pub is_cast: fn(&[u8]) -> bool,
    /// Whether any call with one argument may be a conversion to a named type.
    pub converts_by_call: bool,
    /// Nodes and operators whose value is one of their operands, or a list of them.
    choices: &'static [&'static str],
    pub functions: &'static [&'static str],
    compiled: [OnceLock<Result<Query, QueryError>>; 2],
}

const JAVASCRIPT: &str = include_str!("queries/javascript.scm");
const TYPESCRIPT: &str = include_str!("queries/typescript.scm");
const JSX: &str = include_str!("queries/jsx.scm");

static GRAMMARS: [(Language, Grammar); 5] = [
    (
        Language::Python,
        Grammar {
            language: || tree_sitter_python::LANGUAGE.into(),
            queries: &[include_str!("queries/python.scm")],
            casts: &["parenthesized_expression", "argument_list"],
            is_cast: |name| matches!(name, b"cast" | b"str") || name.ends_with(b".cast"),
            converts_by_call: false,
            choices: &[
                "list",
                "tuple",
                "set",
                "expression_list",
                "conditional_expression",
                "boolean_operator",
            ],
            functions: &["function_definition", "lambda"],
            compiled: [const { OnceLock::new() }; 2],
        },
    ),
    (
        Language::JavaScript,
        Grammar::like_javascript(
            || tree_sitter_javascript::LANGUAGE.into(),
            &[JAVASCRIPT, JSX, include_str!("queries/class-fields.scm")],
        ),
    ),
    (
        Language::TypeScript,
        Grammar::like_javascript(
            || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            &[JAVASCRIPT, TYPESCRIPT],
        ),
    ),
    (
        Language::Tsx,
        Grammar::like_javascript(
            || tree_sitter_typescript::LANGUAGE_TSX.into(),
            &[JAVASCRIPT, TYPESCRIPT, JSX],
        ),
    ),
    (
        Language::Go,
        Grammar {
            language: || tree_sitter_go::LANGUAGE.into(),
            queries: &[include_str!("queries/go.scm")],
            casts: &["parenthesized_expression", "literal_element"],
            is_cast: |name| name == b"string",
            converts_by_call: true,
            choices: &["expression_list", "composite_literal", "literal_value"],
            functions: &["function_declaration", "method_declaration", "func_literal"],
            compiled: [const { OnceLock::new() }; 2],
        },
    ),
];

impl Grammar {
    const fn like_javascript(
        language: fn() -> tree_sitter::Language,
        queries: &'static [&'static str],
    ) -> Self {
        Self {
            language,
            queries,
            casts: &[
                "parenthesized_expression",
                "computed_property_name",
                "as_expression",
                "satisfies_expression",
                "non_null_expression",
                "type_assertion",
            ],
            is_cast: |name| name == b"String",
            converts_by_call: false,
            choices: &[
                "array",
                "ternary_expression",
                "jsx_expression",
                "union_type",
                "literal_type",
                "||",
                "&&",
                "??",
            ],
            functions: &[
                "function_declaration",
                "function_expression",
                "arrow_function",
                "method_definition",
                "generator_function_declaration",
                "generator_function",
            ],
            compiled: [const { OnceLock::new() }; 2],
        }
    }

    /// Whether a name that this expression stands under is also a name of its operands.
    pub fn passes_names_on(&self, node: Node) -> bool {
        let kind = node.kind();
        let operator = node.child_by_field_name("operator").map(|operator| operator.kind());
        self.casts.contains(&kind)
            || self.choices.contains(&kind)
            || operator.is_some_and(|operator| self.choices.contains(&operator))
    }

    pub fn of(language: Language) -> Option<&'static Self> {
        GRAMMARS.iter().find(|(own, _)| *own == language).map(|(_, grammar)| grammar)
    }

    /// Compiling a query takes longer than checking a whole clean commit, so each section is
    /// compiled only when a file needs it.
    pub fn query(&self, section: Section) -> Result<&Query, &QueryError> {
        let text_of = |file: &&'static str| {
            let (writes, strings) = file.split_once("; Strings").unwrap_or((file, ""));
            if section == Section::Writes { writes } else { strings }
        };
        let compile = || {
            let patterns = self.queries.iter().map(text_of).chain(["(comment) @comment"]);
            Query::new(&(self.language)(), &String::from_iter(patterns))
        };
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
