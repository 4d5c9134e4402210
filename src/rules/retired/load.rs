//! Validates a `[[retired]]` table, and turns it into a rule.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml::Spanned;

use super::conditions::Conditions;
use super::schema::{Reach, Schema};
use super::settings::{AlsoInCode, InCode};
use super::wording::Wording;
use super::{Field, Retired, RetiredSettings, from_schema};
use crate::error::Result;
use crate::rules::context::{Context, RuleSettings};
use crate::rules::info::{Paths, RuleInfo};
use crate::rules::registry::Standing;
use crate::rules::source::split_fragment;
use crate::settings::{Day, Origin, SettingsFile, UnusedSetting, unrooted};
use crate::syntax::Omissions;

impl RuleSettings for RetiredSettings {
    fn load(self, file: &Arc<SettingsFile>, context: &mut Context) -> Result<()> {
        let rule = Retired::new(file, self, context)?;
        context.rules.push(Box::new(rule));
        Ok(())
    }
}

impl Retired {
    fn new(
        file: &Arc<SettingsFile>,
        settings: RetiredSettings,
        context: &mut Context,
    ) -> Result<Self> {
        let mut info = read_info(file, &settings, context)?;
        let conditions = Conditions::new(file, &settings)?;
        refuse_conflicts(file, &settings, &info, &conditions)?;
        let wording = Wording::new(file, &settings, info.grace_period())?;

        let (mut schema, mut schema_path) = (None, None);
        if let Some(source) = &settings.source {
            let written = file.non_blank("source", source)?;
            let path = *schema_path.insert(unrooted(split_fragment(written).0));
            // A schema may be many megabytes long, and most commits have no use for it.
            if context.needs_source(&info, path) {
                schema = Some(from_schema::load(written, &file.origin(source), context)?);
            } else {
                context.unread_rules.insert(info.id.clone());
            }
        }
        // The schema's own keywords and examples are not output.
        info.except_paths.extend(schema.iter().flat_map(|schema| schema.paths.clone()));
        let names = listed_names(file, &settings, &conditions)?;
        let fields = fields(names, schema.as_ref(), &conditions, &wording);

        let subject = Wording::subject(&Vec::from_iter(fields.keys()), schema_path);
        let help = wording.rule_help(schema_path).ok_or_else(|| {
            let remedy = "Add one that says what to write instead.";
            file.origin(&settings.id).error("this rule has no `help`", remedy)
        })?;
        let is_evidence =
            settings.evidence || context.registry.has_severity(&format!("{}/stripped", info.id));
        if let Some(signatures) = settings.signatures.as_ref().filter(|_| !is_evidence) {
            let why = "`signatures` has no effect without `evidence = true`".to_owned();
            context.unused_settings.push(UnusedSetting { why, origin: file.origin(signatures) });
        }
        // A name that is also live may stay in a record that was stripped.
        let always_retired = fields.iter().filter(|(_, field)| field.reach != Reach::Nowhere);
        let signatures = settings.signatures.map(Spanned::into_inner).unwrap_or_default();
        let omissions = Omissions {
            keys: always_retired.map(|(name, _)| name.clone()).chain(signatures).collect(),
            keys_when_empty: settings.wrappers.clone(),
        };

        let standing = info.grace_period().map_or(Standing::InForce, |_| Standing::InGracePeriod);
        let fills = [("{field}", subject.as_str()), ("{help}", &help)];
        let mut code =
            |standing, check| context.registry.code_as(standing, &info.id, check, &fills);
        Ok(Self {
            emitted: code(standing, "emitted")?,
            stripped: code(if is_evidence { standing } else { Standing::Unused }, "stripped")?,
            written: info.in_code.then(|| code(standing, "written")).transpose()?,
            info,
            fields,
            schema,
            conditions,
            wording,
            finds_literals: settings.in_code.map(Spanned::into_inner)
                == Some(InCode::Also(AlsoInCode::Literals)),
            is_hand_edited: settings.hand_edited,
            wrappers: settings.wrappers,
            describing_maps: settings
                .describing_maps
                .unwrap_or_else(|| context.defaults.describing_maps.clone()),
            record_flag: settings.record_flag,
            value_marker: settings.value_marker,
            omissions: Arc::new(omissions),
        })
    }
}

