//! The text that is being parsed, and how each of its scalars gets a type.

use std::borrow::Cow;

use saphyr_parser::{ScalarStyle, Tag};

use super::template;
use crate::location::Span;
use crate::syntax::MERGE_KEY;
use crate::syntax::builder::Builder;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Strict,
    /// A scalar that holds `{{ … }}` has an unknown value.
    Template,
    /// Aliases and merge keys are not followed, and no tag but `!!str` counts.
    Version1,
}

pub(super) struct Source<'a> {
    /// What the parser gets. It has the same offsets as `written`.
    pub text: &'a str,
    pub written: &'a str,
    /// The actions and the stars of aliases that `text` has filler for, in order.
    pub filled: &'a [Span],
    pub mode: Mode,
}

pub struct Scalar<'a> {
    pub content: Cow<'a, str>,
    pub style: ScalarStyle,
    pub tag: Option<&'a Tag>,
    pub is_key: bool,
}

impl<'a> Source<'a> {
    pub fn unmasked(text: &'a str, mode: Mode) -> Self {
        Self { text, written: text, filled: &[], mode }
    }

    /// A key with no value is null, unless an action follows that may give it one.
    pub fn add_empty(&self, builder: &mut Builder, key_end: usize, span: Span) {
        let rest = self.written.get(key_end..).unwrap_or_default();
        let value = rest.strip_prefix(':').unwrap_or(rest).trim_ascii_start();
        if self.mode == Mode::Template && template::starts_with_action(value) {
            builder.unknown("", span);
        } else {
            builder.null(span);
        }
    }

    pub fn add_scalar(&self, builder: &mut Builder, scalar: Scalar, span: Span) {
        let is_plain = scalar.style == ScalarStyle::Plain;
        let content = template::restore(scalar.content, &span, self.filled, self.written);
        let tag =
            scalar.tag.map(type_name).filter(|tag| self.mode != Mode::Version1 || *tag == "str");
        let is_merge_key = scalar.is_key && is_plain && content == MERGE_KEY;
        // The parser gives a plain scalar with a star only for an alias that was masked.
        if let Some(name) = content.strip_prefix('*').filter(|_| is_plain) {
            return match builder.anchored(name.as_bytes()) {
                Some(target) => builder.alias(name, target, span),
                None => builder.unknown(name, span),
            };
        }
        match tag {
            _ if self.mode == Mode::Template && template::has_action(&content) => {
                builder.template(&content, span);
            }
            _ if is_merge_key && self.mode != Mode::Version1 => builder.merge_key(span),
            _ if scalar.is_key => builder.string(&*content, span),
            Some("str") => builder.string(&*content, span),
            Some("binary") => builder.binary(&content, span),
            Some("int" | "float" | "bool" | "null") => builder.plain(&content, span),
            _ if is_plain => builder.plain(&content, span),
            _ => builder.string(&*content, span),
        }
    }
}

/// The standard type that a tag names, or an empty string. Ruby writes `!binary` with one `!`.
fn type_name(tag: &Tag) -> &str {
    if tag.is_yaml_core_schema() || tag.suffix == "binary" {
        return &tag.suffix;
    }
    tag.suffix.strip_prefix("tag:yaml.org,2002:").unwrap_or_default()
}
