//! `init`: adoption in one command.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;

use super::freeze::list_checksums;
use super::output::print;
use super::{Global, save};
use crate::engine::audit;
use crate::error::{Error, Result};
use crate::git::{Repo, Snapshot};
use crate::input::{Content, FileKind, StandIn};
use crate::policy::{Checksum, Policy, with_pins};
use crate::report::{count, short_line};
use crate::settings::{CONFIG_NAME, SettingsFile};

const REASON: &str = "Committed before driftgate was adopted.";
const TEMPLATE: &str = r#"# The settings of driftgate. `driftgate rules` lists the codes.

# Files to leave unchecked, and more to check besides JSON, JSON Lines and TOML.
# exclude = ["vendor/**"]
# include = ["*.golden"]

# [severity]
# "dos/advisory" = "error"

# [[allow]]
# path = "tests/rejects/*.json"
# code = "protocol-action-packet/emitted"
# reason = "Inputs of the rejection tests."

# Frozen files are accepted as history, and may not be edited or deleted.
# `driftgate freeze PATH --reason TEXT` adds one.
"#;

pub(super) fn run(global: &Global) -> Result<()> {
    let repo = Repo::open()?;
    let root = repo.work_tree()?;
    let location = global.config.clone().unwrap_or_else(|| root.join(CONFIG_NAME));
    if location.symlink_metadata().is_ok() {
        return Err(Error::usage(
            format!("`{}` already exists", location.display()),
            "Edit it, or pin more files with `driftgate freeze PATH --reason TEXT`.",
        ));
    }
    let objects = &repo.objects;
    let head = repo
        .head()?
        .map_or(Ok(Snapshot::empty(objects)), |head| Snapshot::of_commit(objects, head))?;
    let policy = Policy::built_in()?;
    let findings = audit(&head, &policy)?.findings;

    let carriers: HashSet<_> = findings
        .iter()
        .filter(|finding| policy.rules.retired.iter().any(|rule| rule.id == finding.code.rule()))
        .map(|finding| finding.path.as_bstr())
        .collect();
    let mut seals = BTreeMap::new();
    for (path, id) in head.files(|path| carriers.contains(path.as_bstr()))? {
        let mut content = objects.content(id, &path)?;
        if let Some(location) =
            StandIn::parse(content.head()).and_then(|pointer| objects.large_files.locate(&pointer))
        {
            content = Content::of_file(&location)?;
        }
        if let Ok(name) = path.to_str() {
            seals.insert(name.to_owned(), Checksum::of(FileKind::of(&path), content)?);
        }
    }
    let text = with_pins(&SettingsFile::new(CONFIG_NAME, TEMPLATE.as_bytes()), &seals, REASON)?;
    save::create(&location, text.as_bytes(), save::PLAIN)?;

    let remaining: Vec<_> = findings
        .iter()
        .filter(|finding| !finding.path.to_str().is_ok_and(|path| seals.contains_key(path)))
        .collect();
    print(|out| {
        list_checksums(out, &seals)?;
        remaining.iter().try_for_each(|finding| writeln!(out, "{}", short_line(finding)))?;
        let name =
            global.config.as_deref().map_or(CONFIG_NAME.into(), std::path::Path::to_string_lossy);
        writeln!(
            out,
            "Wrote {name}, with {} frozen and {} left.",
            count(seals.len(), "file"),
            count(remaining.len(), "other finding")
        )?;
        writeln!(
            out,
            "Commit it, then run `driftgate install` or add the hook to your hook manager."
        )
    })
}
