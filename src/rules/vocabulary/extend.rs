//! Loads `[extend.VOCABULARY]` tables, which add members and change nothing else.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::settings::{Extensions, Meaning, TextOr};
use super::{Token, Vocabulary, source};
use crate::error::Result;
use crate::rules::context::{Context, RuleSettings, find_mut};
use crate::settings::{SettingsFile, Text};

/// With a string, this key names a file. With a table, it is a token like any other key.
const SOURCE: &str = "source";

impl RuleSettings for Extensions {
    fn load(self, file: &Arc<SettingsFile>, context: &mut Context) -> Result<()> {
        self.0.into_iter().try_for_each(|(id, entries)| extend(&id, entries, file, context))
    }
}

fn extend(
    id: &Text,
    entries: BTreeMap<Text, TextOr<Meaning>>,
    file: &Arc<SettingsFile>,
    context: &mut Context,
) -> Result<()> {
    let (mut rows, mut sourced) = (Vec::new(), None);
    for (key, entry) in entries {
        let origin = file.origin(&key);
        match entry {
            TextOr::Table(meaning) => rows.push(Token::new(key.into_inner(), meaning, origin)),
            TextOr::Text(path) if key.get_ref() == SOURCE => {
                sourced = Some(source::read(&path, origin, context)?);
            }
            TextOr::Text(_) => {
                let cause =
                    format!("`{}` is neither `{SOURCE}` nor a token's table", key.get_ref());
                let remedy = "Give a token a table with `category`, `summary` and `fix`.";
                return Err(origin.error(cause, remedy));
            }
        }
    }

    let Some(vocabulary) = find_mut::<Vocabulary>(&mut context.rules, id.get_ref()) else {
        let cause = format!("there is no vocabulary `{}` to extend", id.get_ref());
        return Err(file.origin(id).error(cause, "`driftgate rules` lists the ids."));
    };
    let first_added = vocabulary.tokens.len();
    for token in rows {
        token.require_one_word()?;
        vocabulary.add_row(token)?;
    }
    if let Some(members) = sourced {
        context.unused_settings.extend(vocabulary.add_sourced(members)?);
    }
    vocabulary.tokens[first_added..].iter_mut().for_each(|token| token.is_extension = true);
    Ok(())
}
