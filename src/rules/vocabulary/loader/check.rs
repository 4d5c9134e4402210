//! Finds what a loader, such as that of `dos.toml`, would reject or misread.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::Loader;
use crate::digest::digest_without_spaces;
use crate::finding::Violation;
use crate::input::Chunk;
use crate::rules::rule::FileContext;
use crate::rules::traversal::{Cursor, Sink, describe, violation_on};
use crate::rules::vocabulary::row::{REASONS, Row};
use crate::rules::vocabulary::spelling::MOST_EDITS;
use crate::rules::vocabulary::{Token, Vocabulary};
use crate::settings::edit_distance;
use crate::syntax::toml_version::first_use_of_1_1;
use crate::syntax::{Kind, Value, with_stray_bytes_replaced};

/// The ids of the values that a loader has reported. A vocabulary does not report those again.
#[derive(Default)]
pub struct Review {
    /// Every value in a row that the loader rejects.
    pub rejected: HashSet<usize>,
    /// The rows whose category the loader has judged.
    pub judged_categories: HashSet<usize>,
}

impl Loader {
    /// The loader reads only TOML 1.0 in UTF-8, so it fails on some files that parse here.
    pub(super) fn check_encoding_and_version(&self, chunk: &Chunk) -> Option<Violation> {
        let stray_byte = chunk.text().to_str().err().map(|error| error.valid_up_to());
        if let Some(at) = chunk.utf16.as_ref().map(|_| 0).or(stray_byte) {
            let message = "the loader reads only UTF-8, so it drops every reason in this file";
            let found = Violation::new(
                &self.rejected,
                at..at + 1,
                b"UTF-8",
                digest_without_spaces(chunk.text()),
                message,
            );
            return Some(found.with_remedy("Save the file as UTF-8."));
        }
        let (span, newer_syntax) = first_use_of_1_1(&with_stray_bytes_replaced(chunk.text()))?;
        let message = format!("the loader reads TOML 1.0, which refuses {newer_syntax}");
        let help = "Keep an inline table on one line with no trailing comma, give times their seconds, \
                    and write `\\e` and `\\xHH` as `\\u00HH`.";
        Some(
            Violation::new(&self.rejected, span, b"", digest_without_spaces(chunk.text()), message)
                .with_remedy(help),
        )
    }

    /// Checks the `reasons` table of a file's root.
    pub fn review<'doc>(
        &self,
        file: FileContext,
        root: Value<'doc>,
        cursor: &Cursor<'doc>,
        sink: &mut Sink,
    ) -> Review {
        let mut review = Review::default();
        let Some((table_key, table)) = root.member(REASONS) else { return review };
        if table.kind() != Kind::Object {
            let message = "the loader ignores `reasons` unless it is a table keyed by token";
            sink.report(
                cursor,
                &[table_key],
                violation_on(table_key, &self.misread, cursor.digest(table), message),
            );
        }
        let mut declared = HashSet::new();
        for (name, body) in table.members() {
            let spelled = name.text().unwrap_or_default();
            let token = Vocabulary::owning(file, &spelled)
                .and_then(|vocabulary| vocabulary.member(&spelled));
            let row = Row { token: name, body, token_key: None };
            let check = RowCheck { loader: self, row, token, cursor };
            if let Some(found) = check.fault_in_declaration(&mut declared) {
                review.rejected.extend(name.id()..body.ids().end);
                sink.report(cursor, &[table_key, name], found);
                continue;
            }
            if let Some((key, found)) = check.fault_in_category() {
                sink.report(cursor, &[&[table_key, name], key.as_slice()].concat(), found);
                review.judged_categories.insert(body.id());
            } else if check.is_marked_advisory() {
                review.judged_categories.insert(body.id());
            }
            for (key, value) in body.members() {
                if let Some(found) = check.fault_in_setting(key, value) {
                    sink.report(cursor, &[table_key, name, key], found);
                }
            }
        }
        review
    }
}

struct RowCheck<'a, 'doc> {
    loader: &'a Loader,
    row: Row<'doc>,
    /// The row's token, if a vocabulary has it.
    token: Option<&'a Token>,
    cursor: &'a Cursor<'doc>,
}

