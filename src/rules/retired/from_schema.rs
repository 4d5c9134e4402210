//! Loads the schema that a rule's `source` names, and says how much of it is enforced.

use std::collections::BTreeMap;

use super::Field;
use super::schema::{Reach, Schema, Unenforced};
use super::wording::MOST_LISTED;
use crate::error::Result;
use crate::rules::context::Context;
use crate::rules::info::list;
use crate::rules::source::{Source, split_fragment};
use crate::settings::{Origin, UnusedSetting};

/// `written` is the value of the `source` setting.
pub(super) fn load(written: &str, setting: &Origin, context: &mut Context) -> Result<Schema> {
    let (path, pointer) = split_fragment(written);
    let source = context.read_source(setting.clone(), path)?;
    let mut read_file = |path: &str| {
        // A file that is missing counts too, as adding or deleting it changes the rule.
        context.sources.insert(path.into());
        let bytes = context.files.read(path.as_bytes())?;
        Ok(bytes.map(|bytes| Source::new(path, bytes, setting.clone())))
    };
    let schema = Schema::compile(source, pointer.as_deref(), &mut read_file)?;

    let mut note =
        |why| context.unused_settings.push(UnusedSetting { why, origin: setting.clone() });
    // Removing the last deprecated property is the goal, so that is no error.
    if schema.deprecated.is_empty() {
        note(format!("`{written}` has no deprecated property to retire"));
    }
    let is_local = |reference: &&String| !split_fragment(reference).0.contains(':');
    let broken: Vec<_> = schema.unenforced.references.iter().filter(is_local).collect();
    if !broken.is_empty() {
        let broken = list(&broken, MOST_LISTED);
        note(format!("`{path}` refers to {broken}, which cannot be found in the repository"));
    }
    Ok(schema)
}

/// Sentences for `driftgate rules`.
pub(super) fn remarks(schema: &Schema, fields: &BTreeMap<String, Field>) -> Vec<String> {
    let Unenforced { operations, parameters, references } = &schema.unenforced;
    let anywhere = fields.values().filter(|field| field.reach == Reach::Anywhere).count();
    let mut remarks = vec![format!(
        "Enforced: {}, {anywhere} anywhere and {} in objects that fit the schema.",
        counted(fields.len(), "deprecated name"),
        fields.len() - anywhere
    )];
    if operations + parameters > 0 {
        remarks.push(format!(
            "Deprecated, but not enforced: {} and {}.",
            counted(*operations, "operation"),
            counted(*parameters, "parameter")
        ));
    }
    if !references.is_empty() {
        remarks.push(format!(
            "Not followed: {}, {}.",
            counted(references.len(), "reference"),
            list(&Vec::from_iter(references), MOST_LISTED)
        ));
    }
    remarks
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
