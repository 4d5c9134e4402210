//! Rows of reason tables, held to their vocabulary.

use bstr::ByteSlice;

use super::tokens::describe;
use super::walk::Walk;
use crate::document::{Format, Kind, ROW_KEYS, Value, combine};
use crate::finding::Digest;
use crate::policy::{Token, Vocabulary};

/// The key of a table whose own keys are tokens.
pub(super) const REASONS: &str = "reasons";

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub token: Value<'a>,
    pub body: Value<'a>,
    /// The body's key for the token, unless the token is the row's own key.
    pub token_key: Option<Value<'a>>,
}

impl<'a> Walk<'a> {
    pub(super) fn check_keyed_row(&mut self, token: Value<'a>, body: Value<'a>) {
        if self.step_above().is_some_and(|step| step.is_under(&[REASONS])) {
            self.check_row(Row { token, body, token_key: None });
        }
    }

    pub(super) fn check_row_with_token(&mut self, body: Value<'a>) {
        if let Some((key, token)) = body.member(ROW_KEYS[0])
            && body.members().any(|(key, _)| key.is_any_of(&ROW_KEYS[1..]))
        {
            self.check_row(Row { token, body, token_key: Some(key) });
        }
    }

    pub(super) fn row_digest(&mut self, row: Row<'a>) -> Digest {
        combine(self.contents.digest(row.token), self.contents.digest(row.body))
    }

    fn check_row(&mut self, row: Row<'a>) {
        let Some(name) = row.token.text() else { return };
        let Some(vocabulary) = self.checker.policy.vocabulary_of(&name) else { return };
        // `relay_down` may be anybody's reason, but a loader upper-cases it.
        let is_ours = name.starts_with(vocabulary.prefix.as_bytes())
            || self.checker.loader.is_some()
            || vocabulary.is_near(&name);
        if !is_ours || !self.judged.insert(row.token.id()) {
            return;
        }
        // A keyed row may repeat its token inside.
        let repeats =
            row.body.get_all(ROW_KEYS[0]).filter(|token| token.text() == row.token.text());
        self.judged.extend(repeats.map(Value::id));

        let Some(token) = vocabulary.member(&name) else {
            let record = self.row_digest(row);
            return self.at_token(row, |walk| walk.report_unknown(vocabulary, row.token, record));
        };
        // A number under a token is a tally.
        if row.body.kind() != Kind::Number {
            self.check_listed_once(vocabulary, token, row);
            self.check_category(vocabulary, token, row);
            self.check_shape(vocabulary, token, row);
        }
    }

    fn at_token(&mut self, row: Row<'a>, report: impl FnOnce(&mut Self)) {
        match row.token_key {
            Some(key) => self.inside(row.body, key, report),
            None => report(self),
        }
    }

    fn check_listed_once(&mut self, vocabulary: &Vocabulary, token: &'a Token, row: Row<'a>) {
        let Some(table) = self.trail.last().map(|step| step.container) else { return };
        let optional = &self.checker.policy.optional_row_keys;
        let is_row_key = |key: Value| key.is_any_of(&ROW_KEYS) || key.is_any_of(optional);
        let is_in_table = row.token_key.is_none()
            || table.kind() == Kind::Array && row.body.members().all(|(key, _)| is_row_key(key));
        if is_in_table && !self.listed.insert((table.id(), &token.name)) {
            let message = format!("this table lists `{}` twice", token.name);
            // Which row is the second depends on their order, so only the token identifies it.
            self.at_token(row, |walk| {
                walk.report(&vocabulary.duplicate_token, row.token, 0, message);
            });
        }
    }

    fn check_category(&mut self, vocabulary: &Vocabulary, token: &Token, row: Row<'a>) {
        let expected = &token.meaning.category;
        if expected.is_empty() || self.judged_categories.contains(&row.body.id()) {
            return;
        }
        let is_wrong =
            |(key, category): &(Value, Value)| key.is("category") && !category.is(expected);
        let Some((key, category)) = row.body.members().find(is_wrong) else { return };
        let message =
            format!("`{}` has the category `{expected}`, not {}", token.name, describe(category));
        let advice = match self.checker.loader {
            Some(loader) if loader.rule.advisory.category == *expected => {
                loader.advisory.help.clone()
            }
            _ => format!("Change the category to `{expected}`."),
        };
        let record = self.row_digest(row);
        self.judged.insert(category.id());
        self.inside(row.body, key, |walk| {
            walk.report(&vocabulary.wrong_category, category, record, message).advice =
                Some(advice);
        });
    }

    fn check_shape(&mut self, vocabulary: &Vocabulary, token: &Token, row: Row<'a>) {
        // A page may list tokens and categories, and explain them under other headings.
        let is_listing = || ROW_KEYS[2..].iter().all(|key| row.body.get(key).is_none());
        if self.checker.format == Format::Markdown && is_listing() {
            return;
        }
        let mut faults = Vec::new();
        for key in &ROW_KEYS[1..] {
            let fault = match (*key, row.body.get(key).map(Value::text)) {
                ("category", None) if !self.judged_categories.contains(&row.body.id()) => {
                    "is missing"
                }
                ("category", _) => continue,
                (_, None) => "is missing",
                (_, Some(None)) => "is not text",
                (_, Some(Some(text))) if text.to_str_lossy().trim().is_empty() => "is blank",
                ("summary", Some(Some(text)))
                    if text.trim_ascii().find_byteset("\r\n").is_some() =>
                {
                    "has several lines"
                }
                _ => continue,
            };
            faults.push(format!("`{key}` {fault}"));
        }
        if !faults.is_empty() {
            let message = format!("in the row of `{}`, {}", token.name, faults.join(", and "));
            let advice = vocabulary.bad_row.help.replace("TOKEN", &token.name);
            let record = self.row_digest(row);
            self.report(&vocabulary.bad_row, row.token, record, message).advice = Some(advice);
        }
    }
}