impl<'doc> RowCheck<'_, 'doc> {
    /// Reports a row that the loader cannot declare at all. `declared` has the names above it.
    fn fault_in_declaration(&self, declared: &mut HashSet<String>) -> Option<Violation> {
        let Row { token, body, .. } = self.row;
        let name = token.text()?.to_str_lossy().trim().to_uppercase();
        let is_repeat = !declared.insert(name.clone());
        let (fault, remedy) = if body.kind() != Kind::Object {
            ("is not a table", "Write it as a `[reasons.TOKEN]` table with a `category`.")
        } else if name.is_empty() {
            ("is a blank token", "Give the token a name.")
        } else if self.loader.settings.built_in.contains(&name) {
            ("is built into the loader, and cannot be declared again", "Delete the row.")
        } else if is_repeat {
            ("is declared twice, letter case aside", "Merge the rows into one.")
        } else {
            return None;
        };
        // Which row is the second depends on their order, so only the name identifies a repeat.
        let record = if is_repeat { 0 } else { self.row.digest(self.cursor) };
        let message = format!("{} {fault}", describe(token));
        let code = &self.loader.rejected;
        Some(
            Violation::new(code, token.span(), name.as_bytes(), record, message)
                .with_remedy(remedy),
        )
    }

    fn is_advisory_token(&self) -> bool {
        self.token
            .is_some_and(|token| token.meaning.category == self.loader.settings.advisory.category)
    }

    /// The loader has no advisory category, and a row says the same by turning a flag off. A flag
    /// that is not a boolean counts as off here, because it gets a finding of its own.
    fn is_marked_advisory(&self) -> bool {
        let flag = self.row.body.get(&self.loader.settings.advisory.flag);
        self.is_advisory_token() && flag.is_some_and(|flag| flag.raw() != b"true")
    }

    /// Reports a category that is missing or that the loader does not know. The key comes with it,
    /// if the row has one.
    fn fault_in_category(&self) -> Option<(Option<Value<'doc>>, Violation)> {
        let Loader { settings, rejected, advisory, .. } = self.loader;
        let member = self.row.body.member("category");
        if member.is_some_and(|(_, category)| category.is_any_of(&settings.categories)) {
            return None;
        }
        let expected = self.token.map(|token| &token.meaning.category);
        let expected = expected.filter(|category| settings.categories.contains(category));
        let help = match expected {
            Some(category) => format!("Write `category = \"{category}\"`."),
            None if self.is_advisory_token() => advisory.help.remedy.clone(),
            None => format!("Use one of these categories: {}.", settings.categories.join(", ")),
        };
        let (code, marked, fault) = match member {
            None => (rejected, self.row.token, "has no `category`"),
            Some((_, category)) => {
                let is_right = self.is_advisory_token() && category.is(&settings.advisory.category);
                (if is_right { advisory } else { rejected }, category, "is an unknown category")
            }
        };
        let message =
            format!("{} {fault}, so the loader drops every reason in this file", describe(marked));
        let found =
            violation_on(marked, code, self.row.digest(self.cursor), message).with_remedy(help);
        let found = match (member, expected) {
            (Some((_, category)), Some(expected)) if category.kind() == Kind::String => {
                found.with_correction(expected)
            }
            _ => found,
        };
        Some((member.map(|(key, _)| key), found))
    }

    fn fault_in_setting(&self, key: Value, value: Value) -> Option<Violation> {
        let Loader { settings, rejected, misread, .. } = self.loader;
        let report = |code, marked, message: String| {
            violation_on(marked, code, self.row.digest(self.cursor), message)
        };
        if !key.is_any_of(&settings.keys) {
            let help = format!("Remove it, or rename it to one of: {}.", settings.keys.join(", "));
            let found =
                report(misread, key, format!("the loader ignores the key {}", describe(key)));
            (!self.misspells_missing_key(key)).then(|| found.with_remedy(help))
        } else if key.is(&settings.advisory.flag) && value.kind() != Kind::Boolean {
            let help = "Write `true` or `false` without quotes. The loader takes the string \
                \"false\" for true.";
            Some(
                report(misread, value, format!("{} is not a boolean", describe(key)))
                    .with_remedy(help),
            )
        } else if key.is_any_of(&settings.list_keys) && cannot_be_listed(value) {
            let message =
                format!("{} is not a list, so the loader fails on this file", describe(key));
            Some(report(rejected, value, message).with_remedy("Write an array of strings."))
        } else {
            None
        }
    }

    /// The key that was meant is already reported as missing, so its misspelling needs no finding.
    fn misspells_missing_key(&self, key: Value) -> bool {
        let required: &[&str] =
            if self.token.is_some() { &["category", "summary", "fix"] } else { &["category"] };
        let spelled = key.text().unwrap_or_default();
        required.iter().any(|name| {
            edit_distance(name, &spelled.to_str_lossy()) <= MOST_EDITS
                && self.row.body.get(name).is_none()
        })
    }
}

/// Whether the loader fails on this value where it expects a list. Being Python, it can iterate
/// over a string or a table, and it takes `false` and zero for an empty list.
fn cannot_be_listed(value: Value) -> bool {
    match value.kind() {
        Kind::Boolean => value.raw() == b"true",
        Kind::Number => value.raw().to_str_lossy().parse() != Ok(0.0),
        _ => value.is_date(),
    }
}
