//! Validates a `[[retired]]` table, and gathers its fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use bstr::BString;
use toml::Spanned;

use super::conditions::Conditions;
use super::schema::Properties;
use super::wording::Wording;
use super::{Retired, RetiredSettings};
use crate::error::Result;
use crate::rules::context::{Context, RuleSettings};
use crate::rules::info::{Paths, RuleInfo};
use crate::rules::registry::Standing;
use crate::settings::{Day, SettingsFile, Text, UnusedSetting};
use crate::syntax::Omissions;

/// What a rule retires.
#[derive(Default)]
struct Names {
    /// Each with its description.
    retired: BTreeMap<String, Option<String>>,
    still_live: Vec<String>,
    schema_path: Option<BString>,
}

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
        let RetiredSettings { id, source, in_code, deadline, .. } = &settings;
        let mut info = RuleInfo {
            about: settings.about.clone(),
            source: source.as_ref().map(|source| source.get_ref().clone()),
            paths: Paths::read(file, settings.paths.as_ref())?,
            in_code: in_code.as_ref().is_some_and(|flag| *flag.get_ref()),
            deadline: deadline.as_ref().map(|day| Day::read(file, "deadline", day)).transpose()?,
            ..context.info(file, id)?
        };
        let conditions = Conditions::new(file, &settings)?;
        if let Some(flag) = in_code.as_ref().filter(|_| info.in_code && !conditions.is_empty()) {
            let cause = "a rule with `pointer`, `value` or `when` cannot be applied to source code";
            return Err(file
                .origin(flag)
                .error(cause, "Remove `in_code`, or use a plain `field`."));
        }
        let Names { retired, still_live, schema_path } =
            names(file, &settings, &conditions, context)?;
        // The schema's own keywords and examples are not output.
        info.except_paths.extend(schema_path);
        let grace = info.grace_period();

        let wording = Wording::new(file, &settings, grace)?;
        let (subject, help) =
            wording.of_rule(&retired, info.except_paths.first()).ok_or_else(|| {
                file.origin(id).error(
                    "this rule has no `help`",
                    "Add one that says what a producer should do instead.",
                )
            })?;
        let field =
            |(name, description): (String, _)| (name.clone(), wording.of_field(&name, description));
        let fields: BTreeMap<_, _> = retired.into_iter().map(field).collect();

        if let Some(signatures) = settings.signatures.as_ref().filter(|_| !settings.evidence) {
            let why = "`signatures` has no effect without `evidence = true`".to_owned();
            context.unused_settings.push(UnusedSetting { why, origin: file.origin(signatures) });
        }
        let signatures = settings.signatures.map(Spanned::into_inner).unwrap_or_default();
        let omissions = Omissions {
            keys: signatures.into_iter().chain(fields.keys().cloned()).collect(),
            keys_when_empty: settings.wrappers.clone(),
        };
        let standing = if grace.is_some() { Standing::InGracePeriod } else { Standing::InForce };
        let fills = [("{field}", subject.as_str()), ("{help}", &help)];
        let mut code =
            |standing, check| context.registry.code_as(standing, &info.id, check, &fills);
        Ok(Self {
            emitted: code(standing, "emitted")?,
            stripped: code(
                if settings.evidence { standing } else { Standing::Unused },
                "stripped",
            )?,
            written: info.in_code.then(|| code(standing, "written")).transpose()?,
            info,
            fields,
            still_live,
            conditions,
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

fn names(
    file: &Arc<SettingsFile>,
    settings: &RetiredSettings,
    conditions: &Conditions,
    context: &mut Context,
) -> Result<Names> {
    let given = [&settings.field, &settings.pointer, &settings.source];
    if let Some(second) = given.into_iter().flatten().nth(1) {
        let cause = "a rule takes only one of `field`, `pointer` and `source`";
        return Err(file.origin(second).error(cause, "Remove one, or write two rules."));
    }
    if let Some(source) = &settings.source {
        return deprecated_in(file, source, context);
    }
    let name = match (&settings.field, conditions.pointed_field()) {
        (Some(field), _) if ["/", "$."].iter().any(|start| field.get_ref().starts_with(start)) => {
            let remedy =
                "For one place, write `pointer` in its stead, as in `pointer = \"/users/*/id\"`.";
            return Err(file
                .origin(field)
                .error("`field` is the name of a key, and this looks like a path", remedy));
        }
        (Some(field), _) => file.non_blank("field", field)?,
        (None, Some(name)) => name,
        (None, None) => {
            return Err(file.origin(&settings.id).error(
                "this rule retires nothing",
                "Give it a `field`, a `pointer` or a `source`.",
            ));
        }
    };
    Ok(Names { retired: [(name.to_owned(), None)].into(), ..Names::default() })
}

fn deprecated_in(file: &Arc<SettingsFile>, setting: &Text, context: &mut Context) -> Result<Names> {
    let origin = file.origin(setting);
    if setting.get_ref().contains("#/") {
        return Err(origin.error(
            "the `source` of a retirement is a whole file",
            "Remove the `#` and what follows it.",
        ));
    }
    let source = context.read_source(origin.clone(), file.non_blank("source", setting)?)?;
    let path = source.file.path.clone();
    let Properties { mut deprecated, live } = Properties::of(&source.parse()?);
    if deprecated.is_empty() && live.is_empty() {
        return Err(origin.error(
            format!("`{path}` has no `properties`"),
            "Name the OpenAPI or JSON Schema file that holds them.",
        ));
    }
    let still_live =
        deprecated.extract_if(.., |name, _| live.contains(name)).map(|(name, _)| name).collect();
    // Removing the last deprecated property is the goal, so that is no error.
    if deprecated.is_empty() {
        context.unused_settings.push(UnusedSetting {
            why: format!("`{path}` has no deprecated property to retire"),
            origin,
        });
    }
    Ok(Names { retired: deprecated, still_live, schema_path: Some(path) })
}
