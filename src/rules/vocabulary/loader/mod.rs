//! `[[loader]]` rules. A loader is another program that reads the `[reasons]` table of a TOML file,
//! and one row that it cannot read may make it drop the whole table.
//!
//! `settings` describes that program, and `check` reports what it would reject or misread.

mod check;
mod settings;

use std::sync::Arc;

pub(super) use self::check::Review;
pub use self::settings::LoaderSettings;
use crate::error::Result;
use crate::finding::{Code, Help, Violation};
use crate::input::{Chunk, is_plain_toml};
use crate::rules::context::{Context, RuleSettings};
use crate::rules::info::RuleInfo;
use crate::rules::rule::{FileContext, Rule};
use crate::rules::traversal::{Checker, Cursor, Sink, Visit};
use crate::rules::words::Word;
use crate::settings::SettingsFile;

#[derive(Debug)]
pub struct Loader {
    info: RuleInfo,
    pub settings: LoaderSettings,
    rejected: Arc<Code>,
    advisory: Arc<Code>,
    misread: Arc<Code>,
}

impl RuleSettings for LoaderSettings {
    fn load(self, file: &Arc<SettingsFile>, context: &mut Context) -> Result<()> {
        let name = self.file.get_ref();
        let info = RuleInfo { only_file: Some(name.clone()), ..context.info(file, &self.id)? };
        if name.contains('/') || !is_plain_toml(name.as_bytes()) {
            let remedy = "Give a name that ends in `.toml`, without a folder.";
            return Err(file
                .origin(&self.file)
                .error("`file` is not the name of a TOML file", remedy));
        }
        let fills = [
            ("{file}", name.as_str()),
            ("{advisory}", &self.advisory.category),
            ("{flag}", &self.advisory.flag),
            ("{categories}", &self.categories.join(", ")),
            ("{keys}", &self.keys.join(", ")),
        ];
        let loader = Loader {
            rejected: context.registry.code(&info.id, "rejected", &fills)?,
            advisory: context.registry.code(&info.id, "advisory", &fills)?,
            misread: context.registry.code(&info.id, "misread", &fills)?,
            info,
            settings: self,
        };
        context.rules.push(Box::new(loader));
        Ok(())
    }
}

impl Loader {
    /// Says what to write in place of a category that the loader does not know.
    pub fn help_for_category(&self, category: &str) -> Option<&Help> {
        (category == self.settings.advisory.category).then_some(&self.advisory.help)
    }
}

impl Rule for Loader {
    fn info(&self) -> &RuleInfo {
        &self.info
    }

    /// A loader needs no words, because its file is always parsed.
    fn words(&self) -> Vec<Word> {
        Vec::new()
    }

    fn checker<'a>(&'a self, file: FileContext<'a>) -> Box<dyn Checker + 'a> {
        Box::new(LoaderChecker { loader: self, file })
    }

    fn summary(&self) -> String {
        "Checks that the `[reasons]` table will load as it is written".to_owned()
    }

    fn check_file(&self, chunk: &Chunk) -> Option<Violation> {
        self.check_encoding_and_version(chunk)
    }
}

struct LoaderChecker<'a> {
    loader: &'a Loader,
    file: FileContext<'a>,
}

impl Checker for LoaderChecker<'_> {
    fn visit<'doc>(&mut self, visit: Visit<'doc, '_>, cursor: &Cursor<'doc>, sink: &mut Sink) {
        if let Visit::FileRoot(root) = visit {
            self.loader.review(self.file, root, cursor, sink);
        }
    }
}
