//! What a loader, such as that of `dos.toml`, would reject or misread.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::rows::{REASONS, Row};
use super::tokens::describe;
use super::walk::Walk;
use crate::document::{Kind, Value, check_version_1_0, digest_bytes};
use crate::finding::{Finding, quote};
use crate::policy::{Loader, NEAR, Token, edits};

impl<'a> Walk<'a> {
    pub(super) fn check_loader(&mut self, loader: &Loader, text: &[u8]) {
        let Some(root) = self.document.roots().next() else { return };
        self.check_toml_version(loader, text);
        let Some((key, table)) = root.member(REASONS) else { return };
        self.inside(root, key, |walk| {
            if table.kind() != Kind::Object {
                let message =
                    "the loader ignores `reasons` unless it is a table keyed by token".to_owned();
                let record = walk.contents.digest(table);
                walk.report(&loader.misread, key, record, message);
            }
            let mut declared = HashSet::new();
            for (token, body) in table.members() {
                let row = Row { token, body, token_key: None };
                walk.inside(table, token, |walk| walk.check_loaded_row(loader, row, &mut declared));
            }
        });
    }

    fn check_toml_version(&mut self, loader: &Loader, text: &[u8]) {
        let Err(error) = check_version_1_0(&text.to_str_lossy()) else { return };
        let message = format!("the loader reads TOML 1.0, which refuses this: {}", error.problem);
        let advice = "Keep an inline table on one line with no trailing comma, give times their seconds, \
                      and write `\\e` and `\\xHH` as `\\u00HH`.";
        let finding = Finding {
            path: self.checker.path.into(),
            advice: Some(advice.to_owned()),
            ..Finding::new(&loader.rejected, message, digest_bytes(self.document.text()))
        };
        self.spotted.push((error.span, finding));
    }

    fn check_loaded_row(&mut self, loader: &Loader, row: Row<'a>, declared: &mut HashSet<String>) {
        let spelled = row.token.text().unwrap_or_default();
        let name = spelled.to_str_lossy().trim().to_uppercase();
        let is_repeat = !declared.insert(name.clone());
        let fault = if row.body.kind() != Kind::Object {
            Some("is not a table")
        } else if name.is_empty() {
            Some("is a blank token")
        } else if loader.rule.built_in.contains(&name) {
            Some("is built into the loader, and cannot be declared again")
        } else if is_repeat {
            Some("is declared twice, letter case aside")
        } else {
            None
        };
        if let Some(fault) = fault {
            self.judged.extend(row.token.id()..row.body.ids().end);
            let record = self.row_digest(row);
            let finding = self.report(
                &loader.rejected,
                row.token,
                record,
                format!("{} {fault}", quote(&spelled)),
            );
            if is_repeat {
                // Which row is the second depends on their order, so only the name identifies it.
                finding.identity = digest_bytes(name.as_bytes());
            }
            return;
        }
        let token = self
            .checker
            .policy
            .vocabulary_of(&spelled)
            .and_then(|vocabulary| vocabulary.member(&spelled));
        if self.check_loaded_category(loader, row, token) {
            self.judged_categories.insert(row.body.id());
        }
        for (key, value) in row.body.members() {
            self.inside(row.body, key, |walk| {
                walk.check_loaded_key(loader, row, token, key, value)
            });
        }
    }

    /// Returns whether the category needs no check against the vocabulary.
    fn check_loaded_category(
        &mut self,
        loader: &Loader,
        row: Row<'a>,
        token: Option<&Token>,
    ) -> bool {
        let rule = &loader.rule;
        let expected = token.map(|token| &token.meaning.category);
        let is_advisory = expected == Some(&rule.advisory.category);
        let member = row.body.member("category");
        if member.is_some_and(|(_, category)| category.is_any_of(&rule.categories)) {
            // A flag that is not a boolean has a finding of its own.
            return is_advisory
                && row.body.get(&rule.advisory.flag).is_some_and(|flag| flag.raw() != b"true");
        }
        let advice = match expected.filter(|category| rule.categories.contains(category)) {
            Some(category) => format!("Write `category = \"{category}\"`."),
            None if is_advisory => loader.advisory.help.clone(),
            None => format!("Use one of these categories: {}.", rule.categories.join(", ")),
        };
        let record = self.row_digest(row);
        let drops = "so the loader drops every reason in this file";
        let Some((key, category)) = member else {
            let message = format!("{} has no `category`, {drops}", describe(row.token));
            self.report(&loader.rejected, row.token, record, message).advice = Some(advice);
            return true;
        };
        let is_right = is_advisory && category.is(&rule.advisory.category);
        let code = if is_right { &loader.advisory } else { &loader.rejected };
        let message = format!("{} is an unknown category, {drops}", describe(category));
        self.inside(row.body, key, |walk| {
            walk.report(code, category, record, message).advice = Some(advice)
        });
        true
    }

    fn check_loaded_key(
        &mut self,
        loader: &Loader,
        row: Row<'a>,
        token: Option<&Token>,
        key: Value<'a>,
        value: Value<'a>,
    ) {
        let rule = &loader.rule;
        let (code, marked, message, advice) = if !key.is_any_of(&rule.keys) {
            // A slip in a required key is already reported as that key's absence.
            let required: &[&str] =
                if token.is_some() { &["category", "summary", "fix"] } else { &["category"] };
            let spelled = key.text().unwrap_or_default();
            let is_slip_for = |name: &&str| {
                edits(name, &spelled.to_str_lossy()) <= NEAR && row.body.get(name).is_none()
            };
            if required.iter().any(is_slip_for) {
                return;
            }
            let advice = format!("Remove it, or rename it to one of: {}.", rule.keys.join(", "));
            (&loader.misread, key, format!("the loader ignores the key {}", describe(key)), advice)
        } else if key.is(&rule.advisory.flag) && value.kind() != Kind::Boolean {
            let message = format!("`{}` is not a boolean", rule.advisory.flag);
            let advice = "Write `true` or `false` without quotes. The loader takes the string \"false\" for true.";
            (&loader.misread, value, message, advice.to_owned())
        } else if key.is_any_of(&rule.list_keys) && cannot_be_listed(value) {
            let message =
                format!("{} is not a list, so the loader fails on this file", describe(key));
            (&loader.rejected, value, message, "Write an array of strings.".to_owned())
        } else {
            return;
        };
        let record = self.row_digest(row);
        self.report(code, marked, record, message).advice = Some(advice);
    }
}

/// Python iterates over strings and tables too, and takes `false` and zero for an empty list.
fn cannot_be_listed(value: Value) -> bool {
    matches!(value.kind(), Kind::Number | Kind::Boolean)
        && !matches!(value.raw(), b"false" | b"0" | b"0e0")
}
