//! `rules`: lists each rule with the files that it is for, where it is defined, and its codes.

use super::Global;
use super::output::{fill, print};
use crate::disk::Disk;
use crate::error::Result;

pub(super) fn run(global: &Global) -> Result<()> {
    let rules = global.policy(&Disk::discover()?)?.rules;
    let mut blocks = Vec::new();
    for codes in rules.codes.chunk_by(|one, other| one.rule() == other.rule()) {
        let id = codes[0].rule();
        let mut lines = Vec::new();
        // Some codes, such as those of `policy`, belong to no rule.
        if let Some(rule) = rules.with_id(id) {
            lines.push(fill(&format!("{id}: {}", rule.describe()), ""));
        }
        for code in codes {
            lines.push(format!("{}  {}", code.name, code.severity.as_str()));
            lines.push(fill(&code.summary, "    "));
        }
        blocks.push(lines.join("\n"));
    }
    for unused in &rules.unused_settings {
        blocks.push(fill(&format!("note: {} ({})", unused.why, unused.origin.place()), ""));
    }
    print(|out| writeln!(out, "{}", blocks.join("\n\n")))
}
