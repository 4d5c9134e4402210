//! What is said about one code: what it is, why it matters, what to do, and an example.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::Result;
use crate::finding::Code;
use crate::rules::RuleSet;
use crate::settings::SettingsFile;

/// These are not in `rules/defaults.toml`, because every run parses that file.
const EXPLANATIONS: &[u8] = include_bytes!("../../../rules/explanations.toml");

/// One part of an article. The terminal and the reference page each lay it out in their own way.
pub enum Block {
    Paragraph { label: &'static str, text: String },
    File { path: String, content: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Explanations {
    /// Background, by the id that starts a code.
    about: BTreeMap<String, String>,
    /// By the end of a code, such as `emitted`.
    codes: BTreeMap<String, Explanation>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Explanation {
    why: String,
    given: Option<ExampleStep>,
    fails: ExampleStep,
    passes: ExampleStep,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExampleStep {
    caption: String,
    /// Each path with its content.
    files: BTreeMap<String, String>,
}

impl Explanations {
    pub fn load() -> Result<Self> {
        SettingsFile::new("rules/explanations.toml", EXPLANATIONS).parse()
    }

    /// What the rule with this id is for.
    pub fn about<'a>(&'a self, rules: &'a RuleSet, id: &str) -> Option<&'a str> {
        let in_rule = rules.with_id(id).and_then(|rule| rule.info().about.as_ref());
        let built_in = self.about.get(id).filter(|_| !is_users_own(rules, id));
        in_rule.or(built_in).map(String::as_str)
    }

    pub fn article(&self, rules: &RuleSet, code: &Code) -> Vec<Block> {
        let paragraph = |label, text: &str| Block::Paragraph { label, text: text.to_owned() };
        let explanation = self.codes.get(code.check());
        let mut blocks = vec![paragraph("What it is", &code.summary)];
        blocks.extend(explanation.map(|it| paragraph("Why it matters", &it.why)));
        blocks.push(paragraph("What to do", &code.help.words(None)));

        // The examples use the built-in names, so they would mislead for a user's own rule.
        if let Some(Explanation { given, fails, passes, .. }) = explanation
            && !is_users_own(rules, code.rule())
        {
            blocks.extend(given.iter().flat_map(|given| given.blocks("Suppose")));
            blocks.extend(fails.blocks("Reported"));
            blocks.extend(passes.blocks("Fixed"));
        }

        blocks.push(paragraph("In detail", &code.detail));
        if !code.way_out.is_empty() {
            blocks.push(paragraph("Exceptions", &code.way_out));
        }
        blocks
    }
}

fn is_users_own(rules: &RuleSet, id: &str) -> bool {
    rules.with_id(id).is_some_and(|rule| rule.info().origin.is_some())
}

impl ExampleStep {
    fn blocks(&self, label: &'static str) -> Vec<Block> {
        let mut blocks = vec![Block::Paragraph { label, text: self.caption.clone() }];
        for (path, content) in &self.files {
            blocks.push(Block::File { path: path.clone(), content: content.clone() });
        }
        blocks
    }
}
