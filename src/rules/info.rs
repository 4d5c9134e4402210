//! What every rule has: an id, the place where it is written, and the files that it is for.

use std::sync::Arc;

use bstr::BString;
use toml::Spanned;

use crate::error::Result;
use crate::input::{FileKind, file_name};
use crate::settings::{Day, Origin, Patterns, SettingsFile, Text, fixed_start};

#[derive(Debug, Default)]
pub struct RuleInfo {
    pub id: String,
    pub about: Option<String>,
    /// Absent for a built-in rule.
    pub origin: Option<Origin>,
    /// The `source` setting as it is written, with any pointer.
    pub source: Option<String>,
    pub paths: Option<Paths>,
    /// The rule is only for files of this name. Those are parsed even if they hold no word.
    pub only_file: Option<String>,
    /// The rule is not for these paths, such as the files of the schema that defines it.
    pub except_paths: Vec<BString>,
    pub in_code: bool,
    pub deadline: Option<Day>,
}

#[derive(Debug)]
pub struct Paths {
    pub written: Vec<String>,
    pub origin: Origin,
    patterns: Patterns,
}

impl Paths {
    pub(super) fn read(
        file: &Arc<SettingsFile>,
        setting: Option<&Spanned<Vec<Text>>>,
    ) -> Result<Option<Self>> {
        let Some(setting) = setting else { return Ok(None) };
        let (patterns, origin) = (setting.get_ref(), file.origin(setting));
        if patterns.is_empty() {
            let cause = "`paths` is empty, so the rule applies nowhere";
            return Err(origin.error(cause, "Remove it to check every file."));
        }
        let written = patterns.iter().map(|pattern| pattern.get_ref().clone()).collect();
        Ok(Some(Self { written, origin, patterns: Patterns::new(file, patterns)? }))
    }

    /// The patterns that match none of the sorted paths, each with where it is written.
    pub fn unmatched(&self, paths: &[&[u8]]) -> Vec<(&str, &Origin)> {
        let matches_any = |position: usize| {
            let start = fixed_start(&self.written[position]);
            let start = start.as_bytes();
            let from_start = &paths[paths.partition_point(|path| *path < start)..];
            let mut below = from_start.iter().take_while(|path| path.starts_with(start));
            below.any(|path| self.patterns.matching(path).contains(&position))
        };
        let unmatched = (0..self.written.len()).filter(|position| !matches_any(*position));
        unmatched
            .map(|position| (&*self.written[position], self.patterns.origin(position)))
            .collect()
    }
}

impl RuleInfo {
    pub fn applies_to(&self, path: &[u8]) -> bool {
        // The file systems of macOS and Windows ignore letter case, so the file's name may too.
        let has_name = |name: &String| file_name(path).eq_ignore_ascii_case(name.as_bytes());
        self.only_file.as_ref().is_none_or(has_name)
            && self.except_paths.iter().all(|own| own != path)
            && self.paths.as_ref().is_none_or(|paths| paths.patterns.is_match(path))
    }

    /// Whether the rule is for this path, and for files of its kind.
    pub fn reads(&self, path: &[u8], kind: FileKind) -> bool {
        (self.in_code || !kind.is_code()) && self.applies_to(path)
    }

    /// The deadline, while it is still to come.
    pub fn grace_period(&self) -> Option<&Day> {
        self.deadline.as_ref().filter(|day| !day.is_over)
    }

    /// The setting that is most likely to be why the rule does not fail the file at `path`.
    pub fn lenient_setting(&self, path: &[u8]) -> Option<&Origin> {
        let paths = self.paths.as_ref().filter(|_| !self.applies_to(path));
        let deadline = self.grace_period().map(|day| &day.origin);
        paths.map(|paths| &paths.origin).or(deadline).or(self.origin.as_ref())
    }

    /// Continues the rule's summary: ", in every file. Built in."
    pub(super) fn describe_scope(&self) -> String {
        let files = match (&self.only_file, &self.paths) {
            (Some(name), _) => format!("each `{name}`"),
            (None, Some(paths)) => list(&paths.written, usize::MAX),
            (None, None) => "every file".to_owned(),
        };
        let code = if self.in_code { "including source code" } else { "but not in source code" };
        let mut text = format!(", in {files}, {code}. ");
        match &self.origin {
            Some(origin) => text += &format!("Defined at {}", origin.place()),
            None => text += "Built in",
        }
        text.extend(self.source.as_ref().map(|source| format!(", from `{source}`")));
        text.extend(self.deadline.as_ref().map(|day| format!(". Its deadline is {}", day.date)));
        text + "."
    }
}

/// The first `most` names in backticks, and how many more there are.
pub(super) fn list(names: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<_> =
        names.iter().take(most).map(|name| format!("`{}`", name.as_ref())).collect();
    match names.len() - shown.len() {
        _ if shown.is_empty() => "nothing".to_owned(),
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}
