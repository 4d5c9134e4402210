//! Rows of reason tables, held to their vocabulary.

use bstr::ByteSlice;

use super::{Check, Token, Vocabulary};
use crate::digest::{Digest, combine};
use crate::input::Syntax;
use crate::rules::Violation;
use crate::rules::matches::describe;
use crate::rules::traversal::Cursor;
use crate::syntax::{Kind, MERGE_KEY, ROW_KEYS, Value};

/// The key of a table whose own keys are tokens.
pub const REASONS: &str = "reasons";

#[derive(Clone, Copy)]
pub struct Row<'doc> {
    pub token: Value<'doc>,
    pub body: Value<'doc>,
    /// The body's key for the token, unless the token is the row's own key.
    pub token_key: Option<Value<'doc>>,
}

impl Row<'_> {
    pub fn digest(self, cursor: &Cursor) -> Digest {
        combine(cursor.digest(self.token), cursor.digest(self.body))
    }
}

impl<'doc> Check<'_, 'doc> {
    pub(super) fn row_keyed_by_token(&mut self, token: Value<'doc>, body: Value<'doc>) {
        if self.cursor.owner_under(&[REASONS]).is_some() {
            self.row(Row { token, body, token_key: None });
        }
    }

    pub(super) fn row_with_token_key(&mut self, body: Value<'doc>) {
        if let Some((key, token)) = body.member("token")
            && body.members().any(|(key, _)| key.is_any_of(&ROW_KEYS[1..]))
        {
            self.row(Row { token, body, token_key: Some(key) });
        }
    }

    fn row(&mut self, row: Row<'doc>) {
        let Some(name) = row.token.text() else { return };
        let Some(vocabulary) = self.file.vocabulary_of(&name) else { return };
        // `relay_down` may be anybody's reason, but a loader upper-cases it.
        let is_meant_as_token = name.starts_with(vocabulary.prefix())
            || self.file.loader.is_some()
            || vocabulary.is_misspelling(&name);
        if !is_meant_as_token || !self.claim(vocabulary, row.token) {
            return;
        }
        // A keyed row may repeat its token inside.
        for repeat in row.body.get_all("token").filter(|token| token.text() == row.token.text()) {
            self.claim(vocabulary, repeat);
        }
        match vocabulary.member(&name) {
            None => self.report_unknown(
                vocabulary,
                row.token,
                row.token_key.as_slice(),
                row.digest(self.cursor),
            ),
            // A number under a token is a tally, and an alias is not followed.
            Some(_) if matches!(row.body.kind(), Kind::Number | Kind::Alias) => {}
            Some(token) => {
                self.check_listed_once(vocabulary, token, row);
                self.check_category(vocabulary, token, row);
                self.check_shape(vocabulary, token, row);
            }
        }
    }

    fn check_listed_once(&mut self, vocabulary: &Vocabulary, token: &Token, row: Row<'doc>) {
        let Some(table) = self.cursor.container() else { return };
        let is_row_key =
            |key: Value| key.is_any_of(&ROW_KEYS) || key.is_any_of(&vocabulary.optional_row_keys);
        let is_in_table = row.token_key.is_none()
            || table.kind() == Kind::Array && row.body.members().all(|(key, _)| is_row_key(key));
        if is_in_table && !self.state.listed.insert((table.id(), token.name.clone())) {
            let message = format!("this table lists `{}` twice", token.name);
            // Which row is the second depends on their order, so only the token identifies it.
            let found = Violation::on(&vocabulary.duplicate_token, row.token, 0, message);
            self.sink.report(self.cursor, row.token_key.as_slice(), found);
        }
    }

    fn check_category(&mut self, vocabulary: &Vocabulary, token: &Token, row: Row<'doc>) {
        let expected = &token.meaning.category;
        if expected.is_empty() || self.state.judged_categories.contains(&row.body.id()) {
            return;
        }
        let is_wrong = |(key, category): &(Value, Value)| {
            key.is("category") && !category.is(expected) && category.kind() != Kind::Alias
        };
        let Some((key, category)) = row.body.members().find(is_wrong) else { return };
        self.claim(vocabulary, category);
        let message =
            format!("`{}` has the category `{expected}`, not {}", token.name, describe(category));
        let found =
            Violation::on(&vocabulary.wrong_category, category, row.digest(self.cursor), message);
        let found = match self.file.loader.and_then(|loader| loader.help_for_category(expected)) {
            Some(help) => found.with_help(help),
            None => found
                .with_help(format!("Change the category to `{expected}`."))
                .correcting(category, expected),
        };
        self.sink.report(self.cursor, &[key], found);
    }

    fn check_shape(&mut self, vocabulary: &Vocabulary, token: &Token, row: Row<'doc>) {
        // A page may list tokens and categories, and explain them under other headings.
        let is_listing = || row.body.get("summary").is_none() && row.body.get("fix").is_none();
        if self.file.kind.syntax == Syntax::Markdown && is_listing()
            || row.body.get(MERGE_KEY).is_some()
        {
            return;
        }
        let mut faults = Vec::new();
        if row.body.get("category").is_none()
            && !self.state.judged_categories.contains(&row.body.id())
        {
            faults.push("`category` is missing".to_owned());
        }
        for key in ["summary", "fix"] {
            faults.extend(
                fault_in_text(key, row.body.get(key)).map(|fault| format!("`{key}` {fault}")),
            );
        }
        if !faults.is_empty() {
            let message = format!("in the row of `{}`, {}", token.name, faults.join(", and "));
            let found =
                Violation::on(&vocabulary.bad_row, row.token, row.digest(self.cursor), message);
            let help = vocabulary.bad_row.help.replace("TOKEN", &token.name);
            self.sink.report(self.cursor, &[], found.with_help(help));
        }
    }
}

fn fault_in_text(key: &str, value: Option<Value>) -> Option<&'static str> {
    let Some(value) = value else { return Some("is missing") };
    let Some(text) = value.text() else {
        return (value.kind() != Kind::Alias).then_some("is not text");
    };
    if text.to_str_lossy().trim().is_empty() {
        return Some("is blank");
    }
    let has_lines = key == "summary" && text.trim_ascii().find_byteset("\r\n").is_some();
    has_lines.then_some("has several lines")
}
