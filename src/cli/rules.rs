//! `rules`: each active rule with its scope, its source and its codes.

use super::Global;
use super::output::{fill, print};
use crate::disk::Disk;
use crate::error::Result;
use crate::policy::Policy;
use crate::rules::RuleInfo;
use crate::rules::retired::Retired;
use crate::rules::vocabulary::Vocabulary;

/// A schema may deprecate hundreds of names.
const MOST_NAMES: usize = 12;

pub(super) fn run(global: &Global) -> Result<()> {
    let policy = global.policy(&Disk::discover()?)?;
    let mut blocks = Vec::new();
    for codes in policy.rules.codes.chunk_by(|one, other| one.rule() == other.rule()) {
        let id = codes[0].rule();
        let mut lines = Vec::from_iter(
            describe(&policy, id).map(|sentences| fill(&format!("{id}: {sentences}"), "")),
        );
        for code in codes {
            lines.push(format!("{}  {}", code.name, code.severity.as_str()));
            lines.push(fill(&code.summary, "    "));
        }
        blocks.push(lines.join("\n"));
    }
    let notes = policy.rules.unused_settings.iter().map(|unused_settings| {
        fill(&format!("note: {} ({})", unused_settings.why, unused_settings.origin.place()), "")
    });
    blocks.extend(notes);
    print(|out| writeln!(out, "{}", blocks.join("\n\n")))
}

/// What a rule holds to what, where, and where that is written.
pub(super) fn describe(policy: &Policy, id: &str) -> Option<String> {
    let retired = policy.rules.retired.iter().find(|rule| rule.info.id == id).map(describe_retired);
    retired.or_else(|| {
        policy.rules.vocabularies.iter().find(|rule| rule.info.id == id).map(describe_vocabulary)
    })
}

fn describe_retired(rule: &Retired) -> String {
    let names: Vec<_> = rule.names().collect();
    let mut what = vec![format!("Retires {}", list(&names, MOST_NAMES))];
    what.extend(rule.conditions.phrases.iter().cloned());
    let mut text = format!("{}{}", what.join(" "), scope_and_source(&rule.info));
    text.extend(rule.deadline.as_ref().map(|day| format!(" Its deadline is {}.", day.date)));
    if !rule.still_live.is_empty() {
        text += &format!(
            " Not retired, as they are also live properties: {}.",
            list(&rule.still_live, usize::MAX)
        );
    }
    text
}

fn describe_vocabulary(rule: &Vocabulary) -> String {
    let what = match &rule.prefix {
        Some(prefix) => format!("`{prefix}` tokens"),
        None if rule.keys.is_empty() => "its slots".to_owned(),
        None => format!("the strings under {}", list(&rule.keys, MOST_NAMES)),
    };
    format!("Holds {what} to a set of {}{}", rule.tokens.len(), scope_and_source(&rule.info))
}

fn scope_and_source(info: &RuleInfo) -> String {
    let scope = info
        .paths
        .as_ref()
        .map_or("every file".to_owned(), |paths| list(&paths.written, usize::MAX));
    let origin = info
        .origin
        .as_ref()
        .map_or("Built in".to_owned(), |origin| format!("Defined at {}", origin.place()));
    let source =
        info.source.as_ref().map(|source| format!(", from `{source}`")).unwrap_or_default();
    let code = if info.in_code { ", source code too" } else { ", but not in source code" };
    format!(", in {scope}{code}. {origin}{source}.")
}

fn list(names: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<_> =
        names.iter().take(most).map(|name| format!("`{}`", name.as_ref())).collect();
    match names.len() - shown.len() {
        _ if shown.is_empty() => "nothing".to_owned(),
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}