fn read_info(
    file: &Arc<SettingsFile>,
    settings: &RetiredSettings,
    context: &mut Context,
) -> Result<RuleInfo> {
    let RetiredSettings { id, about, source, paths, in_code, deadline, .. } = settings;
    Ok(RuleInfo {
        about: about.clone(),
        source: source.as_ref().map(|source| source.get_ref().clone()),
        paths: Paths::read(file, paths.as_ref())?,
        in_code: in_code.as_ref().is_some_and(|mode| *mode.get_ref() != InCode::Writes(false)),
        deadline: deadline.as_ref().map(|day| Day::read(file, "deadline", day)).transpose()?,
        ..context.info(file, id)?
    })
}

/// Refuses settings that are each valid, and make no sense together.
fn refuse_conflicts(
    file: &Arc<SettingsFile>,
    settings: &RetiredSettings,
    info: &RuleInfo,
    conditions: &Conditions,
) -> Result<()> {
    let RetiredSettings { id, field, pointer, source, in_code, .. } = settings;
    if let Some(flag) = in_code.as_ref().filter(|_| info.in_code && !conditions.is_empty()) {
        let cause = "a rule with `pointer`, `value` or `when` cannot be applied to source code";
        return Err(file.origin(flag).error(cause, "Remove `in_code`, or use a plain `field`."));
    }
    let others = [pointer, source].into_iter().flatten().map(|setting| file.origin(setting));
    let given: Vec<Origin> = field.iter().map(|field| file.origin(field)).chain(others).collect();
    match &given[..] {
        [] => Err(file
            .origin(id)
            .error("this rule retires nothing", "Give it a `field`, a `pointer` or a `source`.")),
        [_] => Ok(()),
        [_, second, ..] => Err(second.error(
            "a rule takes only one of `field`, `pointer` and `source`",
            "Remove one, or write two rules.",
        )),
    }
}

/// The names that `field` or `pointer` gives.
fn listed_names(
    file: &Arc<SettingsFile>,
    settings: &RetiredSettings,
    conditions: &Conditions,
) -> Result<Vec<String>> {
    let Some(setting) = &settings.field else {
        return Ok(Vec::from_iter(conditions.pointed_field().cloned()));
    };
    let names = setting.get_ref().as_slice().to_vec();
    if names.is_empty() || names.iter().any(|name| name.trim().is_empty()) {
        return Err(file.origin(setting).error("`field` is blank", "Fill it in."));
    }
    if names.iter().any(|name| name.starts_with('/') || name.starts_with("$.")) {
        return Err(file.origin(setting).error(
            "`field` is the name of a key, and this looks like a path",
            "To retire a key in one place, use `pointer`, as in `pointer = \"/users/*/id\"`.",
        ));
    }
    Ok(names)
}

/// One field for each listed name, and for each name that the schema deprecates.
fn fields(
    listed: Vec<String>,
    schema: Option<&Schema>,
    conditions: &Conditions,
    wording: &Wording,
) -> BTreeMap<String, Field> {
    let field = |name: &String, reach, description| {
        let messages = conditions.written_values().map(|value| wording.message(name, value));
        let help = wording.help_from(description);
        (name.clone(), Field { reach, messages: messages.collect(), help })
    };
    let deprecated = schema.into_iter().flat_map(|schema| &schema.deprecated);
    let from_schema = deprecated.map(|(name, it)| field(name, it.reach, it.description.as_deref()));
    listed.iter().map(|name| field(name, Reach::Anywhere, None)).chain(from_schema).collect()
}
