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

/// The explanation of each check, such as `emitted`.
#[derive(Deserialize)]
pub struct Explanations(BTreeMap<String, Explanation>);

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

    pub fn article(&self, rules: &RuleSet, code: &Code) -> Vec<Block> {
        let paragraph = |label, text: &str| Block::Paragraph { label, text: text.to_owned() };
        let explanation = self.0.get(code.check());
        let mut blocks = vec![paragraph("What it is", &code.summary)];
        blocks.extend(explanation.map(|it| paragraph("Why it matters", &it.why)));
        blocks.push(paragraph("What to do", &code.help.words(None)));

        // The examples use the built-in names, so they would mislead for a user's own rule.
        let is_users_own =
            rules.with_id(code.rule()).is_some_and(|rule| rule.info().origin.is_some());
        if let Some(Explanation { given, fails, passes, .. }) = explanation
            && !is_users_own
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

impl ExampleStep {
    fn blocks(&self, label: &'static str) -> Vec<Block> {
        let mut blocks = vec![Block::Paragraph { label, text: self.caption.clone() }];
        for (path, content) in &self.files {
            blocks.push(Block::File { path: path.clone(), content: content.clone() });
        }
        blocks
    }
}
