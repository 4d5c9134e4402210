//! `rules`: each active rule with its scope, its source and its codes.

use super::Global;
use super::output::{fill, print};
use crate::disk::Disk;
use crate::error::Result;

pub(super) fn run(global: &Global) -> Result<()> {
    let policy = global.policy(&Disk::discover()?)?;
    let mut blocks = Vec::new();
    for codes in policy.rules.codes.chunk_by(|one, other| one.rule() == other.rule()) {
        let id = codes[0].rule();
        let rule = policy.rules.with_id(id);
        let mut lines =
            Vec::from_iter(rule.map(|rule| fill(&format!("{id}: {}", rule.describe()), "")));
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
