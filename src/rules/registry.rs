//! Makes each rule's codes from the shared wording and the configured severities.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::finding::{Code, Help, Severity};
use crate::settings::{SettingsFile, Text, nearest};

/// What a rule's own settings make of one of its codes.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    InForce,
    /// A warning, unless `[severity]` says otherwise.
    InGracePeriod,
    Unused,
}

/// `--select` and `--ignore`. Each name is a code or a rule's id.
#[derive(Debug, Default, Clone)]
pub struct CodeFilter {
    pub select: Vec<String>,
    pub ignore: Vec<String>,
}

impl CodeFilter {
    /// These codes say that a selected finding could be hidden, so only `--ignore` turns them off.
    const ALWAYS_SELECTED: [&str; 2] = ["input/unreadable", "policy/loosened"];

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.select.iter().chain(&self.ignore)
    }

    pub fn is_empty(&self) -> bool {
        self.names().next().is_none()
    }

    /// A full code outranks its rule's id, as it does under `[severity]`.
    fn keeps(&self, id: &str, code: &str) -> bool {
        let has = |names: &[String], name: &str| names.iter().any(|own| own == name);
        let by_rule = self.select.is_empty()
            || has(&self.select, id)
            || Self::ALWAYS_SELECTED.contains(&code);
        !has(&self.ignore, code) && (has(&self.select, code) || by_rule && !has(&self.ignore, id))
    }
}

pub struct Registry<'a> {
    templates: &'a BTreeMap<String, Code>,
    severities: &'a BTreeMap<Text, Severity>,
    filter: &'a CodeFilter,
    ids: HashSet<String>,
    pub codes: Vec<Arc<Code>>,
}

impl<'a> Registry<'a> {
    pub fn new(
        templates: &'a BTreeMap<String, Code>,
        severities: &'a BTreeMap<Text, Severity>,
        filter: &'a CodeFilter,
    ) -> Self {
        let ids = ["frozen", "policy", "input"].map(String::from).into();
        Self { templates, severities, filter, ids, codes: Vec::new() }
    }

    pub fn claim_id(&mut self, file: &Arc<SettingsFile>, id: &Text) -> Result<String> {
        let text = file.non_blank("id", id)?;
        if !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
            let remedy = "Use ASCII letters, digits, `-` and `_`.";
            return Err(file.origin(id).error(format!("`{text}` cannot be a rule id"), remedy));
        }
        if !self.ids.insert(text.to_owned()) {
            let remedy =
                "Choose another id. To add tokens to a vocabulary, use `[extend.ID.TOKEN]`.";
            return Err(file.origin(id).error(format!("the rule id `{text}` is taken"), remedy));
        }
        Ok(text.to_owned())
    }

    /// Whether `[severity]` names this very code.
    pub fn has_severity(&self, code: &str) -> bool {
        self.severities.contains_key(code)
    }

    /// `fills` pairs each `{name}` of the wording with its text.
    pub fn code(&mut self, id: &str, check: &str, fills: &[(&str, &str)]) -> Result<Arc<Code>> {
        self.code_as(Standing::InForce, id, check, fills)
    }

    pub fn code_as(
        &mut self,
        standing: Standing,
        id: &str,
        check: &str,
        fills: &[(&str, &str)],
    ) -> Result<Arc<Code>> {
        let template = self.templates.get(check).ok_or_else(|| {
            Error::config(format!("rules/defaults.toml lacks `{check}`"), "Reinstall driftgate.")
        })?;
        let fill = |wording: &str| {
            fills
                .iter()
                .fold(wording.to_owned(), |wording, (name, text)| wording.replace(name, text))
        };
        let name = format!("{id}/{check}");
        // A code that is off by default is turned on only by its full name.
        let by_rule = || self.severities.get(id).filter(|_| template.severity != Severity::Off);
        let configured = self.severities.get(name.as_str()).or_else(by_rule);
        let severity = match standing {
            Standing::InForce => configured.copied().unwrap_or(template.severity),
            Standing::InGracePeriod => configured.copied().unwrap_or(Severity::Warning),
            Standing::Unused => Severity::Off,
        };
        let code = Arc::new(Code {
            severity: if self.filter.keeps(id, &name) { severity } else { Severity::Off },
            is_in_force: severity != Severity::Off,
            name,
            summary: fill(&template.summary),
            detail: fill(&template.detail),
            way_out: fill(&template.way_out),
            label: template.label.clone(),
            accepted_by: template.accepted_by,
            help: Help { remedy: fill(&template.help.remedy), ..template.help.clone() },
        });
        self.codes.push(Arc::clone(&code));
        Ok(code)
    }
}

/// Refuses a name that is no code and no rule, as it would silently configure nothing.
pub fn require_known(codes: &[Arc<Code>], name: &str) -> Result<()> {
    if codes.iter().any(|code| code.is_named(name)) {
        return Ok(());
    }
    let known = codes.iter().flat_map(|code| [code.name.as_str(), code.rule()]);
    let closest = nearest(name, known).unwrap_or_default();
    Err(Error::config(
        format!("there is no code or rule `{name}`"),
        format!("The nearest is `{closest}`. `driftgate rules` lists them all."),
    ))
}
