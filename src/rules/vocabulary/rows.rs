//! Checks rows, each of which describes one token with a category, a summary and a fix.
//!
//! A row is written either as `reasons: { TOKEN: {…} }` or as `{ token: TOKEN, … }`.

use bstr::ByteSlice;

use super::Token;
use super::check::VocabularyChecker;
use super::row::{REASONS, Row};
use crate::input::Syntax;
use crate::rules::traversal::{Cursor, Sink, describe};
use crate::syntax::{Kind, MERGE_KEY, ROW_KEYS, Value};

impl VocabularyChecker<'_> {
    pub(super) fn check_row_keyed_by_token(
        &mut self,
        token: Value,
        body: Value,
        cursor: &Cursor,
        sink: &mut Sink,
    ) {
        if cursor.owner_under(&[REASONS]).is_some() {
            self.check_row(Row { token, body, token_key: None }, cursor, sink);
        }
    }

    pub(super) fn check_row_with_token_key(
        &mut self,
        body: Value,
        cursor: &Cursor,
        sink: &mut Sink,
    ) {
        if let Some((key, token)) = body.member("token")
            && body.members().any(|(key, _)| key.is_any_of(&ROW_KEYS[1..]))
        {
            self.check_row(Row { token, body, token_key: Some(key) }, cursor, sink);
        }
    }

    fn check_row(&mut self, row: Row, cursor: &Cursor, sink: &mut Sink) {
        let vocabulary = self.vocabulary;
        let Some(name) = row.token.text().filter(|name| vocabulary.owns(self.file, name)) else {
            return;
        };
        // `relay_down` may be some other program's reason. A loader turns it into capitals, though,
        // so in a loader's file it is a token.
        let is_meant_as_token = vocabulary.has_exact_prefix(&name)
            || self.loader.is_some()
            || vocabulary.is_misspelling(&name);
        if !is_meant_as_token || !self.claim(row.token) {
            return;
        }
        // A keyed row may repeat its token inside.
        for repeat in row.body.get_all("token").filter(|token| token.text() == row.token.text()) {
            self.claim(repeat);
        }
        match vocabulary.member(&name) {
            None => {
                if let Some(found) = self.unknown_token(row.token, row.digest(cursor)) {
                    sink.report(cursor, row.token_key.as_slice(), found);
                }
            }
            // A number under a token is a tally, and what a template will put there is not known.
            Some(_) if matches!(row.body.kind(), Kind::Number | Kind::Alias) => {}
            Some(token) => {
                self.check_listed_once(token, row, cursor, sink);
                self.check_category(token, row, cursor, sink);
                self.check_shape(token, row, cursor, sink);
            }
        }
    }

    fn check_listed_once(&mut self, token: &Token, row: Row, cursor: &Cursor, sink: &mut Sink) {
        let Some(table) = cursor.container() else { return };
        let is_row_key = |key: Value| {
            key.is_any_of(&ROW_KEYS) || key.is_any_of(&self.vocabulary.optional_row_keys)
        };
        let is_in_table = row.token_key.is_none()
            || table.kind() == Kind::Array && row.body.members().all(|(key, _)| is_row_key(key));
        if is_in_table && !self.listed.insert((table.id(), token.name.clone())) {
            let message = format!("this table lists `{}` twice", token.name);
            // Which row is the second depends on their order, so only the token identifies it.
            let found =
                self.vocabulary.violation(row.token, &self.vocabulary.duplicate_token, 0, message);
            sink.report(cursor, row.token_key.as_slice(), found);
        }
    }

    fn check_category(&mut self, token: &Token, row: Row, cursor: &Cursor, sink: &mut Sink) {
        let expected = &token.meaning.category;
        if expected.is_empty() || self.loader_review.judged_categories.contains(&row.body.id()) {
            return;
        }
        let is_wrong = |(key, category): &(Value, Value)| {
            key.is("category") && !category.is(expected) && category.kind() != Kind::Alias
        };
        let Some((key, category)) = row.body.members().find(is_wrong) else { return };
        self.claim(category);
        let message =
            format!("`{}` has the category `{expected}`, not {}", token.name, describe(category));
        let found = self.vocabulary.violation(
            category,
            &self.vocabulary.wrong_category,
            row.digest(cursor),
            message,
        );
        let remedy = format!("Change the category to `{expected}`.");
        let found = match self.loader.and_then(|loader| loader.help_for_category(expected)) {
            Some(help) => found.with_help(help.clone()),
            None if category.kind() == Kind::String => {
                found.with_remedy(remedy).with_correction(expected)
            }
            None => found.with_remedy(remedy),
        };
        sink.report(cursor, &[key], found);
    }

    fn check_shape(&mut self, token: &Token, row: Row, cursor: &Cursor, sink: &mut Sink) {
        // A page may list tokens and categories, and explain them under other headings.
        let is_listing = || row.body.get("summary").is_none() && row.body.get("fix").is_none();
        if self.file.kind.syntax == Syntax::Markdown && is_listing()
            || row.body.get(MERGE_KEY).is_some()
        {
            return;
        }
        let mut faults = Vec::new();
        if row.body.get("category").is_none()
            && !self.loader_review.judged_categories.contains(&row.body.id())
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
            let found = self.vocabulary.violation(
                row.token,
                &self.vocabulary.bad_row,
                row.digest(cursor),
                message,
            );
            let mut remedy = self.vocabulary.bad_row.help.remedy.clone();
            if !token.meaning.summary.is_empty() {
                remedy += &format!(" `driftgate explain {}` shows all three.", token.name);
            }
            sink.report(cursor, &[], found.with_remedy(remedy));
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
