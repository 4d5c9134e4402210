//! Looks into an expression, past what does not change its value: comments, brackets and casts.

use tree_sitter::Node;

use super::grammars::Grammar;
use super::spelling::unquoted;
use crate::location::Span;

/// The children that are code. Comments may stand between any two of them.
pub(super) fn parts(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// The parts that are neither punctuation nor the type of a cast.
pub(super) fn operands(node: Node) -> Vec<Node> {
    let mut operands = parts(node);
    operands.retain(|part| part.is_named() && part.kind() != "type_arguments");
    operands
}

/// The expression that is left once all brackets and casts around it are taken off.
fn innermost<'tree>(grammar: &Grammar, text: &[u8], mut node: Node<'tree>) -> Node<'tree> {
    loop {
        let inner = if grammar.casts.contains(&node.kind()) {
            operands(node).first().copied()
        } else {
            argument_of_cast(grammar, text, node, |_| true)
        };
        let Some(inner) = inner else { return node };
        node = inner;
    }
}

/// The value in a cast that is written as a call, such as Python's `cast(Key, value)`.
/// `is_type` tells a conversion to a named type from another call, where the two look alike.
pub(super) fn argument_of_cast<'tree>(
    grammar: &Grammar,
    text: &[u8],
    call: Node<'tree>,
    is_type: impl Fn(&[u8]) -> bool,
) -> Option<Node<'tree>> {
    let function = &text[call.child_by_field_name("function")?.byte_range()];
    let mut arguments = operands(call.child_by_field_name("arguments")?);
    let converts = grammar.converts_by_call && arguments.len() == 1 && is_type(function);
    (converts || (grammar.is_cast)(function)).then(|| arguments.pop())?
}

/// Whether the name is a type that the function declares among its results.
pub(super) fn is_result_type(text: &[u8], function: Node, name: &[u8]) -> bool {
    let Some(result) = function.child_by_field_name("result") else { return false };
    text[result.byte_range()].split(|byte| b"(), \t\n".contains(byte)).any(|word| word == name)
}

/// The name that is called. A method has a dot before it.
pub(super) fn called_name(grammar: &Grammar, text: &[u8], callee: Node) -> Vec<u8> {
    let callee = innermost(grammar, text, callee);
    match parts(callee)[..] {
        [] => text[callee.byte_range()].to_vec(),
        [.., dot, name] if dot.kind() == "." => [b".", &text[name.byte_range()]].concat(),
        _ => Vec::new(),
    }
}

/// The string literal that the expression is, with its quotes.
pub(super) fn as_string(grammar: &Grammar, text: &[u8], expression: Node) -> Option<Span> {
    let span = innermost(grammar, text, expression).byte_range();
    (unquoted(text, span.clone()) != span).then_some(span)
}

/// The key in a target that ends with `.key` or `["key"]`. Every language spells these alike, and
/// a query that told them apart would take several times as long to compile.
pub(super) fn key_of(grammar: &Grammar, text: &[u8], target: Node) -> Option<Span> {
    match parts(innermost(grammar, text, target))[..] {
        [.., dot, key] if dot.kind() == "." => Some(key.byte_range()),
        [_, open, key, ..] if open.kind() == "[" => as_string(grammar, text, key),
        _ => None,
    }
}
